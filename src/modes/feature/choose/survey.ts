import { haltOnError } from '../../../change/outcome.js'
import type { Repo } from '../../../core/repo.js'
import { strandedBranches } from '../../../github/git/branches.js'
import { type Survey, surveyRepos } from '../../../github/repos/overview.js'
import { findFork } from '../../../github/repos/repos.js'
import { isFollowUp } from '../../../record/stamp.js'
import type { Context } from '../../mode.js'
import { requireShowable } from '../../privacy.js'
import type { ListedRepo } from '../../repo-list.js'
import { BRANCH_FOLDERS, LABEL, MODE } from '../names.js'
import type { RepoRun, SurveyedRepo } from '../work.js'

const FOLDERS = Object.values(BRANCH_FOLDERS)

/** Reads all repos side by side. One that cannot be read, or may not be shown, comes back as its finished run. */
export function surveyListed(
  listed: ListedRepo[],
  issueLabel: string | undefined,
  context: Context,
): Promise<(SurveyedRepo | RepoRun)[]> {
  const repos = listed.map(({ repo }) => repo)
  const surveys = surveyRepos(context.github, repos, { mode: MODE, pullLabel: LABEL, folders: FOLDERS, issueLabel })
  return Promise.all(
    listed.map(async ({ repo, description }, index) => {
      try {
        return await toSurveyed(await (surveys[index] as Promise<Survey>), description, context)
      } catch (error) {
        return failedRun(repo, error)
      }
    }),
  )
}

export function isSurveyed(read: SurveyedRepo | RepoRun): read is SurveyedRepo {
  return 'history' in read
}

export function failedRun(repo: Repo, error: unknown): RepoRun {
  return { repo, handled: [{ name: '', outcome: haltOnError(error) }], idle: '' }
}

/**
 * Reads all of our pull requests. The survey has only the newest, which is enough to rule work out but not to choose
 * it.
 */
export async function withFullHistory(surveyed: SurveyedRepo, { pipeline }: Context): Promise<SurveyedRepo> {
  return { ...surveyed, history: await pipeline.history(surveyed.history.repo.name, MODE, LABEL) }
}

async function toSurveyed(survey: Survey, note: string | undefined, context: Context): Promise<SurveyedRepo> {
  const { github } = context
  const { repo } = survey.history
  await requireShowable(context, repo)
  await context.pipeline.mendLabels(survey.history, MODE, LABEL)
  const fork = repo.userCanPush === false ? await findFork(github, repo.name) : undefined
  const inFork = fork ? await Promise.all(FOLDERS.map((folder) => strandedBranches(github, fork, folder))) : []
  const branches = repo.userCanPush === false ? inFork.flat() : survey.stranded
  return { ...survey, note, stranded: branches.filter(({ stamp }) => stamp.mode === MODE && !isFollowUp(stamp)) }
}
