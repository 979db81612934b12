import { remember } from '../core/collections.js'
import { Problem } from '../core/errors.js'
import { type Repo, sameName } from '../core/repo.js'
import { absentIfNotFound } from '../github/client/errors.js'
import { readRepo } from '../github/repos/repos.js'
import type { Context } from './mode.js'

const answers = new Map<Context, Promise<boolean>>()

/** Whether anyone may read this run's log and summary. */
export function runIsPublic(context: Context): Promise<boolean> {
  const ask = async (): Promise<boolean> => {
    const { runner, github } = context
    const told = runner.event.repository?.private
    // A token for other repos may not see this one, which can then only be private.
    return !(told ?? (await readRepo(github, runner.repo).catch(absentIfNotFound))?.isPrivate ?? true)
  }
  return remember(answers, context, ask)
}

/** Call this before anything from a target repo is shown, cloned or sent to the model. */
export async function requireShowable(context: Context, target: { name: Repo; isPrivate: boolean }): Promise<void> {
  if (!target.isPrivate || sameName(target.name, context.runner.repo) || !(await runIsPublic(context))) return
  throw new Problem(
    `${target.name} is private and ${context.runner.repo} is public, so its contents would show in a public log. Run this workflow from a private repo.`,
  )
}
