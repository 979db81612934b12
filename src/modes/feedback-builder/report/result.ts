import { hitLimit } from '../../../agent/errors.js'
import { changeOutputs, isBreakdown, isHalted, isPublished, problemsOf } from '../../../change/outcome.js'
import { distinctFailures, type Failure, failure } from '../../../core/errors.js'
import type { RunReport, Status } from '../../../core/run-report.js'
import { isBadToken } from '../../../github/client/errors.js'
import { type Backlog, byPriority, type Cluster, noteOf, verdictOf } from '../backlog/backlog.js'
import type { Build, Queued } from '../build/queue.js'
import type { Feed } from '../sources/feed.js'
import { weightOf } from '../sources/reports.js'
import { VERDICTS } from '../state.js'
import { message, summary } from './wording.js'

/** What became of one repo's reports. */
export interface RepoRun {
  repo: string
  /** Undefined when GitHub could not be read, so that nothing was done. */
  backlog: Backlog | undefined
  /** The keys of the reports that neither the cache nor GitHub knew. */
  fresh: Set<string>
  /** Whether any report got a verdict, or rose in count. */
  progressed: boolean
  newlyUnsafe: number
  errors: unknown[]
}

/** All that the run did, from which its report is worded. */
export interface FinishedRun {
  feeds: Feed[]
  repos: RepoRun[]
  builds: Build[]
  queue: Queued[]
  newlyFailing: boolean
  dryRun: boolean
}

export const EMPTY_RESULT = { sources: [], clusters: [], pull_requests: [], unsafe: [] }

export function toRunReport(finished: FinishedRun): RunReport {
  const { feeds, repos, builds } = finished
  const errors = failuresOf(finished)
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
  const result = {
    sources,
    clusters: shown.map(({ backlog, cluster }) => ({
      repo: backlog.history.repo.name,
      slug: cluster.record.slug,
      kind: cluster.record.kind,
      verdict: verdictOf(cluster),
      weight: weightOf(cluster.reports),
      reports: cluster.reports.length,
      note: noteOf(cluster),
      pr: cluster.pull?.url ?? null,
      pr_state: cluster.pull?.state ?? null,
    })),
    pull_requests: opened.map(({ pull: { repo, number, url, branch }, proof }) => ({
      repo,
      number,
      url,
      branch,
      proof,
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
    errors,
    summary: summary(view),
    message: message(view),
    notify: opened.length > 0 || finished.newlyFailing || repos.some(({ newlyUnsafe }) => newlyUnsafe > 0),
    outputs: changeOutputs(builds.map(({ outcome }) => outcome)),
  }
}

function listed({ clusters }: Backlog): Cluster[] {
  const rank = (cluster: Cluster): number => VERDICTS.indexOf(verdictOf(cluster))
  return clusters
    .filter(({ reports, pull }) => reports.length > 0 || pull)
    .sort((a, b) => rank(a) - rank(b) || byPriority(a, b))
}

function freshIn({ source, reports }: Feed, repos: RepoRun[]): number {
  const fresh = repos.find(({ repo }) => repo === source.repo.toLowerCase())?.fresh
  return reports.filter(({ key }) => fresh?.has(key)).length
}

function failuresOf({ feeds, repos, builds }: FinishedRun): Failure[] {
  const all = [
    ...feeds.flatMap(({ source, error }) => (error ? [{ target: source.name, message: error }] : [])),
    ...repos.flatMap(({ repo, errors }) => errors.map((error) => failure(repo, error))),
    ...builds.flatMap(({ backlog, outcome }) =>
      problemsOf(outcome).map((message) => ({ target: backlog.history.repo.name, message })),
    ),
  ]
  return distinctFailures(all)
}

function statusOf({ feeds, repos, builds }: FinishedRun, errors: Failure[]): Status {
  const halts = builds.flatMap(({ outcome }) => (isHalted(outcome) ? [outcome] : []))
  const thrown = [...repos.flatMap((run) => run.errors), ...halts.map(({ error }) => error)]
  if (feeds.every(({ error }) => error) || thrown.some(isBadToken)) return 'failed'
  const brokeDown = ({ backlog, errors: faults, progressed }: RepoRun): boolean => {
    const outcomes = builds.filter((build) => build.backlog === backlog).map(({ outcome }) => outcome)
    const stuck = outcomes.filter(isBreakdown)
    const faulty = stuck.length > 0 || faults.some((error) => !hitLimit(error))
    return faulty && !progressed && stuck.length === outcomes.length
  }
  if (repos.every(brokeDown)) return 'failed'
  if (errors.length > 0) return 'partial'
  return didWork({ repos, builds }) ? 'ok' : 'skipped'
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

function didWork({ repos, builds }: Pick<FinishedRun, 'repos' | 'builds'>): boolean {
  const tried = builds.some(({ outcome }) => !['capped', 'covered', 'declined'].includes(outcome.kind))
  return tried || repos.some(({ progressed }) => progressed)
}
