import { uniqueBy } from '../../core/collections.js'
import { type Repo, repoParts, sameName } from '../../core/repo.js'
import { type Stamp, stampOfPull } from '../../record/stamp.js'
import { WORKFLOW_BOT } from '../client/actors.js'
import { type GitHub, PAGE_INFO, type Page } from '../client/client.js'
import { REPO_FIELDS, type RepoInfo, type RepoNode, toRepoInfo } from '../repos/repos.js'

export const RETRY_LABEL = 'agent-retry'

export interface PastPull {
  number: number
  url: string
  title: string
  branch: string
  createdAt: string
  /** `lifted` is declined, then labelled for another try. */
  state: 'open' | 'merged' | 'declined' | 'lifted'
  stamp: Stamp | undefined
}

export type OurPull = PastPull & { stamp: Stamp }

export interface History {
  repo: RepoInfo
  /** One mode's pull requests in all states, newest first. */
  pulls: OurPull[]
}

export interface PullNode {
  number: number
  url: string
  title: string
  body: string
  createdAt: string
  state: 'OPEN' | 'MERGED' | 'CLOSED'
  headRefName: string
  isCrossRepository: boolean
  headRepositoryOwner: { login: string } | null
  labels: { nodes: { name: string }[] } | null
}

export const PULL_FIELDS = `number url title body createdAt state headRefName isCrossRepository
  headRepositoryOwner { login } labels(first: 100) { nodes { name } }`

/**
 * Our pull requests, found by label and by creator so that neither a lost label nor a new token hides one.
 * Search is not used because it lags.
 */
export async function readHistory(github: GitHub, repo: Repo, mode: string, label: string): Promise<History> {
  const { info, labelled } = await labelledPulls(github, repo, label)
  const known = new Set(labelled.map(({ number }) => number))
  const creators = [...new Set([info.viewer, WORKFLOW_BOT])]
  const created = await Promise.all(creators.map((creator) => createdPulls(github, info.name, creator, mode, known)))
  return toHistory(info, [...labelled, ...created.flat()], mode)
}

export function toHistory(info: RepoInfo, nodes: PullNode[], mode: string): History {
  const pulls = uniqueBy(nodes, ({ number }) => number)
    .filter((node) => hasOurHead(node, info.viewer))
    .map(toPastPull)
    .filter((pull): pull is OurPull => pull.stamp?.mode === mode)
  return { repo: info, pulls: pulls.sort((a, b) => b.number - a.number) }
}

async function labelledPulls(
  github: GitHub,
  repo: Repo,
  label: string,
): Promise<{ info: RepoInfo; labelled: PullNode[] }> {
  type Data = { viewer: { login: string }; repository: RepoNode & { pullRequests: Page<PullNode> } }
  let info!: RepoInfo
  const labelled = await github.allNodes(
    `query History($owner: String!, $repo: String!, $label: String!, $after: String) {
      viewer { login }
      repository(owner: $owner, name: $repo) {
        ${REPO_FIELDS}
        pullRequests(labels: [$label], first: 100, after: $after) { nodes { ${PULL_FIELDS} } ${PAGE_INFO} }
      }
    }`,
    { ...repoParts(repo), label },
    (data: Data) => {
      info = toRepoInfo(data.repository, data.viewer.login)
      return data.repository.pullRequests
    },
  )
  return { info, labelled }
}

/** Only REST lists pull requests by creator, and only GraphQL then says where their heads are. */
async function createdPulls(
  github: GitHub,
  repo: Repo,
  creator: string,
  mode: string,
  known: Set<number>,
): Promise<PullNode[]> {
  type Item = { number: number; node_id: string; body: string | null; pull_request?: unknown }
  const pulls: PullNode[] = []
  const params = { ...repoParts(repo), creator, state: 'all' }
  for await (const page of github.pages<Item[]>('GET /repos/{owner}/{repo}/issues', params)) {
    const ids = page
      .filter((item) => item.pull_request && !known.has(item.number) && stampOfPull(item.body ?? '')?.mode === mode)
      .map((item) => item.node_id)
    if (ids.length === 0) continue
    const query = `query PullsById($ids: [ID!]!) { nodes(ids: $ids) { ... on PullRequest { ${PULL_FIELDS} } } }`
    pulls.push(...(await github.graphql<{ nodes: PullNode[] }>(query, { ids })).nodes)
  }
  return pulls
}

/** The pull requests that were opened from our branch of this name, marker or not, newest first. */
export async function pullsFromBranch(github: GitHub, repo: RepoInfo, branch: string): Promise<PastPull[]> {
  const nodes = await github.allNodes(
    `query PullsFromBranch($owner: String!, $repo: String!, $branch: String!, $after: String) {
      repository(owner: $owner, name: $repo) {
        pullRequests(headRefName: $branch, first: 100, after: $after) { nodes { ${PULL_FIELDS} } ${PAGE_INFO} }
      }
    }`,
    { ...repoParts(repo.name), branch },
    (data: { repository: { pullRequests: Page<PullNode> } }) => data.repository.pullRequests,
  )
  return nodes
    .filter((node) => hasOurHead(node, repo.viewer))
    .map(toPastPull)
    .sort((a, b) => b.number - a.number)
}

/** Anyone can paste a marker into a pull request from their own fork, so the head has to be ours. */
function hasOurHead(node: PullNode, viewer: string): boolean {
  return !node.isCrossRepository || sameName(node.headRepositoryOwner?.login, viewer)
}

function toPastPull(node: PullNode): PastPull {
  const lifted = node.labels?.nodes.some(({ name }) => sameName(name, RETRY_LABEL))
  const states = { OPEN: 'open', MERGED: 'merged', CLOSED: lifted ? 'lifted' : 'declined' } as const
  const { number, url, title, createdAt, headRefName: branch } = node
  return { number, url, title, branch, createdAt, state: states[node.state], stamp: stampOfPull(node.body) }
}
