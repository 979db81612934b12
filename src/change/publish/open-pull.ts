import { messageOf, Problem } from '../../core/errors.js'
import { repoParts } from '../../core/repo.js'
import type { GitHub } from '../../github/client/client.js'
import { readItemStatus } from '../../github/issues/issues.js'
import type { PullLink } from '../../github/pulls/pull.js'
import { openPull, refusedAsDraft, refusedAsEmpty } from '../../github/pulls/write.js'
import type { Admission } from '../admit/admit.js'
import { type Halted, halt, type Published } from '../outcome.js'
import type { Proposal } from '../proposal.js'
import type { BuildSettings } from '../request.js'
import { addReviewersAndLabels } from './labels.js'
import { pullBody } from './pull-body.js'

/** Opens the pull request for a branch that is on GitHub. If that fails the branch stays, for the next run. */
export async function openPullFor(
  github: GitHub,
  { repo, branch, baseBranch: base, headRepo = repo.name }: Admission,
  proposal: Proposal,
  label: string,
  settings: BuildSettings,
): Promise<Pick<Published, 'pull' | 'warnings'> | Halted> {
  const { title, stamp } = proposal
  const warnings: Problem[] = []
  let pull: PullLink & { raced: boolean }
  try {
    const issueLine =
      stamp.issue === undefined ? undefined : await issueLineFor(github, repo.name, stamp.issue, warnings)
    const open = (draft: boolean, draftRefused: boolean): ReturnType<typeof openPull> => {
      const body = pullBody(proposal, { issueLine, draftRefused, correlationId: settings.correlationId })
      return openPull(github, { repo: repo.name, headRepo, branch, base, title, body, draft })
    }
    pull = await open(settings.draft || stamp.proof === 'none' || stamp.proof === 'base-red', false).catch((error) => {
      if (refusedAsDraft(error)) return open(false, true)
      throw error
    })
  } catch (error) {
    if (refusedAsEmpty(error)) return halt('covered', `${base} has the commit on ${branch} already.`)
    const head = headRepo === repo.name ? branch : `${repoParts(headRepo).owner}:${branch}`
    const compareUrl = `${repo.url}/compare/${base}...${head}`
    const reason = `The change is on ${branch}, but its pull request was not opened. ${messageOf(error)} The next run will open it without rebuilding, or open it yourself:`
    return halt('pull-refused', reason, { compareUrl, error })
  }
  const { raced, ...link } = pull
  if (raced) return halt('covered', `Another run opened pull request ${pull.number} first.`, { pull: link })
  const opened = { ...link, repo: repo.name, branch }
  // An outsider may neither label nor ask for reviews.
  if (headRepo === repo.name) warnings.push(...(await addReviewersAndLabels(github, opened, label, settings)))
  return { pull: opened, warnings }
}

async function issueLineFor(github: GitHub, repo: string, issue: number, warnings: Problem[]): Promise<string> {
  const { kind, open } = await readItemStatus(github, repo, issue)
  if (kind === 'issue' && open) return `Closes #${issue}`
  const state = { issue: 'closed', 'pull-request': 'a pull request', missing: 'missing' }[kind]
  warnings.push(new Problem(`The pull request does not close ${repo}#${issue}, which is ${state}.`))
  return `Relates to #${issue}, which is ${state}.`
}
