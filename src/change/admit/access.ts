import type { Repo } from '../../core/repo.js'
import type { GitHub } from '../../github/client/client.js'
import { PERMISSION_ADVICE } from '../../github/client/errors.js'
import { pullRequestPolicy, type RepoInfo, refusesPush } from '../../github/repos/repos.js'

/** Why this token could never publish a new pull request here. */
export async function obstacleToPulls(github: GitHub, repo: RepoInfo): Promise<string | undefined> {
  if (repo.isArchived) return `${repo.name} is archived.`
  const outsider = repo.userCanPush === false
  const [policy, denied] = await Promise.all([
    pullRequestPolicy(github, repo.name),
    outsider ? undefined : obstacleToPush(github, repo.name),
  ])
  if (policy === 'nobody') return `${repo.name} has pull requests turned off, under Settings > General > Features.`
  if (outsider && (repo.isPrivate || policy === 'collaborators')) {
    return `${repo.name} takes no pull request from a fork of ours. Use a github-token with write access to it.`
  }
  if (outsider && github.options.token.startsWith('github_pat_')) {
    return `A fine-grained token cannot open a pull request in ${repo.name}, where its user may not push. Pass a classic token with the "repo" and "workflow" scopes as github-token.`
  }
  return denied
}

export async function obstacleToPush(github: GitHub, repo: Repo): Promise<string | undefined> {
  if (!(await refusesPush(github, repo))) return undefined
  return `The github-token may not push to ${repo}. Add "contents: write" and "pull-requests: write" ${PERMISSION_ADVICE}. For another repo than the workflow's own, pass an App token or a personal access token.`
}
