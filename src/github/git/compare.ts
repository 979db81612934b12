import { type Repo, repoParts } from '../../core/repo.js'
import type { GitHub } from '../client/client.js'

/** What a commit has that a branch has not. */
export interface Comparison {
  /** The branch's last commit. */
  baseTip: string
  /** The last commit that both have. */
  mergeBase: string
  /** Oldest first, and at most 250. */
  commits: { sha: string; message: string }[]
  /** At most 300. */
  paths: string[]
}

/** A pull request's own lists of commits and files lag after a push. This does not, and `sha` need be on no branch. */
export async function compare(github: GitHub, repo: Repo, base: string, sha: string): Promise<Comparison> {
  const found = await github.rest('GET /repos/{owner}/{repo}/compare/{basehead}', {
    ...repoParts(repo),
    basehead: `${base}...${sha}`,
  })
  return {
    baseTip: found.base_commit.sha,
    mergeBase: found.merge_base_commit.sha,
    commits: found.commits.map(({ sha, commit }) => ({ sha, message: commit.message })),
    paths: found.files?.map(({ filename }) => filename) ?? [],
  }
}
