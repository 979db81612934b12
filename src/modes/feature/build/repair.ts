import { halt, haltOnError, isHalted, type Outcome } from '../../../change/outcome.js'
import type { ChangeRequest } from '../../../change/request.js'
import { citationsIn } from '../../../core/citation.js'
import { messageOf } from '../../../core/errors.js'
import { blocks } from '../../../core/text/markdown.js'
import { digest } from '../../../core/text/text.js'
import { readPullHead } from '../../../github/pulls/write.js'
import { readRepo } from '../../../github/repos/repos.js'
import { type Finding, findingLine, LOG_LABEL, type Reviewed, readReview } from '../../../record/receipt.js'
import type { Context } from '../../mode.js'
import { requireShowable } from '../../privacy.js'
import { triggerRefusal } from '../../trigger.js'
import { MODE, type RepoRun } from '../work.js'
import { TASKS } from './prompts.js'

/** One pass over a review's findings, on the pull request's own branch. */
export async function repair(reviewed: Reviewed, review: string, context: Context): Promise<RepoRun> {
  const outcome = await attempt(reviewed, review, context).catch(haltOnError)
  const paid = context.model.budget.spentUsd > 0
  return { repo: reviewed.repo, attempts: [{ name: `Pull request ${reviewed.number}`, outcome, paid }], idle: '' }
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

  const [info, { author }] = await Promise.all([readRepo(github, repo), readPullHead(github, repo, number)])
  await requireShowable(context, info)
  const refusal = await triggerRefusal(context, author)
  if (refusal) return halt('nothing-to-do', refusal)

  const parts = findings.map((finding) => secrets.clean(findingLine(finding)).split(LOG_LABEL))
  const lines = parts.map(([words]) => words).join('\n')
  const request: ChangeRequest = {
    work: { mode: MODE, name: 'repair', kind: 'repair', keys: [digest('repair', sha)] },
    instruction: blocks([TASKS.repair, lines]),
    evidence: blocks(parts.map((part) => part.length > 1 && part.join(LOG_LABEL))),
    cited: citationsIn(lines),
    selfPicked: false,
    type: 'fix',
    reproduce: false,
  }
  const outcome = await pipeline.run(request, { kind: 'existing-pull', repo: info.name, number, sha })
  // The findings stand, so a model that makes no change has met a blocker.
  const gaveUp = isHalted(outcome) && ['needs-info', 'nothing-to-do'].includes(outcome.kind)
  return gaveUp ? halt('blocked', `Nothing was changed. ${outcome.reason}`) : outcome
}
