import { uniqueBy } from '../../core/collections.js'
import { type Repo, repoParts } from '../../core/repo.js'
import { stampOfCommit } from '../../record/stamp.js'
import { type GitHub, PAGE_INFO, type Page } from '../client/client.js'
import { CLOSERS, type ClosersNode, closersOf, type ListedIssue } from './issues.js'

// What it takes to choose work that nobody asked for.

const ISSUES_A_LABEL = 10
const COMMIT_PAGES = 5

interface OpenIssue extends ListedIssue {
  labels: string[]
  assigned: boolean
}

/** The most recently active open issues with each label in turn, and then with any or none. */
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

interface CommitNode {
  committedDate: string
  message: string
  author: { name: string | null; email: string | null } | null
}

/** When a person last committed before `sha`. If bots made all of the last 500 commits, the oldest of those. */
export async function lastHumanCommit(github: GitHub, repo: Repo, sha: string): Promise<number> {
  type Data = { repository: { object: { history: Page<CommitNode> } } }
  let time = Date.now()
  for (let page = 0, after: string | null = null; page < COMMIT_PAGES; page++) {
    const data: Data = await github.graphql<Data>(
      `query Commits($owner: String!, $repo: String!, $sha: GitObjectID!, $after: String) {
        repository(owner: $owner, name: $repo) {
          object(oid: $sha) {
            ... on Commit {
              history(first: 100, after: $after) { nodes { committedDate message author { name email } } ${PAGE_INFO} }
            }
          }
        }
      }`,
      { ...repoParts(repo), sha, after },
    )
    const { nodes, pageInfo } = data.repository.object.history
    for (const commit of nodes) {
      time = Date.parse(commit.committedDate)
      if (isHuman(commit)) return time
    }
    if (!pageInfo.hasNextPage) break
    after = pageInfo.endCursor
  }
  return time
}

/** With a personal token our own commits bear a person's name, so the trailer tells them apart. */
function isHuman({ author, message }: CommitNode): boolean {
  const isBot = /\[bot\]|^(?:github[ -]actions?|\S+[ -]bot)\n/i.test(`${author?.name}\n${author?.email}`)
  return !isBot && !stampOfCommit(message)
}
