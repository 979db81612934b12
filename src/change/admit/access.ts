import { Problem } from '../../core/errors.js'
import type { Repo } from '../../core/repo.js'
import type { GitHub } from '../../github/client/client.js'
import { GitHubError } from '../../github/client/errors.js'
import type { RepoInfo } from '../../github/repos/repos.js'
import { pullRequestPolicy, refusesPush } from '../../github/repos/repos.js'

/** Why this token could never publish a new pull request here. */
export async function problemWithPulls(github: GitHub, repo: RepoInfo): Promise<Problem | undefined> {
  if (repo.isArchived) return new Problem(`${repo.name} is archived.`)
  const outsider = repo.userCanPush === false
  const [policy, denied] = await Promise.all([
    pullRequestPolicy(github, repo.name),
    outsider ? undefined : problemWithPush(github, repo.name),
  ])
  if (policy === 'nobody') {
    return new Problem(`${repo.name} has pull requests turned off, under Settings > General > Features.`)
  }
  if (outsider && (repo.isPrivate || policy === 'collaborators')) {
    return new Problem(
      `${repo.name} takes no pull request from a fork of ours. Use a github-token with write access to it.`,
    )
  }
  if (outsider && github.options.token.startsWith('github_pat_')) {
    return new Problem(
      `A fine-grained token cannot open a pull request in ${repo.name}, where its user may not push. Pass a classic token with the "repo" and "workflow" scopes as github-token.`,
    )
  }
  return denied
}

export async function problemWithPush(github: GitHub, repo: Repo): Promise<Problem | undefined> {
  if (!(await refusesPush(github, repo))) return undefined
  const message = `The github-token may not push to ${repo}. Add "contents: write" and "pull-requests: write" to the job's permissions. For another repo than the workflow's own, pass an App token or a personal access token.`
  return new GitHubError(message, 403, '', true)
}
