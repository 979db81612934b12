import type { Failure } from '../../core/errors.js'
import { sameName } from '../../core/repo.js'
import type { RunReport } from '../../core/run-report.js'
import { writerCheck } from '../../github/repos/repos.js'
import type { Context, Mode } from '../mode.js'
import { type Obstacle, obstaclesAmong } from '../obstacles.js'
import { expandRepos, type ListedRepo, type RepoList } from '../repo-list.js'
import { triggerRefusal } from '../trigger.js'
import { keepFresh } from '../upkeep.js'
import { repair } from './build/repair.js'
import { check, isCheck } from './check/check.js'
import { dormant } from './choose/dormant.js'
import { external } from './choose/external.js'
import { pickAndBuild } from './choose/pick.js'
import { isSurveyed, surveyListed } from './choose/survey.js'
import { ideasByRepo, sweep } from './choose/watched.js'
import { featureInputs, type Settings } from './inputs.js'
import { tellIssue } from './issue/comment.js'
import { type IssueEvent, issueEventOf } from './issue/event.js'
import { MODE } from './names.js'
import { EMPTY_RESULT, mainWork, skipped, toRunReport } from './report/result.js'
import { emptyState, Memory, stateSchema } from './state.js'
import { ANSWERED } from './steer/answers.js'
import { isSteeringEventName } from './steer/event.js'
import { acceptCommand, steer } from './steer/steer.js'
import type { BuildTarget } from './target.js'
import type { FeatureContext, RepoRun } from './work.js'

export const feature: Mode<Settings> = {
  inputs: featureInputs,
  needsModel: (raw) => !isCheck(raw.target),
  permissions: ({ target: { strategy } }) =>
    strategy === 'check'
      ? { contents: 'read' }
      : { contents: 'write', 'pull-requests': 'write', ...(strategy !== 'repair' && { issues: 'write' }) },
  emptyResult: EMPTY_RESULT,
  run,
}

async function run(settings: Settings, context: Context): Promise<RunReport> {
  const { runner } = context
  const { strategy } = settings.target
  const report = (runs: RepoRun[], errors: Failure[], obstacles: Failure[]): RunReport =>
    toRunReport({ strategy, runs, errors, obstacles: context.dryRun ? [] : obstacles, serverUrl: runner.serverUrl })
  if (settings.target.strategy === 'check') return check(settings.target.repo, settings.repos, context)
  if (settings.target.strategy === 'repair') {
    const runs = [await repair(settings.target, settings.review, context)]
    return report(runs, [], obstaclesIn(runs))
  }

  const isWriter = writerCheck(context.github)
  const steering =
    settings.defaulted && isSteeringEventName(runner) ? await steer(settings, isWriter, context) : undefined
  if (typeof steering === 'string') return skipped(strategy, 'SKIP', steering)
  if (steering && 'handled' in steering) return report([steering], [], obstaclesIn([steering]))

  const event = issueEventOf(runner)
  const forEventIssue = event && settings.defaulted
  if (forEventIssue && !steering && (event.isPull || !sameName(event.label, settings.issueLabel))) {
    return skipped(strategy, 'SKIP', `This event did not give an issue the label ${settings.issueLabel}.`)
  }
  const refusal = !steering && (await triggerRefusal(context, event?.author))
  if (refusal) return skipped(strategy, 'SKIP', refusal)

  const target = { ...settings.target, ...(forEventIssue && { repo: event.repo, issue: event.number }) }
  const list = await reposFor(target, settings, context)
  if (list.repos.length + list.errors.length === 0)
    return skipped(strategy, 'NO_CONFIG', 'Nothing to work on: repos lists no repo.')

  const sweeping = strategy === 'watched' && !target.repo
  const repos = sweeping && target.instruction ? list.repos.slice(0, 1) : list.repos
  const memory = openMemory(target, settings, context)
  // It is awaited later, and a failure is reported there. Until then it must not count as an unhandled rejection.
  memory.catch(() => {})
  const reads = await surveyListed(repos, sweeping ? settings.issueLabel : undefined, context)
  // This follows the survey, so that a command which is delivered again still mends its pull request's labels.
  if (steering && !(await acceptCommand(steering, context))) return skipped(strategy, 'SKIP', ANSWERED)
  const own: FeatureContext = { ...context, settings, target, memory, isWriter, command: steering }
  const histories = reads.filter(isSurveyed).map(({ history }) => history)
  const withUpkeep = await keepFresh(histories, async () => (await memory).attempts, context)
  const runs = sweeping
    ? await sweep(reads, ideasByRepo(list.repos, own), own)
    : await pickAndBuild(reads, strategy === 'dormant' ? dormant : external, own)
  const commentFailures = event ? await tellEventIssue(event, runs, own) : []
  const owners = settings.repos.filter(({ repo }) => repo.endsWith('/*'))
  const tried = [...owners, ...runs.filter(({ unreached }) => !unreached)].map(({ repo }) => repo)
  const obstacles = [...obstaclesIn(runs), ...list.errors.map((error) => ({ ...error, cause: 'unlisted' }))]
  const fresh = await memory.then(
    (known) => known.noteObstacles(tried, obstacles),
    () => obstacles,
  )
  return withUpkeep(report(runs, [...list.errors, ...commentFailures], fresh))
}

function obstaclesIn(runs: RepoRun[]): Obstacle[] {
  return runs.flatMap(({ repo, handled }) => handled.flatMap(({ outcome }) => obstaclesAmong(repo, [outcome])))
}

async function reposFor({ repo }: BuildTarget, { repos }: Settings, context: Context): Promise<RepoList> {
  if (!repo) return expandRepos(repos, context)
  const listed: ListedRepo | undefined = repos.find((entry) => sameName(entry.repo, repo))
  return { repos: [listed ?? { repo, description: undefined }], errors: [] }
}

/** Work that a person has just asked for is tried whatever came before, so it needs no state. */
async function openMemory(
  target: BuildTarget,
  { repos }: Settings,
  { state, runner, options }: Context,
): Promise<Memory> {
  const asked = target.repo && (target.issue || (target.instruction && !target.fixIssues))
  if (asked && runner.event.name !== 'schedule') return new Memory(emptyState(), options)
  const scope = [target.strategy, ...(target.repo ? [target.repo] : repos.map(({ repo }) => repo))]
  return new Memory(await state.open(MODE, scope, stateSchema, emptyState()), options)
}

/** Comments on the issue that triggered the run. If the run swept all repos, it does so only if that issue was built. */
async function tellEventIssue(event: IssueEvent, runs: RepoRun[], context: FeatureContext): Promise<Failure[]> {
  const own = runs.find(({ repo }) => sameName(repo, event.repo))?.handled.find(({ issue }) => issue === event.number)
  const news = context.target.repo && runs[0] ? mainWork(runs[0]) : own?.brief && own
  if (!news) return []
  // If `target` named other work, that work's attempts must not be stored in this issue's comment.
  const told = news === own ? own : { ...news, brief: undefined, attempt: undefined }
  const commentFailure = await tellIssue(event, told, context)
  return commentFailure ? [commentFailure] : []
}
