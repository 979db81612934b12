import { chunks } from '../../core/collections.js'
import { type Repo, repoParts } from '../../core/repo.js'
import type { GitHub } from '../client/client.js'
import { throwUnlessItemMissing } from '../client/errors.js'
import type { PullLink } from '../pulls/pull.js'

interface Closers {
  /** Anyone's open pull requests that will close this issue. */
  closedBy: PullLink[]
  /** The last one that was merged. If the issue is open, it was reopened. */
  mergedFix?: PullLink & { at: number }
}

export interface ItemStatus extends Closers {
  kind: 'issue' | 'pull-request' | 'missing'
  open: boolean
}

interface ItemTitle {
  number: number
  title: string
  kind: 'issue' | 'pr'
}

export interface ClosersNode {
  closedByPullRequestsReferences?: {
    nodes: { number: number; url: string; closed: boolean; mergedAt: string | null }[]
  } | null
}

export const CLOSERS =
  'closedByPullRequestsReferences(first: 50, includeClosedPrs: true) { nodes { number url closed mergedAt } }'

export function closersOf(issue: ClosersNode): Closers {
  const pulls = issue.closedByPullRequestsReferences?.nodes ?? []
  const merged = pulls.flatMap(({ number, url, mergedAt }) =>
    mergedAt ? [{ number, url, state: 'merged' as const, at: Date.parse(mergedAt) }] : [],
  )
  return {
    closedBy: pulls.filter(({ closed }) => !closed).map(({ number, url }) => ({ number, url, state: 'open' })),
    mergedFix: merged.sort((a, b) => b.at - a.at)[0],
  }
}

/** What a number refers to, and whether it is still open. */
export async function readItemStatus(github: GitHub, repo: Repo, number: number): Promise<ItemStatus> {
  type Node = ClosersNode & { __typename: 'Issue' | 'PullRequest'; closed: boolean }
  const { data, errors } = await github.partialGraphql<{ repository: { issueOrPullRequest: Node | null } }>(
    `query Standing($owner: String!, $repo: String!, $number: Int!) {
      repository(owner: $owner, name: $repo) {
        issueOrPullRequest(number: $number) {
          __typename
          ... on PullRequest { closed }
          ... on Issue { closed ${CLOSERS} }
        }
      }
    }`,
    { ...repoParts(repo), number },
  )
  throwUnlessItemMissing(errors)
  const node = data?.repository.issueOrPullRequest
  if (!node) return { kind: 'missing', open: false, closedBy: [] }
  return {
    kind: node.__typename === 'Issue' ? 'issue' : 'pull-request',
    open: !node.closed,
    ...closersOf(node),
  }
}

/** The most recently active open issues and pull requests, up to `most` of each. */
export async function recentOpenItems(github: GitHub, repo: Repo, most: number): Promise<ItemTitle[]> {
  type List = { nodes: { number: number; title: string }[] }
  const list =
    '(states: OPEN, first: $most, orderBy: { field: UPDATED_AT, direction: DESC }) { nodes { number title } }'
  const { repository } = await github.graphql<{ repository: { issues: List; pullRequests: List } }>(
    `query OpenItems($owner: String!, $repo: String!, $most: Int!) {
      repository(owner: $owner, name: $repo) { issues${list} pullRequests${list} }
    }`,
    { ...repoParts(repo), most },
  )
  return [
    ...repository.issues.nodes.map((node) => ({ ...node, kind: 'issue' as const })),
    ...repository.pullRequests.nodes.map((node) => ({ ...node, kind: 'pr' as const })),
  ]
}

/** Those of the numbers that are open issues or pull requests, a hundred to a request. */
export async function stillOpen(github: GitHub, repo: Repo, numbers: number[]): Promise<number[]> {
  const open: number[] = []
  for (const batch of chunks([...new Set(numbers)], 100)) {
    const fields = batch.map(
      (number) => `n${number}: issueOrPullRequest(number: ${number}) { ... on Closable { closed } }`,
    )
    const { data, errors } = await github.partialGraphql<{ repository: Record<string, { closed: boolean } | null> }>(
      `query StillOpen($owner: String!, $repo: String!) { repository(owner: $owner, name: $repo) { ${fields.join(' ')} } }`,
      repoParts(repo),
    )
    throwUnlessItemMissing(errors)
    open.push(...batch.filter((number) => data?.repository[`n${number}`]?.closed === false))
  }
  return open
}

export interface ListedIssue extends Closers {
  number: number
}
