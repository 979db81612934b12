import { Problem } from '../../../core/errors.js'
import { type ItemRef, sameName, shortSha } from '../../../core/repo.js'
import type { Pull } from '../../../github/pulls/pull.js'
import { pullsOn } from '../../../github/pulls/pull.js'
import type { Context } from '../../mode.js'

/** The pull request of the event, or else of the branch. A string says why this event has none, which is no fault. */
export async function locatePull({ runner, github }: Context): Promise<ItemRef | string> {
  const { repo, ref, event } = runner
  const { pull_request: pull, issue, workflow_run: run } = event
  const openFrom = (branch: string): Promise<Pull[]> => pullsOn(github, repo, { side: 'head', branch, onlyOpen: true })
  if (pull) return { repo, number: pull.number }
  if (issue) return issue.pull_request ? { repo, number: issue.number } : `Issue ${issue.number} is not a pull request.`
  if (run) {
    // The event's own list is empty for a fork, and may name pull requests in other repos.
    const open = run.head_branch ? await openFrom(run.head_branch) : []
    const fork = run.head_repository ? !sameName(run.head_repository.full_name, repo) : undefined
    const found = open.find(({ sha, fromFork }) => sha === run.head_sha && fromFork === (fork ?? fromFork))
    return found ? { repo, number: found.number } : `No open pull request has ${shortSha(run.head_sha)} as its head.`
  }
  const check = event.check_run ?? event.check_suite
  if (check) {
    // The list also names the pull requests that other repos have from this branch.
    const ours = event.repository?.id
    const found = check.pull_requests?.find(({ base }) => !ours || (base?.repo?.id ?? ours) === ours)
    return found ? { repo, number: found.number } : `This event names no pull request for ${shortSha(check.head_sha)}.`
  }
  const branch = ref.replace(/^refs\/(?:heads|tags)\//, '')
  const [found, other] = (await openFrom(branch)).filter(({ fromFork }) => !fromFork)
  if (found && other) {
    throw new Problem(`Pull requests ${other.number} and ${found.number} both come from ${branch}. Set pull-request.`)
  }
  if (found) return { repo, number: found.number }
  const none = `${repo} has no open pull request from ${branch}.`
  if (event.name === 'push' || event.name === 'merge_group') return none
  throw new Problem(`${none} Set pull-request to a number or URL.`)
}
