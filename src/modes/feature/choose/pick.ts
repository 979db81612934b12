import { isHalted } from '../../../change/outcome.js'
import { DAY_MS } from '../../../core/time.js'
import { endsRun, workThrough } from '../build/queue.js'
import type { Candidate, FeatureContext, RepoRun, SurveyedRepo } from '../work.js'
import { askedFor, strandedWork } from './candidates.js'
import { failedRun, isSurveyed, withFullHistory } from './survey.js'

/** How a branch that makes one pull request a run chooses its repo and its work. */
export interface Picker {
  /** A score, of which the highest wins, or why the repo is out. */
  rate(surveyed: SurveyedRepo, context: FeatureContext): Promise<number | string>
  /** A repo is left alone for this long after a pull request of ours, or after one of this kind. */
  rest: { days: number; kind?: string; reason: string }
  candidates(surveyed: SurveyedRepo, context: FeatureContext): Promise<Candidate[]>
}

/** Tries the repos from the best down, until one has work. The run that did it comes first. */
export async function pickAndBuild(
  reads: (SurveyedRepo | RepoRun)[],
  picker: Picker,
  context: FeatureContext,
): Promise<RepoRun[]> {
  const rated = await Promise.all(reads.map((read) => (isSurveyed(read) ? rate(read, picker, context) : read)))
  const runs = rated.filter((entry) => 'attempts' in entry)
  for (const { surveyed } of rated.filter((entry) => 'score' in entry).sort((a, b) => b.score - a.score)) {
    const run = await buildIn(surveyed, picker, context).catch((error) => failedRun(surveyed.history.repo.name, error))
    const hadWork = run.attempts.some(
      (made) => made.paid || endsRun(made) || !isHalted(made.outcome) || made.outcome.kind === 'pull-refused',
    )
    if (hadWork) return [run, ...runs]
    runs.push(run)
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
    attempts: await workThrough(surveyed, list, context),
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
  return { repo: history.repo.name, attempts: [], idle }
}
