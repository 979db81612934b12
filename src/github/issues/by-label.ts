import { uniqueBy } from '../../core/collections.js'
import { type Repo, repoParts } from '../../core/repo.js'
import type { GitHub } from '../client/client.js'
import { CLOSERS, type ClosersNode, closersOf, type ListedIssue } from './issues.js'

const ISSUES_A_LABEL = 10

interface OpenIssue extends ListedIssue {
  labels: string[]
  assigned: boolean
}

/** The most recently active open issues for each label in turn, followed by the most recently active of all. */
export async function issuesByLabel(github: GitHub, repo: Repo, labels: string[]): Promise<OpenIssue[]> {
  type Node = ClosersNode & { number: number; labels: { nodes: { name: string }[] }; assignees: { totalCount: number } }
  const lists = [...labels.map((_, index) => `labels: [$label${index}]`), ''].map(
    (filter, index) => `list${index}: issues(
      ${filter} states: OPEN, first: ${ISSUES_A_LABEL}, orderBy: { field: UPDATED_AT, direction: DESC }
    ) { nodes { number labels(first: 100) { nodes { name } } assignees(first: 1) { totalCount } ${CLOSERS} } }`,
  )
  const declared = labels.map((_, index) => `$label${index}: String!`).join(', ')
  const { repository } = await github.graphql<{ repository: Record<string, { nodes: Node[] }> }>(
    `query IssuesByLabel($owner: String!, $repo: String!, ${declared}) {
      repository(owner: $owner, name: $repo) { ${lists.join(' ')} }
    }`,
    { ...repoParts(repo), ...Object.fromEntries(labels.map((label, index) => [`label${index}`, label])) },
  )
  const nodes = lists.flatMap((_, index) => repository[`list${index}`]?.nodes ?? [])
  return uniqueBy(nodes, ({ number }) => number).map((node) => ({
    number: node.number,
    ...closersOf(node),
    labels: node.labels.nodes.map(({ name }) => name),
    assigned: node.assignees.totalCount > 0,
  }))
}
