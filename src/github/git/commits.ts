import { isUtf8 } from 'node:buffer'
import { Problem } from '../../core/errors.js'
import { type Repo, repoParts } from '../../core/repo.js'
import { retry } from '../../core/retry.js'
import { signedOff } from '../../record/commit-message.js'
import type { GitHub, Params, RestData } from '../client/client.js'
import { hasStatus } from '../client/errors.js'
import { branchTip } from './branches.js'

const COMMITS = 'POST /repos/{owner}/{repo}/git/commits'
const NEW_FORK_DELAYS_MS = [500, 1000, 2000, 4000, 8000, 15_000, 30_000, 60_000]

export type FileMode = '100644' | '100755' | '120000'

/** What a commit changes. */
export interface Change {
  /** The commit that `files` are changes to. */
  base: { sha: string; tree: string }
  /** The tree that was verified. The one that GitHub builds must be the same. */
  tree: string
  /** A file with no content is deleted. */
  files: { path: string; mode: FileMode; content: Buffer | undefined }[]
}

export interface NewCommit extends Change {
  message: string
  /** Left out, the only parent is `base`. */
  parents?: string[]
  /** Who signs it off, as `Name <address>`. `true` stands for its author. */
  signoff?: string | boolean
}

type TreeEntry = Params<'POST /repos/{owner}/{repo}/git/trees'>['tree'][number]

/** Stores a commit without moving any branch. It names no author, which makes GitHub sign it for a bot's token. */
export async function storeCommit(github: GitHub, repo: Repo, commit: NewCommit): Promise<string> {
  const where = repoParts(repo)
  const entryFor = async ({ path, mode, content }: Change['files'][number]): Promise<TreeEntry> => {
    const entry = { path, mode, type: 'blob' } as const
    if (!content) return { ...entry, sha: null }
    if (isText(content)) return { ...entry, content: content.toString() }
    const blob = { ...where, content: content.toString('base64'), encoding: 'base64' }
    return { ...entry, sha: (await github.repeatable('POST /repos/{owner}/{repo}/git/blobs', blob)).sha }
  }
  let tree = commit.base.tree
  for (const files of treeRequests(commit.files)) {
    const step = { ...where, base_tree: tree, tree: [] as TreeEntry[] }
    for (const file of files) step.tree.push(await entryFor(file))
    tree = (await github.repeatable('POST /repos/{owner}/{repo}/git/trees', step)).sha
  }
  if (tree !== commit.tree)
    throw new Problem('GitHub built a different tree from the verified one, so nothing was pushed.')
  const { message, signoff, parents = [commit.base.sha] } = commit
  const store = (text: string): Promise<RestData<typeof COMMITS>> =>
    github.repeatable(COMMITS, { ...where, message: text, tree, parents })
  if (typeof signoff === 'string') return (await store(signedOff(message, signoff))).sha
  const { sha, author } = await store(message)
  // A sign-off must match the author, whom GitHub names only once a commit is stored. So the commit is stored again
  // with the sign-off, and the first one is never used.
  return signoff ? (await store(signedOff(message, `${author.name} <${author.email}>`))).sha : sha
}

/** Forking is asynchronous: for a while the fork answers as if it were missing or empty. */
export function storeCommitInFork(github: GitHub, fork: Repo, commit: NewCommit): Promise<string> {
  return retry(() => storeCommit(github, fork, commit), {
    delaysMs: NEW_FORK_DELAYS_MS,
    when: (error) => hasStatus(error, 404, 409),
    signal: github.options.signal,
  })
}

/** False when the branch exists already. GitHub decides that atomically, so this is the lock between racing runs. */
export function createBranch(github: GitHub, repo: Repo, branch: string, sha: string): Promise<boolean> {
  const params = { ...repoParts(repo), ref: `refs/heads/${branch}`, sha }
  return pointBranch(github, repo, branch, sha, /already exists/i, () =>
    github.rest('POST /repos/{owner}/{repo}/git/refs', params),
  )
}

/** Fast-forward only. False when the branch has moved on. */
export function advanceBranch(github: GitHub, repo: Repo, branch: string, sha: string): Promise<boolean> {
  const params = { ...repoParts(repo), ref: `heads/${branch}`, sha, force: false }
  return pointBranch(github, repo, branch, sha, /fast.forward|does not exist/i, () =>
    github.rest('PATCH /repos/{owner}/{repo}/git/refs/{ref}', params),
  )
}

async function pointBranch(
  github: GitHub,
  repo: Repo,
  branch: string,
  sha: string,
  lostRace: RegExp,
  write: () => Promise<unknown>,
): Promise<boolean> {
  try {
    await github.writeOnce(write, async () => ((await branchTip(github, repo, branch)) === sha ? sha : undefined))
    return true
  } catch (error) {
    if (hasStatus(error, 422) && lostRace.test(error.said)) return false
    throw error
  }
}

/**
 * If a file replaces a folder or the reverse, the deletions are sent first, in a request of their own. GitHub does not
 * say in what order it applies the entries of one request.
 */
function treeRequests(files: NewCommit['files']): NewCommit['files'][] {
  const swaps = files.some((file) => files.some(({ path }) => path.startsWith(`${file.path}/`)))
  return swaps ? [files.filter(({ content }) => !content), files.filter(({ content }) => content)] : [files]
}

/** Text can be sent inside the request for the tree, which saves a blob request for each file. */
function isText(content: Buffer): boolean {
  return content.length > 0 && isUtf8(content) && !content.includes(0)
}
