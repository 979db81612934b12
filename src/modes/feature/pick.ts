import { isHalted } from '../../change/outcome.js'
import { DAY_MS } from '../../core/time.js'
import { endsRun, workThrough } from './attempts.js'
import { askedFor, strandedWork } from './candidates.js'
import { failedRun, isSite, withFullHistory } from './sites.js'
import type { Candidate, FeatureContext, RepoRun, Site } from './work.js'

/** How a branch that makes one pull request a run chooses its repo and its work. */
export interface Picker {
  /** A score, of which the highest wins, or why the repo is out. */
  rate(site: Site, context: FeatureContext): Promise<number | string>
  /** A repo is left alone for this long after a pull request of ours, or after one of this kind. */
  rest: { days: number; kind?: string; reason: string }
  candidates(site: Site, context: FeatureContext): Promise<Candidate[]>
}

/** Tries the repos from the best down, until one has work. The run that did it comes first. */
export async function pickAndBuild(
  reads: (Site | RepoRun)[],
  picker: Picker,
  context: FeatureContext,
): Promise<RepoRun[]> {
  const rated = await Promise.all(reads.map((read) => (isSite(read) ? rate(read, picker, context) : read)))
  const runs = rated.filter((entry) => 'attempts' in entry)
  for (const { site } of rated.filter((entry) => 'score' in entry).sort((a, b) => b.score - a.score)) {
    const run = await buildIn(site, picker, context).catch((error) => failedRun(site.history.repo.name, error))
    const hadWork = run.attempts.some(
      (made) => made.paid || endsRun(made) || !isHalted(made.outcome) || made.outcome.kind === 'pull-refused',
    )
    if (hadWork) return [run, ...runs]
    runs.push(run)
  }
  return runs
}

async function rate(
  site: Site,
  picker: Picker,
  context: FeatureContext,
): Promise<{ site: Site; score: number } | RepoRun> {
  const { name, isArchived, defaultBranch } = site.history.repo
  // A repo that was named needs no choosing, and work that is nearly done goes first.
  if (context.target.repo || strandedWork(site, context).length > 0) return { site, score: Number.MAX_VALUE }
  if (isArchived || !defaultBranch) return passedOver(site, isArchived ? 'It is archived.' : 'It has no commits.')
  try {
    const score = await picker.rate(site, context)
    return typeof score === 'string' ? passedOver(site, score) : { site, score }
  } catch (error) {
    return failedRun(name, error)
  }
}

async function buildIn(surveyed: Site, { rest, candidates }: Picker, context: FeatureContext): Promise<RepoRun> {
  const run = async (site: Site, list: Candidate[]): Promise<RepoRun> => ({
    ...passedOver(site, 'No open issue can be taken on.'),
    attempts: await workThrough(site, list, context),
  })
  const asked = await askedFor(surveyed, context)
  if (asked.length > 0) return run(surveyed, asked)
  const site = await withFullHistory(surveyed, context)
  const left = strandedWork(site, context)
  const isResting = site.history.pulls.some(
    ({ createdAt, stamp }) =>
      (!rest.kind || stamp.kind === rest.kind) && Date.now() - Date.parse(createdAt) < rest.days * DAY_MS,
  )
  if (isResting && !context.target.repo) return left.length > 0 ? run(site, left) : passedOver(site, rest.reason)
  return run(site, [...left, ...(await candidates(site, context))])
}

function passedOver({ history }: Site, idle: string): RepoRun {
  return { repo: history.repo.name, attempts: [], idle }
}
