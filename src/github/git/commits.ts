import { isUtf8 } from 'node:buffer'
import { Problem } from '../../core/errors.js'
import { type Repo, repoParts } from '../../core/repo.js'
import { pause } from '../../core/time.js'
import type { GitHub } from '../client/client.js'
import { hasStatus } from '../client/errors.js'
import { branchTip } from './branches.js'

const NEW_FORK_DELAYS_MS = [500, 1000, 2000, 4000, 8000, 15_000, 30_000, 60_000]

export interface NewCommit {
  message: string
  parent: string
  parentTree: string
  /** The tree that was verified. The one that GitHub builds must be the same. */
  tree: string
  /** A file with no content is deleted. */
  files: { path: string; mode: string; content: Buffer | undefined }[]
}

/** Stores a commit without moving any branch. It names no author, which makes GitHub sign it for a bot's token. */
export async function storeCommit(github: GitHub, repo: Repo, commit: NewCommit): Promise<string> {
  const store = async (kind: string, params: object): Promise<string> => {
    const route = `POST /repos/{owner}/{repo}/git/${kind}`
    return (await github.repeatable<{ sha: string }>(route, { ...repoParts(repo), ...params })).sha
  }
  let tree = commit.parentTree
  for (const files of inSteps(commit.files)) {
    const entries: object[] = []
    for (const { path, mode, content } of files) {
      const entry = { path, mode, type: 'blob' }
      if (!content) entries.push({ ...entry, sha: null })
      else if (isText(content)) entries.push({ ...entry, content: content.toString() })
      else {
        const sha = await store('blobs', { content: content.toString('base64'), encoding: 'base64' })
        entries.push({ ...entry, sha })
      }
    }
    tree = await store('trees', { base_tree: tree, tree: entries })
  }
  if (tree !== commit.tree)
    throw new Problem('GitHub built a different tree from the verified one, so nothing was pushed.')
  return store('commits', { message: commit.message, tree, parents: [commit.parent] })
}

/** Forking is asynchronous: for a while the fork answers as if it were missing or empty. */
export async function storeCommitInFork(github: GitHub, fork: Repo, commit: NewCommit): Promise<string> {
  for (const delay of NEW_FORK_DELAYS_MS) {
    try {
      return await storeCommit(github, fork, commit)
    } catch (error) {
      if (!hasStatus(error, 404, 409)) throw error
      await pause(delay, github.options.signal)
    }
  }
  return storeCommit(github, fork, commit)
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

/** GitHub does not say in what order it applies entries, so where a file and a folder swap, deletions go first. */
function inSteps(files: NewCommit['files']): NewCommit['files'][] {
  const swaps = files.some((file) => files.some(({ path }) => path.startsWith(`${file.path}/`)))
  return swaps ? [files.filter(({ content }) => !content), files.filter(({ content }) => content)] : [files]
}

/** Text can travel inside the tree, which saves a request a file. */
function isText(content: Buffer): boolean {
  return content.length > 0 && isUtf8(content) && !content.includes(0)
}
