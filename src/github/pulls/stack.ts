import { type Repo, repoParts } from '../../core/repo.js'
import { type GitHub, PAGE_INFO, type Page } from '../client/client.js'
import type { Pull } from './read.js'

interface OpenPull {
  number: number
  url: string
  sha: string
  fromFork: boolean
}

export interface Stack {
  /** The open pull request whose head is this one's base. */
  parent: OpenPull | undefined
  /** The open pull requests whose base is this one's head. */
  children: OpenPull[]
}

/** The open pull requests that have a branch of this name as their head, or as their base. */
export function openPullsOn(github: GitHub, repo: Repo, side: 'head' | 'base', branch: string): Promise<OpenPull[]> {
  return github.allNodes(
    `query OpenPulls($owner: String!, $repo: String!, $branch: String!, $after: String) {
      repository(owner: $owner, name: $repo) {
        pullRequests(${side}RefName: $branch, states: OPEN, first: 100, after: $after) {
          nodes { number url sha: headRefOid fromFork: isCrossRepository }
          ${PAGE_INFO}
        }
      }
    }`,
    { ...repoParts(repo), branch },
    (data: { repository: { pullRequests: Page<OpenPull> } }) => data.repository.pullRequests,
  )
}

/** A fork's branch only shares a name with ours, and nothing is stacked on the default branch. */
export async function readStack(github: GitHub, pull: Pull): Promise<Stack> {
  const neighbours = async (side: 'head' | 'base', branch: string): Promise<OpenPull[]> =>
    branch === pull.home.defaultBranch?.name
      ? []
      : (await openPullsOn(github, pull.repo, side, branch)).filter(({ fromFork }) => !fromFork)
  const [[parent], children] = await Promise.all([
    neighbours('head', pull.base),
    pull.fromFork ? [] : neighbours('base', pull.head),
  ])
  return { parent, children }
}
