import type { GitHub } from '../client/client.js'
import type { Pull } from './pull.js'
import { pullsOn } from './pull.js'
import type { PullDetails } from './read.js'

export interface Stack {
  /** The open pull request whose head is this one's base. */
  parent: Pull | undefined
  /** The open pull requests whose base is this one's head. */
  children: Pull[]
}

/**
 * Pull requests from forks are left out, as a fork's branch only happens to have the name of one in the repo. Nothing
 * counts as stacked on the default branch.
 */
export async function readStack(github: GitHub, pull: PullDetails): Promise<Stack> {
  const neighbours = async (side: 'head' | 'base', branch: string): Promise<Pull[]> =>
    branch === pull.home.defaultBranch?.name
      ? []
      : (await pullsOn(github, pull.repo, { side, branch, onlyOpen: true })).filter(({ fromFork }) => !fromFork)
  const [[parent], children] = await Promise.all([
    neighbours('head', pull.base),
    pull.fromFork ? [] : neighbours('base', pull.branch),
  ])
  return { parent, children }
}
