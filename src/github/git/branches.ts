import { posix } from 'node:path'
import { type Repo, repoParts } from '../../core/repo.js'
import { type Stamp, stampOfCommit } from '../../record/stamp.js'
import { type GitHub, PAGE_INFO, type Page } from '../client/client.js'

/** A branch whose last commit is ours, but which never got its pull request. */
export interface StrandedBranch {
  /** The repo itself, or our fork of it. */
  repo: Repo
  name: string
  message: string
  stamp: Stamp
}

/** Any branch whose last commit is ours. */
export type StampedBranch = StrandedBranch & { pull: RefNode['associatedPullRequests']['nodes'][number] | undefined }

export interface RefNode {
  name: string
  target: { message: string }
  associatedPullRequests: { nodes: { number: number; createdAt: string; closed: boolean }[] }
}

export const REF_FIELDS = `name target { ... on Commit { message } }
  associatedPullRequests(first: 1) { nodes { number createdAt closed } }`

/** The message of a branch's last commit, or undefined if there is no such branch. */
export async function branchMessage(github: GitHub, repo: Repo, branch: string): Promise<string | undefined> {
  const data = await github.graphql<{ repository: { ref: { target: { message: string } } | null } }>(
    `query BranchMessage($owner: String!, $repo: String!, $ref: String!) {
      repository(owner: $owner, name: $repo) { ref(qualifiedName: $ref) { target { ... on Commit { message } } } }
    }`,
    { ...repoParts(repo), ref: `refs/heads/${branch}` },
  )
  return data.repository.ref?.target.message
}

/** Git cannot hold a branch `feedback` beside `feedback/x`. Where a repo has such a branch, ours is `agent-feedback/x`. */
const SPARE_PREFIX = 'agent-'

/** `feedback/x` as it is, or `agent-feedback/x` if the repo has a branch named `feedback`. */
export async function usableBranchName(github: GitHub, repo: Repo, branch: string): Promise<string> {
  return (await branchTip(github, repo, posix.dirname(branch))) ? SPARE_PREFIX + branch : branch
}

/** A GraphQL field that finds the branch `feedback` for the folder `feedback/`. It is null if there is none. */
export function namesakeField(folder: string): string {
  return `ref(qualifiedName: "refs/heads/${folder.slice(0, -1)}") { name }`
}

/** `folder` is a branch prefix that ends in a slash. */
export async function stampedBranches(github: GitHub, repo: Repo, folder: string): Promise<StampedBranch[]> {
  let taken = false
  const refs = await github.allNodes(
    `query Branches($owner: String!, $repo: String!, $prefix: String!, $after: String) {
      repository(owner: $owner, name: $repo) {
        ${namesakeField(folder)}
        refs(refPrefix: $prefix, first: 100, after: $after) {
          nodes { ${REF_FIELDS} }
          ${PAGE_INFO}
        }
      }
    }`,
    { ...repoParts(repo), prefix: `refs/heads/${folder}` },
    ({ repository }: { repository: { ref: unknown; refs: Page<RefNode> } }) => {
      taken = repository.ref !== null
      return repository.refs
    },
  )
  return taken ? stampedBranches(github, repo, SPARE_PREFIX + folder) : stampedAmong(refs, repo, folder)
}

export async function strandedBranches(github: GitHub, repo: Repo, folder: string): Promise<StrandedBranch[]> {
  return (await stampedBranches(github, repo, folder)).filter(isStranded)
}

export function isStranded({ pull }: StampedBranch): boolean {
  return !pull
}

export function stampedAmong(refs: RefNode[], repo: Repo, folder: string): StampedBranch[] {
  return refs.flatMap(({ name, target: { message }, associatedPullRequests }) => {
    const stamp = stampOfCommit(message)
    return stamp ? [{ repo, name: folder + name, message, stamp, pull: associatedPullRequests.nodes[0] }] : []
  })
}

export async function branchTip(github: GitHub, repo: Repo, branch: string): Promise<string | undefined> {
  const data = await github.graphql<{ repository: { ref: { target: { oid: string } } | null } }>(
    `query BranchTip($owner: String!, $repo: String!, $ref: String!) {
      repository(owner: $owner, name: $repo) { ref(qualifiedName: $ref) { target { oid } } }
    }`,
    { ...repoParts(repo), ref: `refs/heads/${branch}` },
  )
  return data.repository.ref?.target.oid
}
