import { endsModelUse } from '../../../agent/errors.js'
import { ruledOut } from '../../../change/admit/admit.js'
import { type Halted, halt, haltOnError, isHalted, type Outcome } from '../../../change/outcome.js'
import { chunks } from '../../../core/collections.js'
import { failure } from '../../../core/errors.js'
import { sameName } from '../../../core/repo.js'
import { hasStatus } from '../../../github/client/errors.js'
import { questionIn, tellIssue } from '../issue/comment.js'
import { issueEventOf } from '../issue/event.js'
import { isSpent, type Tally, tallyAfter } from '../state.js'
import type { Attempt, Brief, Candidate, FeatureContext, SurveyedRepo } from '../work.js'
import { changeFor } from './request.js'

const MAX_PAID_ATTEMPTS = 3
const SCREENED_AT_ONCE = 10

interface Due {
  brief: Brief
  tally: Tally
}

/** Drops the leading candidates that need no build. It only reads, so that many repos can be screened side by side. */
export async function screen(
  surveyed: SurveyedRepo,
  candidates: Candidate[],
  context: FeatureContext,
): Promise<{ passed: Attempt[]; rest: Candidate[] }> {
  const passed: Attempt[] = []
  for (const batch of chunks(candidates, SCREENED_AT_ONCE)) {
    const looks = await Promise.all(
      batch.map(async (candidate) => ({ candidate, due: await consider(surveyed, candidate, context) })),
    )
    for (const { candidate, due } of looks) {
      if (!isHalted(due)) return { passed, rest: candidates.slice(passed.length) }
      passed.push(unpaid(candidate, due))
    }
  }
  return { passed, rest: [] }
}

/** Works down a repo's candidates until one becomes a pull request. */
export async function workThrough(
  surveyed: SurveyedRepo,
  candidates: Candidate[],
  context: FeatureContext,
): Promise<Attempt[]> {
  const attempts: Attempt[] = []
  for (const candidate of candidates) {
    if (candidate.selfPicked && attempts.some(({ outcome }) => ['capped', 'base-red'].includes(outcome.kind))) continue
    const made = await attempt(surveyed, candidate, context).catch((error) => unpaid(candidate, haltOnError(error)))
    attempts.push(made)
    const enough = attempts.filter(({ paid }) => paid).length >= MAX_PAID_ATTEMPTS
    if (enough || closesRepo(made.outcome) || (candidate.asked && made.paid)) break
  }
  // A folder that cannot be removed must not cost the repo its report.
  await context.checkouts.release(surveyed.history.repo.name).catch(() => {})
  return attempts
}

/** Whether the run's time, money or model is gone. */
export function endsRun({ outcome }: Attempt): boolean {
  return isHalted(outcome) && endsModelUse(outcome.error)
}

/** Whether the repo has its pull request, or its next candidate would only meet the same end. */
function closesRepo(outcome: Outcome): boolean {
  return !isHalted(outcome) || ['blocked', 'pull-refused', 'failed'].includes(outcome.kind)
}

async function consider(surveyed: SurveyedRepo, candidate: Candidate, context: FeatureContext): Promise<Due | Halted> {
  const { history } = surveyed
  const brief = ruledOut(history, candidate.keys, candidate.selfPicked) ?? (await candidate.open())
  if (isHalted(brief)) return brief
  const memory = await context.memory
  const tally = memory.tally(history.repo.name, keyOf(candidate), brief.fingerprint, brief.commentState?.tally)
  const insisted = candidate.asked && context.runner.event.name !== 'schedule'
  if (insisted) return { brief, tally: { ...tally, tries: 0 } }
  if (!isSpent(tally)) return { brief, tally }
  const last = brief.commentState?.question ? 'asked a question on it' : 'ended without a pull request'
  return halt('nothing-to-do', `An earlier try ${last}, and nothing has changed since.`)
}

async function attempt(surveyed: SurveyedRepo, candidate: Candidate, context: FeatureContext): Promise<Attempt> {
  const { pipeline, model } = context
  const memory = await context.memory
  const due = await consider(surveyed, candidate, context)
  if (isHalted(due)) return unpaid(candidate, due)
  const { brief } = due
  const repo = surveyed.history.repo.name
  const spentBefore = model.budget.spentUsd
  const outcome = await pipeline.run(...(await changeFor(surveyed, candidate, brief, context)))
  const paid = model.budget.spentUsd > spentBefore
  const hadTheBudget = model.budget.mostlySpentSince(spentBefore)
  const tally = paid ? tallyAfter(due.tally, outcome, brief.openEnded ?? false, hadTheBudget) : due.tally
  const made: Attempt = { ...unpaid(candidate, outcome), paid, brief, tally }

  // The issue of an issue event is told when the run ends. Another hears only of a question, and of what follows one.
  const { issue: number } = candidate
  const event = issueEventOf(context.runner)
  const hasNews =
    brief.commentState && (questionIn(outcome) || (brief.commentState.comment && (paid || !isHalted(outcome))))
  if (number && hasNews && !(event?.number === number && sameName(event.repo, repo))) {
    try {
      await tellIssue({ repo, number }, made, context)
    } catch (error) {
      made.untold = failure(`${repo}#${number}`, error)
      // A question that was never asked must not count as one that waits for its answer, unless it never can be.
      if (questionIn(outcome) && !hasStatus(error, 403, 404, 410)) return made
    }
  }
  if (paid) memory.note(repo, keyOf(candidate), tally)
  return made
}

function unpaid({ name, issue }: Candidate, outcome: Outcome): Attempt {
  return { name, issue, outcome, paid: false }
}

function keyOf({ keys }: Candidate): string {
  return keys.at(-1) ?? keys[0]
}
