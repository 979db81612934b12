import type { Repo } from '../../core/repo.js'
import { repoParts, sameName } from '../../core/repo.js'
import type { Stamp } from '../../record/stamp.js'
import { stampOfPull } from '../../record/stamp.js'
import type { GitHub, Page } from '../client/client.js'
import { PAGE_INFO } from '../client/client.js'

export const RETRY_LABEL = 'agent-retry'

/** Enough to point a person at a pull request. */
export interface PullLink {
  number: number
  url: string
  /** `declined` is closed without merging. `lifted` is declined, then labelled for another try. */
  state: 'open' | 'merged' | 'declined' | 'lifted'
}

/** A pull request as any list gives it. */
export interface Pull extends PullLink {
  title: string
  body: string
  createdAt: string
  labels: string[]
  /** Its head: the branch, that branch's last commit, and the owner of the repo that has it. */
  branch: string
  sha: string
  headOwner: string | undefined
  fromFork: boolean
  /** Anyone can type a stamp into a body, so trust it only if `hasOurHead`. */
  stamp: Stamp | undefined
}

export interface PullNode {
  number: number
  url: string
  title: string
  body: string
  createdAt: string
  state: 'OPEN' | 'MERGED' | 'CLOSED'
  headRefName: string
  headRefOid: string
  isCrossRepository: boolean
  headRepositoryOwner: { login: string } | null
  labels: { nodes: { name: string }[] } | null
}

export const PULL_FIELDS = `number url title body createdAt state headRefName headRefOid isCrossRepository
  headRepositoryOwner { login } labels(first: 100) { nodes { name } }`

export function toPull(node: PullNode): Pull {
  const labels = node.labels?.nodes.map(({ name }) => name) ?? []
  const lifted = labels.some((name) => sameName(name, RETRY_LABEL))
  const state = ({ OPEN: 'open', MERGED: 'merged', CLOSED: lifted ? 'lifted' : 'declined' } as const)[node.state]
  const { number, url, title, body, createdAt, headRefName: branch, headRefOid: sha } = node
  const head = { branch, sha, headOwner: node.headRepositoryOwner?.login, fromFork: node.isCrossRepository }
  return { number, url, state, title, body, createdAt, labels, ...head, stamp: stampOfPull(body) }
}

/** Whether its branch is in the repo itself, or in the fork of the token's own user. */
export function hasOurHead({ fromFork, headOwner }: Pull, viewer: string): boolean {
  return !fromFork || sameName(headOwner, viewer)
}

/** The pull requests that have a branch of this name as their head, or as their base. Newest first. */
export async function pullsOn(
  github: GitHub,
  repo: Repo,
  { side, branch, onlyOpen }: { side: 'head' | 'base'; branch: string; onlyOpen: boolean },
): Promise<Pull[]> {
  const nodes = await github.allNodes(
    `query PullsOnBranch($owner: String!, $repo: String!, $branch: String!, $after: String) {
      repository(owner: $owner, name: $repo) {
        pullRequests(${side}RefName: $branch, ${onlyOpen ? 'states: OPEN,' : ''} first: 100, after: $after) {
          nodes { ${PULL_FIELDS} }
          ${PAGE_INFO}
        }
      }
    }`,
    { ...repoParts(repo), branch },
    (data: { repository: { pullRequests: Page<PullNode> } }) => data.repository.pullRequests,
  )
  return nodes.map(toPull).sort((a, b) => b.number - a.number)
}
