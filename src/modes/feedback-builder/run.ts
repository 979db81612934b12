import { type RunReport, skippedReport } from '../../core/run-report.js'
import { timed } from '../../core/stopwatch.js'
import { splitLines } from '../../core/text/lists.js'
import type { History } from '../../github/pulls/history.js'
import { Attempts } from '../../record/attempts.js'
import type { Context, Mode } from '../mode.js'
import { requireShowable, runIsPublic } from '../privacy.js'
import { triggerRefusal } from '../trigger.js'
import { keepFresh } from '../upkeep.js'
import { commentOnIssues } from './answer/comments.js'
import { Backlog } from './backlog/backlog.js'
import { settleKeys } from './backlog/keys.js'
import { reconcile } from './backlog/reconcile.js'
import { followRenames } from './backlog/renames.js'
import { Builds, queueOf } from './build/queue.js'
import { feedbackInputs, type Settings } from './inputs.js'
import { LABEL, MODE } from './names.js'
import type { TriagedRepo } from './report/finished-run.js'
import { noteTrouble, obstaclesIn } from './report/obstacles.js'
import { EMPTY_RESULT, toRunReport } from './report/result.js'
import { type Feed, readFeed } from './sources/feed.js'
import { buildAndTriage } from './spend.js'
import { emptyState, type State, stateSchema } from './state.js'
import { Rounds } from './triage/rounds.js'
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
      context.state.open(MODE, scope, stateSchema, emptyState(), { inherit: true }),
      timed('sources', () => Promise.all(sources.map((source) => readFeed(source, context)))),
    ]),
  )
  const attempts = new Attempts(state, context.options)
  const feedsByRepo = Map.groupBy(feeds, ({ source }) => source.repo.toLowerCase())
  await followRenames(state, attempts, [...feedsByRepo.keys()], context.github)

  const histories = [...feedsByRepo.keys()].map((repo) => historyOf(repo, context))
  const withUpkeep = await keepFresh(histories, async () => attempts, context)

  const opened: OpenedRepo[] = []
  for (const [repo, repoFeeds] of feedsByRepo) {
    opened.push(await openRepo(repo, repoFeeds, { state, attempts }, context).catch((error) => ({ repo, error })))
  }
  const triages = opened.flatMap((repo) => ('triage' in repo ? repo.triage : []))
  const backlogs = triages.map(({ backlog }) => backlog)
  const builds = new Builds(backlogs, settings, context)
  await buildAndTriage(builds, new Rounds(triages, context), context)
  const commented = await commentOnIssues(settings.comment && !context.dryRun ? backlogs : [], context)

  const repos = opened.map(toTriagedRepo)
  const obstacles = context.dryRun ? [] : obstaclesIn(repos, builds.done)
  const report = toRunReport({
    commented,
    feeds,
    repos,
    builds: builds.done,
    queue: queueOf(backlogs, settings.minWeight),
    obstacles,
    newTrouble: noteTrouble(feeds, obstacles, state),
    dryRun: context.dryRun,
  })
  return withUpkeep(report)
}

/** A repo that is ready for triage, or why it is not. `rose` says that a known report's count went up. */
type OpenedRepo = { repo: string } & ({ triage: Triage; fresh: Set<string>; rose: boolean } | { error: unknown })

/** Joins one repo's reports with what the cache and GitHub know of them. It uses no model. */
async function openRepo(
  repo: string,
  feeds: Feed[],
  { state, attempts }: { state: State; attempts: Attempts },
  context: Context,
): Promise<OpenedRepo> {
  const history = await historyOf(repo, context)
  await requireShowable(context, history.repo)
  await context.pipeline.mendLabels(history, MODE, LABEL)
  const reports = feeds.flatMap((feed) => feed.reports)
  const records = state.clusters.filter((record) => record.repo === repo)
  settleKeys(reports, records, history)
  const privateSources = feeds.filter(({ confidential }) => confidential).map(({ source }) => source.name)
  const mustHide = privateSources.length > 0 && (!history.repo.isPrivate || (await runIsPublic(context)))
  const backlog = new Backlog(history, reports, state, attempts, repo, mustHide ? privateSources : [])
  const rose = await reconcile(backlog, feeds, context)
  const fresh = new Set([...backlog.untriaged].map(({ key }) => key))
  const allSourcesRead = !feeds.some(({ error }) => error)
  return { repo, triage: new Triage(backlog, allSourcesRead, context), fresh, rose }
}

function toTriagedRepo(opened: OpenedRepo): TriagedRepo {
  const { repo } = opened
  if ('error' in opened) {
    return { repo, backlog: undefined, fresh: new Set(), progressed: false, newlyUnsafe: 0, errors: [opened.error] }
  }
  const { backlog, settled, flagged, errors } = opened.triage
  const progressed = settled > 0 || (opened.rose && errors.length === 0)
  return { repo, backlog, fresh: opened.fresh, progressed, newlyUnsafe: flagged.size, errors }
}

function historyOf(repo: string, { pipeline }: Context): Promise<History> {
  return pipeline.history(repo, MODE, LABEL)
}

function skipped(code: string, reason: string): RunReport {
  return skippedReport(MODE, code, EMPTY_RESULT, reason)
}
