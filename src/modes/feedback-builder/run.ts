import { endsModelUse } from '../../agent/errors.js'
import { isCapped } from '../../change/admit/history-rules.js'
import { groupBy } from '../../core/collections.js'
import { type RunReport, skippedReport } from '../../core/run-report.js'
import { timed } from '../../core/stopwatch.js'
import { splitLines } from '../../core/text/lists.js'
import { digest } from '../../core/text/text.js'
import type { History } from '../../github/pulls/history.js'
import { Attempts } from '../../record/attempts.js'
import type { Context, Mode } from '../mode.js'
import { requireShowable } from '../privacy.js'
import { triggerRefusal } from '../trigger.js'
import { commentOnIssues } from './answer/comments.js'
import { Backlog } from './backlog/backlog.js'
import { settleKeys } from './backlog/keys.js'
import { reconcile } from './backlog/reconcile.js'
import { buildQueue, queueOf } from './build/queue.js'
import { feedbackInputs, type Settings } from './inputs.js'
import { LABEL, MODE } from './names.js'
import type { TriagedRepo } from './report/finished-run.js'
import { EMPTY_RESULT, toRunReport } from './report/result.js'
import { type Feed, readFeed } from './sources/feed.js'
import { emptyState, type State, stateSchema } from './state.js'
import { Triage } from './triage/triage.js'

export const feedbackBuilder: Mode<Settings> = {
  inputs: feedbackInputs,
  needsModel: (raw) => splitLines(raw['feedback-sources'] ?? '').length > 0,
  permissions: ({ comment }) => ({ contents: 'write', 'pull-requests': 'write', issues: comment ? 'write' : 'read' }),
  emptyResult: EMPTY_RESULT,
  run,
}

async function run(settings: Settings, context: Context): Promise<RunReport> {
  const { sources } = settings
  if (sources.length === 0) return skipped('FEEDBACK_NO_CONFIG', 'Nothing to read: feedback-sources is empty.')
  const refusal = await triggerRefusal(context)
  if (refusal) return skipped('ERROR', refusal)

  // The cache, the feeds and GitHub are read side by side. A history that fails is reported with its repo, below.
  for (const { repo } of sources) historyOf(repo, context).catch(() => {})
  const scope = sources.map(({ name, repo }) => `${name} ${repo}`)
  const [state, feeds] = await context.log.group('Fetch reports', () =>
    Promise.all([
      context.state.open(MODE, scope, stateSchema, emptyState()),
      timed('sources', () => Promise.all(sources.map((source) => readFeed(source, context)))),
    ]),
  )
  const attempts = new Attempts(state, context.options)
  const newlyFailing = noteFailingSources(feeds, state)

  const repos: TriagedRepo[] = []
  for (const [repo, repoFeeds] of groupBy(feeds, ({ source }) => source.repo.toLowerCase())) {
    repos.push(await triageRepo(repo, repoFeeds, { state, attempts }, settings, context))
  }
  const backlogs = repos.flatMap(({ backlog }) => backlog ?? [])
  const stopped = context.dryRun || repos.some(({ errors }) => errors.some(endsModelUse))
  const builds = stopped ? [] : await buildQueue(backlogs, settings, context)
  const commented = await commentOnIssues(settings.comment && !context.dryRun ? backlogs : [], context)
  return toRunReport({
    commented,
    feeds,
    repos,
    builds,
    queue: queueOf(backlogs, settings.minWeight),
    newlyFailing,
    dryRun: context.dryRun,
  })
}

/** Reconciles and triages one repo. Whatever goes wrong stays with that repo. */
async function triageRepo(
  repo: string,
  feeds: Feed[],
  { state, attempts }: { state: State; attempts: Attempts },
  settings: Settings,
  context: Context,
): Promise<TriagedRepo> {
  try {
    const history = await historyOf(repo, context)
    await requireShowable(context, history.repo)
    await context.pipeline.mendLabels(history, MODE, LABEL)
    const reports = feeds.flatMap((feed) => feed.reports)
    settleKeys(
      reports,
      state.clusters.filter((record) => record.repo === repo),
      history,
    )
    const backlog = new Backlog(history, reports, state, attempts, repo)
    const rose = await reconcile(backlog, feeds, context)
    const fresh = new Set([...backlog.untriaged].map(({ key }) => key))
    const canBuild = (): boolean =>
      !context.dryRun && !isCapped(history) && queueOf([backlog], settings.minWeight).length > 0
    const triage = new Triage(backlog, context, () => context.model.budget.halfSpent && canBuild())
    await triage.run().catch((error) => triage.errors.push(error))
    const { settled, flagged, errors } = triage
    return {
      repo,
      backlog,
      fresh,
      progressed: settled > 0 || (rose && errors.length === 0),
      newlyUnsafe: flagged.size,
      errors,
    }
  } catch (error) {
    return { repo, backlog: undefined, fresh: new Set(), progressed: false, newlyUnsafe: 0, errors: [error] }
  }
}

function historyOf(repo: string, { pipeline }: Context): Promise<History> {
  return pipeline.history(repo, MODE, LABEL)
}

/** True if a source fails now that did not last time. */
function noteFailingSources(feeds: Feed[], state: State): boolean {
  const before = state.failing
  state.failing = feeds.filter(({ error }) => error).map(({ source }) => digest(source.name))
  return state.failing.some((source) => !before.includes(source))
}

function skipped(code: string, reason: string): RunReport {
  return skippedReport(MODE, code, EMPTY_RESULT, reason)
}
