import { meaningOf } from '../../../change/outcome.js'
import { DAY_MS } from '../../../core/time.js'
import { buildAll, jobsFor } from '../build/queue.js'
import type { Candidate, FeatureContext, RepoRun, SurveyedRepo } from '../work.js'
import { askedFor, strandedWork } from './candidates.js'
import type { Picker } from './picker.js'
import { failedRun, isSurveyed, withFullHistory } from './survey.js'

/** Tries the repos from the best down, until one has work. The run that did it comes first. */
export async function pickAndBuild(
  reads: (SurveyedRepo | RepoRun)[],
  picker: Picker,
  context: FeatureContext,
): Promise<RepoRun[]> {
  const rated = await Promise.all(reads.map((read) => (isSurveyed(read) ? rate(read, picker, context) : read)))
  const runs = rated.filter((entry) => 'handled' in entry)
  for (const { surveyed } of rated.filter((entry) => 'score' in entry).sort((a, b) => b.score - a.score)) {
    const run = await buildIn(surveyed, picker, context).catch((error) => failedRun(surveyed.history.repo.name, error))
    const hadWork = run.handled.some(
      ({ outcome }) => outcome.spent || meaningOf(outcome).delivers || meaningOf(outcome).stops === 'run',
    )
    if (hadWork) return [run, ...runs]
    runs.push(run)
    await context.checkouts.release(run.repo).catch(() => {})
  }
  return runs
}

async function rate(
  surveyed: SurveyedRepo,
  picker: Picker,
  context: FeatureContext,
): Promise<{ surveyed: SurveyedRepo; score: number } | RepoRun> {
  const { name, isArchived, defaultBranch } = surveyed.history.repo
  // A repo that was named needs no choosing, and work that is nearly done goes first.
  if (context.target.repo || strandedWork(surveyed, context).length > 0) return { surveyed, score: Number.MAX_VALUE }
  if (isArchived || !defaultBranch) return passedOver(surveyed, isArchived ? 'It is archived.' : 'It has no commits.')
  try {
    const score = await picker.rate(surveyed, context)
    return typeof score === 'string' ? passedOver(surveyed, score) : { surveyed, score }
  } catch (error) {
    return failedRun(name, error)
  }
}

async function buildIn(
  withRecentHistory: SurveyedRepo,
  { rest, candidates }: Picker,
  context: FeatureContext,
): Promise<RepoRun> {
  const run = async (surveyed: SurveyedRepo, list: Candidate[]): Promise<RepoRun> => ({
    ...passedOver(surveyed, 'No open issue can be taken on.'),
    handled: [...(await buildAll(jobsFor(surveyed, list), context)).done.values()],
  })
  const asked = await askedFor(withRecentHistory, context)
  if (asked.length > 0) return run(withRecentHistory, asked)
  const surveyed = await withFullHistory(withRecentHistory, context)
  const left = strandedWork(surveyed, context)
  const isResting = surveyed.history.pulls.some(
    ({ createdAt, stamp }) =>
      (!rest.kind || stamp.kind === rest.kind) && Date.now() - Date.parse(createdAt) < rest.days * DAY_MS,
  )
  if (isResting && !context.target.repo)
    return left.length > 0 ? run(surveyed, left) : passedOver(surveyed, rest.reason)
  return run(surveyed, [...left, ...(await candidates(surveyed, context))])
}

function passedOver({ history }: SurveyedRepo, idle: string): RepoRun {
  return { repo: history.repo.name, handled: [], idle }
}
