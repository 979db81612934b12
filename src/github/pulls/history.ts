import { uniqueBy } from '../../core/collections.js'
import { type Repo, repoParts } from '../../core/repo.js'
import { type Stamp, stampOfPull } from '../../record/stamp.js'
import { WORKFLOW_BOT } from '../client/actors.js'
import { type GitHub, PAGE_INFO, type Page } from '../client/client.js'
import { REPO_FIELDS, type RepoInfo, type RepoNode, toRepoInfo } from '../repos/repos.js'
import type { Pull, PullNode } from './pull.js'
import { hasOurHead, PULL_FIELDS, pullsOn, toPull } from './pull.js'

export type OurPull = Pull & { stamp: Stamp }

export interface History {
  repo: RepoInfo
  /** One mode's pull requests in all states, newest first. */
  pulls: OurPull[]
  /** Open ones from a branch of ours in the repo, which may lack the mode's label. */
  unlabelled: Pick<Pull, 'number' | 'createdAt'>[]
}

/**
 * Our pull requests, found by label and by creator so that neither a lost label nor a new token hides one.
 * Search is not used because it lags.
 */
export async function readHistory(github: GitHub, repo: Repo, mode: string, label: string): Promise<History> {
  const { info, labelled } = await labelledPulls(github, repo, label)
  const known = new Set(labelled.map(({ number }) => number))
  const creators = [...new Set([info.viewer, WORKFLOW_BOT])]
  const created = await Promise.all(creators.map((creator) => createdPulls(github, info.name, creator, mode, known)))
  const unlabelled = created.flat().filter((pull) => pull.state === 'OPEN' && !pull.isCrossRepository)
  return { ...toHistory(info, [...labelled, ...created.flat()], mode), unlabelled }
}

/** Only our pull requests that have the label. That takes one request, where `readHistory` takes three. */
export async function labelledHistory(github: GitHub, repo: Repo, mode: string, label: string): Promise<OurPull[]> {
  const { info, labelled } = await labelledPulls(github, repo, label)
  return toHistory(info, labelled, mode).pulls
}

export function toHistory(info: RepoInfo, nodes: PullNode[], mode: string): Omit<History, 'unlabelled'> {
  const pulls = uniqueBy(nodes, ({ number }) => number)
    .map(toPull)
    .filter((pull): pull is OurPull => pull.stamp?.mode === mode && hasOurHead(pull, info.viewer))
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

/** Only REST can list by creator, but its list omits the head branch, so those found are read again with GraphQL. */
async function createdPulls(
  github: GitHub,
  repo: Repo,
  creator: string,
  mode: string,
  known: Set<number>,
): Promise<PullNode[]> {
  const pulls: PullNode[] = []
  const params = { ...repoParts(repo), creator, state: 'all' as const }
  for await (const page of github.pages('GET /repos/{owner}/{repo}/issues', params)) {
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
export async function pullsFromBranch(github: GitHub, repo: RepoInfo, branch: string): Promise<Pull[]> {
  const pulls = await pullsOn(github, repo.name, { side: 'head', branch, onlyOpen: false })
  return pulls.filter((pull) => hasOurHead(pull, repo.viewer))
}
