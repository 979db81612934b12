import { hitLimit } from '../../../agent/errors.js'
import { isHalted, isPublished, meaningOf } from '../../../change/outcome.js'
import { changeOutputs, couldNotRun, failuresOf } from '../../../change/outcome-summary.js'
import { distinctFailures, type Failure, failure } from '../../../core/errors.js'
import type { RunReport, Status } from '../../../core/run-report.js'
import { isBadToken } from '../../../github/client/errors.js'
import { type Backlog, byPriority, type Cluster, verdictOf } from '../backlog/backlog.js'
import type { Feed } from '../sources/feed.js'
import { weightOf } from '../sources/reports.js'
import { VERDICTS } from '../state.js'
import type { FinishedRun, TriagedRepo } from './finished-run.js'
import { outcomesOf } from './outcomes.js'
import { message, summary } from './wording.js'

export const EMPTY_RESULT = { sources: [], clusters: [], reports: [], pull_requests: [], unsafe: [] }

export function toRunReport(finished: FinishedRun): RunReport {
  const { feeds, repos, builds } = finished
  const errors = allFailures(finished)
  const status = statusOf(finished, errors)
  const code = codeOf(finished, status)
  const shown = repos.flatMap(({ backlog }) =>
    backlog ? listed(backlog).map((cluster) => ({ backlog, cluster })) : [],
  )
  const sources = feeds.map((feed) => {
    const { source, status, reports } = feed
    return { source: source.name, repo: source.repo, status, total: reports.length, new: freshIn(feed, repos) }
  })
  const opened = builds.map(({ outcome }) => outcome).filter(isPublished)
  const outcomes = (withPrivateNotes: boolean): unknown[] =>
    repos.flatMap(({ backlog }) => (backlog ? outcomesOf(backlog, feeds, withPrivateNotes) : []))
  const result = {
    sources,
    clusters: shown.map(({ backlog, cluster }) => ({
      repo: backlog.history.repo.name,
      slug: cluster.record.slug,
      kind: cluster.record.kind,
      verdict: verdictOf(cluster),
      weight: weightOf(cluster.reports),
      reports: cluster.reports.length,
      note: backlog.noteOf(cluster),
      pr: cluster.pull?.url ?? null,
      pr_state: cluster.pull?.state ?? null,
    })),
    reports: outcomes(false),
    pull_requests: opened.map(({ pull: { repo, number, url, branch }, proof, tests }) => ({
      repo,
      number,
      url,
      branch,
      proof,
      tests,
    })),
    unsafe: shown
      .filter(({ cluster }) => cluster.record.verdict === 'UNSAFE')
      .flatMap(({ cluster }) => cluster.reports.map(({ id }) => ({ id, reason: cluster.record.note }))),
  }
  const view = { ...finished, code, shown, result }
  return {
    status,
    code,
    result,
    shortResult: { ...result, reports: null },
    fileResult: shown.some(({ cluster }) => cluster.privateNote) && { ...result, reports: outcomes(true) },
    errors,
    summary: summary(view),
    message: message(view),
    notify: opened.length > 0 || finished.newTrouble || repos.some(({ newlyUnsafe }) => newlyUnsafe > 0),
    outputs: changeOutputs(builds.map(({ outcome }) => outcome)),
  }
}

function listed({ clusters }: Backlog): Cluster[] {
  const rank = (cluster: Cluster): number => VERDICTS.indexOf(verdictOf(cluster))
  return clusters
    .filter(({ reports, pull }) => reports.length > 0 || pull)
    .sort((a, b) => rank(a) - rank(b) || byPriority(a, b))
}

function freshIn({ source, reports }: Feed, repos: TriagedRepo[]): number {
  const fresh = repos.find(({ repo }) => repo === source.repo.toLowerCase())?.fresh
  return reports.filter(({ key }) => fresh?.has(key)).length
}

function allFailures({ feeds, repos, builds, commented }: FinishedRun): Failure[] {
  const all = [
    ...feeds.flatMap(({ source, error, cause }) =>
      error ? [{ target: source.name, message: error, error: cause }] : [],
    ),
    ...repos.flatMap(({ repo, errors }) => errors.map((error) => failure(repo, error))),
    ...builds.flatMap(({ backlog, outcome }) => failuresOf(outcome, backlog.history.repo.name)),
    ...commented.errors,
  ]
  return distinctFailures(all)
}

function statusOf(finished: FinishedRun, errors: Failure[]): Status {
  const { feeds, repos, builds } = finished
  const halts = builds.flatMap(({ outcome }) => (isHalted(outcome) ? [outcome] : []))
  const thrown = [
    ...repos.flatMap((run) => run.errors),
    ...[...halts, ...finished.commented.errors].map(({ error }) => error),
  ]
  if (feeds.every(({ error }) => error) || thrown.some(isBadToken)) return 'failed'
  const gotNowhere = ({ backlog, errors: repoErrors, progressed }: TriagedRepo): boolean => {
    const outcomes = builds.filter((build) => build.backlog === backlog).map(({ outcome }) => outcome)
    const stuck = outcomes.filter(couldNotRun)
    const failed = stuck.length > 0 || repoErrors.some((error) => !hitLimit(error))
    return failed && !progressed && stuck.length === outcomes.length
  }
  if (repos.every(gotNowhere)) return 'failed'
  if (errors.length > 0) return 'partial'
  return didWork(finished) ? 'ok' : 'skipped'
}

function codeOf(finished: FinishedRun, status: Status): string {
  const { feeds, builds, dryRun } = finished
  if (builds.some(({ outcome }) => isPublished(outcome))) return 'FEEDBACK_OK_BUILT'
  if (feeds.every(({ error }) => error)) return 'FEEDBACK_SOURCE_ERROR'
  if (status === 'failed') return 'ERROR'
  if (dryRun) return 'FEEDBACK_DRY_RUN'
  if (builds.length > 0 && builds.every(({ outcome }) => outcome.kind === 'capped')) return 'FEEDBACK_CAPPED'
  if (didWork(finished)) return 'FEEDBACK_OK_TRIAGED'
  return finished.repos.some(({ backlog }) => backlog?.untriaged.size) ? 'ERROR' : 'FEEDBACK_NO_NEW'
}

function didWork({ repos, builds, commented }: FinishedRun): boolean {
  const tried = builds.some(({ outcome }) => meaningOf(outcome).is !== 'unneeded')
  return tried || commented.written > 0 || repos.some(({ progressed }) => progressed)
}
