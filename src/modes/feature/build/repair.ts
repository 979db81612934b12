import { halt, haltOnError, isHalted, meaningOf, type Outcome } from '../../../change/outcome.js'
import { repairRequest } from '../../../change/repair.js'
import { citationsIn } from '../../../core/citation.js'
import { messageOf } from '../../../core/errors.js'
import { digest } from '../../../core/text/text.js'
import { readPull } from '../../../github/pulls/read.js'
import { type Finding, type Reviewed, readReview } from '../../../record/receipt.js'
import type { Context } from '../../mode.js'
import { requireShowable } from '../../privacy.js'
import { triggerRefusal } from '../../trigger.js'
import { MODE } from '../names.js'
import type { RepoRun } from '../work.js'

/** One pass over a review's findings, on the pull request's own branch. */
export async function repair(reviewed: Reviewed, review: string, context: Context): Promise<RepoRun> {
  const outcome = await attempt(reviewed, review, context).catch(haltOnError)
  return { repo: reviewed.repo, handled: [{ name: `Pull request ${reviewed.number}`, outcome }], idle: '' }
}

async function attempt({ repo, number, sha }: Reviewed, review: string, context: Context): Promise<Outcome> {
  const { github, pipeline, secrets } = context
  if (!review) return halt('blocked', 'A repair needs the review input: the findings and their receipt.')
  let findings: Finding[]
  try {
    findings = readReview(review, { repo, number, sha })
  } catch (error) {
    return halt('blocked', `${messageOf(error)} Nothing was changed.`)
  }
  if (findings.length === 0) return halt('blocked', 'The review has no CRITICAL or ISSUE finding to repair.')

  const { home, author } = await readPull(github, { repo, number })
  await requireShowable(context, home)
  const refusal = await triggerRefusal(context, author)
  if (refusal) return halt('nothing-to-do', refusal)

  const listed = findings.map(({ severity, text, log }, index) => ({
    id: `${severity} ${index + 1}`,
    text: secrets.clean(text),
    log: log && secrets.cleanPlain(log),
  }))
  const request = repairRequest({
    work: { mode: MODE, name: 'repair', kind: 'repair', keys: [digest('repair', sha)] },
    pull: { repo: home.name, number, sha },
    findings: listed,
    cited: citationsIn(listed.map(({ text }) => text).join('\n')),
    scope: 'all',
  })
  const proposal = await pipeline.propose({ ...request, type: 'fix' })
  if (!isHalted(proposal)) return pipeline.publish(proposal)
  // The review has confirmed the findings, so a question or a "nothing to do" from the model is reported as blocked.
  const gaveUp = meaningOf(proposal).uses === 'all'
  return gaveUp ? halt('blocked', `Nothing was changed. ${proposal.reason}`, { spent: proposal.spent }) : proposal
}
