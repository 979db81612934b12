import { isModelFault } from '../../../agent/errors.js'
import { changeOutputs, isBreakdown, isHalted, isPublished, type Outcome, problemsOf } from '../../../change/outcome.js'
import { distinctFailures, type Failure } from '../../../core/errors.js'
import { type RunReport, type Status, skippedReport } from '../../../core/run-report.js'
import { isBadToken } from '../../../github/client/errors.js'
import type { Target } from '../target.js'
import type { Attempt, RepoRun } from '../work.js'
import { message, postDraft, summary } from './wording.js'

interface FinishedRun {
  branch: Target['branch']
  runs: RepoRun[]
  /** What went wrong outside any one attempt. */
  errors: Failure[]
  serverUrl: string
}

/** A repo's run, and the attempt that speaks for it. */
export interface Row extends RepoRun {
  main: Attempt | undefined
}

export const EMPTY_RESULT = { branch: null, repos: [], post_draft: null }

export function toRunReport({ branch, runs, serverUrl, ...finished }: FinishedRun): RunReport {
  const rows = runs.map((run) => ({ ...run, main: mainAttempt(run) }))
  const outcomes = runs.flatMap(({ attempts }) => attempts.map(({ outcome }) => outcome))
  const problems = runs.flatMap(({ repo, attempts }) =>
    attempts.flatMap(({ outcome }) => problemsOf(outcome).map((message) => ({ target: repo, message }))),
  )
  const unreached = runs.filter((run) => run.unreached).map(({ repo }) => repo)
  // A stop that falls between two repos shows in no outcome.
  if (unreached.length > 0 && problems.length === 0) problems.push({ target: unreached.join(', '), message: UNREACHED })
  const untold = runs.flatMap(({ attempts }) => attempts.flatMap((attempt) => attempt.untold ?? []))
  const errors = distinctFailures([...problems, ...untold, ...finished.errors])
  const post = branch === 'dormant' ? postDraft(rows, serverUrl) : undefined
  return {
    status: statusOf(rows, outcomes, errors),
    code: codeOf(branch, outcomes, runs.length === 0 && errors.length > 0),
    result: { branch, repos: rows.map(resultOf), post_draft: post ?? null },
    errors,
    summary: summary(branch, rows, post),
    notify: outcomes.some(isPublished),
    message: message(rows, post),
    outputs: changeOutputs(outcomes),
  }
}

export function skipped(branch: Target['branch'], why: 'SKIP' | 'NO_CONFIG', reason: string): RunReport {
  return skippedReport(`feature: ${branch}`, `${prefixOf(branch)}_${why}`, { ...EMPTY_RESULT, branch }, reason)
}

const UNREACHED = 'The run stopped before this. It goes first next time.'

/** The one that ended the repo's turn if anything was tried, and else the first that was passed over. */
export function mainAttempt({ attempts }: RepoRun): Attempt | undefined {
  const tried = ({ outcome, paid }: Attempt): boolean => paid || !isHalted(outcome) || problemsOf(outcome).length > 0
  return attempts.findLast(tried) ?? attempts[0]
}

function resultOf({ repo, main, idle, unreached }: Row): {
  repo: string
  outcome: string
  reason: string | null
  pr: string | null
  proof: string | null
} {
  const none = { pr: null, proof: null }
  if (unreached) return { repo, outcome: 'not-reached', reason: UNREACHED, ...none }
  if (!main) return { repo, outcome: 'nothing-to-do', reason: idle, ...none }
  const { outcome } = main
  if (isHalted(outcome))
    return { repo, outcome: outcome.kind, reason: outcome.reason, ...none, pr: outcome.pull?.url ?? null }
  return {
    repo,
    outcome: outcome.kind,
    reason: outcome.title,
    pr: isPublished(outcome) ? outcome.pull.url : null,
    proof: outcome.proof,
  }
}

function statusOf(rows: Row[], outcomes: Outcome[], errors: Failure[]): Status {
  const faults = outcomes.flatMap((outcome) => (isHalted(outcome) ? [outcome.error] : []))
  const answered = outcomes.some(
    (outcome) => !isHalted(outcome) || ['needs-info', 'not-reproduced'].includes(outcome.kind),
  )
  const brokeDown = ({ main }: Row): boolean => main !== undefined && isBreakdown(main.outcome)
  const modelFailed = faults.some(isModelFault)
  if (faults.some(isBadToken)) return 'failed'
  if (!answered && (modelFailed || rows.every(brokeDown))) return 'failed'
  if (errors.length > 0) return 'partial'
  return answered ? 'ok' : 'skipped'
}

function codeOf(branch: Target['branch'], outcomes: Outcome[], nothingListed: boolean): string {
  if (outcomes.some((outcome) => !isHalted(outcome))) return `${prefixOf(branch)}_OK`
  const troubled = outcomes.filter((outcome) => problemsOf(outcome).length > 0)
  if (troubled.some(({ kind }) => kind !== 'failed' || branch === 'repair')) return 'FEATURE_BLOCKED'
  return troubled.length > 0 || nothingListed ? 'ERROR' : `${prefixOf(branch)}_SKIP`
}

function prefixOf(branch: Target['branch']): string {
  return branch === 'dormant' ? 'REPO_REVIVE' : 'FEATURE'
}
