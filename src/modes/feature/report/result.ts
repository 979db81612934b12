import { isModelFailure } from '../../../agent/errors.js'
import { isHalted, isPublished, meaningOf, type Outcome } from '../../../change/outcome.js'
import { changeOutputs, couldNotRun, failuresOf, plainReason } from '../../../change/outcome-summary.js'
import { distinctFailures, type Failure } from '../../../core/errors.js'
import { type RunReport, type Status, skippedReport } from '../../../core/run-report.js'
import { isBadToken } from '../../../github/client/errors.js'
import type { Target } from '../target.js'
import type { Handled, RepoResult, RepoRun } from '../work.js'
import { message, postDraft, summary } from './wording.js'

interface FinishedRun {
  strategy: Target['strategy']
  runs: RepoRun[]
  /** What went wrong outside any one attempt. */
  errors: Failure[]
  /** What held up work in this run, and did not in the last. */
  obstacles: Failure[]
  serverUrl: string
}

export const EMPTY_RESULT = { branch: null, repos: [], post_draft: null }

export function toRunReport({ strategy, runs, obstacles, serverUrl, ...finished }: FinishedRun): RunReport {
  const rows = runs.map((run) => ({ ...run, main: mainWork(run) }))
  const outcomes = runs.flatMap(({ handled }) => handled.map(({ outcome }) => outcome))
  const problems = runs.flatMap(({ repo, handled }) => handled.flatMap(({ outcome }) => failuresOf(outcome, repo)))
  const commentFailures = runs.flatMap(({ handled }) => handled.flatMap((work) => work.commentFailure ?? []))
  const errors = distinctFailures([...problems, ...commentFailures, ...finished.errors])
  const post = strategy === 'dormant' ? postDraft(rows, serverUrl) : undefined
  return {
    status: statusOf(rows, outcomes, errors),
    code: codeOf(strategy, outcomes, runs.length === 0 && errors.length > 0),
    result: { branch: strategy, repos: rows.map(resultOf), post_draft: post ?? null },
    errors,
    summary: summary(strategy, rows, post),
    notify: outcomes.some(isPublished) || obstacles.length > 0,
    message: message(rows, post, obstacles),
    outputs: changeOutputs(outcomes),
  }
}

export function skipped(strategy: Target['strategy'], why: 'SKIP' | 'NO_CONFIG', reason: string): RunReport {
  return skippedReport(
    `feature: ${strategy}`,
    `${prefixOf(strategy)}_${why}`,
    { ...EMPTY_RESULT, branch: strategy },
    reason,
  )
}

const UNREACHED = 'The run stopped before this. It goes first next time.'

/** The work that a repo's row describes: the last that was tried or, if none was, the first that was passed over. */
export function mainWork({ handled }: RepoRun): Handled | undefined {
  const tried = ({ outcome }: Handled): boolean => Boolean(outcome.spent) || !isHalted(outcome) || isProblem(outcome)
  return handled.findLast(tried) ?? handled[0]
}

function resultOf({ repo, main, idle, unreached }: RepoResult): {
  repo: string
  outcome: string
  reason: string | null
  pr: string | null
  proof: string | null
  tests: string[]
} {
  const none = { pr: null, proof: null, tests: [] }
  if (unreached) return { repo, outcome: 'not-reached', reason: UNREACHED, ...none }
  if (!main) return { repo, outcome: 'nothing-to-do', reason: idle, ...none }
  const { outcome } = main
  if (isHalted(outcome))
    return { repo, outcome: outcome.kind, reason: plainReason(outcome), ...none, pr: outcome.pull?.url ?? null }
  return {
    repo,
    outcome: outcome.kind,
    reason: outcome.title,
    pr: isPublished(outcome) ? outcome.pull.url : null,
    proof: outcome.proof,
    tests: outcome.tests,
  }
}

function statusOf(rows: RepoResult[], outcomes: Outcome[], errors: Failure[]): Status {
  const thrown = outcomes.flatMap((outcome) => (isHalted(outcome) ? [outcome.error] : []))
  const answered = outcomes.some((outcome) => !isHalted(outcome) || meaningOf(outcome).is === 'question')
  const gotNowhere = ({ main }: RepoResult): boolean => main !== undefined && couldNotRun(main.outcome)
  const modelFailed = thrown.some(isModelFailure)
  if (thrown.some(isBadToken)) return 'failed'
  if (!answered && (modelFailed || rows.every(gotNowhere))) return 'failed'
  if (errors.length > 0) return 'partial'
  return answered ? 'ok' : 'skipped'
}

function codeOf(strategy: Target['strategy'], outcomes: Outcome[], nothingListed: boolean): string {
  if (outcomes.some((outcome) => !isHalted(outcome))) return `${prefixOf(strategy)}_OK`
  const problems = outcomes.filter(isProblem)
  if (problems.some(({ kind }) => kind !== 'failed' || strategy === 'repair')) return 'FEATURE_BLOCKED'
  return problems.length > 0 || nothingListed ? 'ERROR' : `${prefixOf(strategy)}_SKIP`
}

function prefixOf(strategy: Target['strategy']): string {
  return strategy === 'dormant' ? 'REPO_REVIVE' : 'FEATURE'
}

function isProblem(outcome: Outcome): boolean {
  return meaningOf(outcome).is === 'problem'
}
