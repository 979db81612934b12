import { type Repo, sameName } from '../../../core/repo.js'
import type { ListedRepo } from '../../repo-list.js'
import type { Job } from '../build/queue.js'
import { buildAll, jobsFor, screen } from '../build/queue.js'
import type { Idea } from '../inputs.js'
import { listedIssue } from '../issue/candidate.js'
import type { FeatureContext, RepoRun, SurveyedRepo } from '../work.js'
import { askedFor, inWords, strandedWork } from './candidates.js'
import { failedRun, isSurveyed } from './survey.js'

type Turn = RepoRun & { rest: Job[] }

/** One pull request for each repo. All are screened side by side, and those with work are built one at a time. */
export async function sweep(
  reads: (SurveyedRepo | RepoRun)[],
  ideasFor: Idea[][],
  context: FeatureContext,
): Promise<RepoRun[]> {
  const turns = await Promise.all(
    reads.map((read, index) =>
      isSurveyed(read) ? screenRepo(read, ideasFor[index] ?? [], context) : { ...read, rest: [] },
    ),
  )
  const memory = await context.memory
  const queue: Turn[] = memory.inTurn(turns)
  const { done, unreached } = await buildAll(
    queue.flatMap(({ rest }) => rest),
    context,
  )
  for (const turn of turns) {
    const built = turn.rest.flatMap((job) => done.get(job) ?? [])
    turn.handled.push(...built)
    turn.unreached = built.length === 0 && turn.rest.some((job) => unreached.includes(job))
  }
  memory.noteWaiting(queue.filter((turn) => turn.unreached).map(({ repo }) => repo))
  return turns
}

async function screenRepo(surveyed: SurveyedRepo, ideas: Idea[], context: FeatureContext): Promise<Turn> {
  const { target, settings } = context
  const repo = surveyed.history.repo.name
  const candidates = [
    ...(await askedFor(surveyed, context)),
    ...strandedWork(surveyed, context),
    ...(target.fixIssues ? [] : ideas.map(({ text }) => inWords('idea', text, context))),
    ...surveyed.labelled.map((issue) => listedIssue(surveyed, issue, 'labelled', context)),
  ]
  const idle = `No ${target.fixIssues ? '' : 'idea and no '}open issue with the label ${settings.issueLabel}.`
  try {
    const { passed, rest } = await screen(jobsFor(surveyed, candidates), context)
    return { repo, handled: passed, rest, idle }
  } catch (error) {
    return { ...failedRun(repo, error), rest: [] }
  }
}

/** Each repo's ideas. One that names no repo is for the workflow's own, or for the first if that is not watched. */
export function ideasByRepo(listed: ListedRepo[], { settings: { ideas }, runner, log }: FeatureContext): Idea[][] {
  const find = (name: Repo): Repo | undefined => listed.find(({ repo }) => sameName(repo, name))?.repo
  const home = find(runner.repo) ?? listed[0]?.repo
  const strays = new Set(ideas.flatMap(({ repo }) => (repo && !find(repo) ? [repo] : [])))
  for (const repo of strays) log.warning(`The ideas for ${repo} are left out, because repos does not list it.`)
  return listed.map(({ repo }) => ideas.filter((idea) => sameName(idea.repo ?? home, repo)))
}
