import { sameName } from '../core/repo.js'
import { isApp, WORKFLOW_BOT } from '../github/client/actors.js'
import { hasWriteAccess, readRepo } from '../github/repos/repos.js'
import type { Context } from './mode.js'

/** Only someone with write access, or the clock, can cause these. Any other event is open to anyone. */
const WRITERS_EVENTS = [
  'schedule',
  'workflow_dispatch',
  'repository_dispatch',
  'push',
  'merge_group',
  'release',
  'create',
  'delete',
  'deployment',
]

/**
 * Why this run may not spend on the model or write to GitHub, or undefined if it may.
 * `pullAuthor` is who opened the pull request in question, with `[bot]` after an App's name.
 */
export async function triggerRefusal(context: Context, pullAuthor?: string): Promise<string | undefined> {
  const { runner, github, allowedBots } = context
  const { sender, workflow_run: run } = runner.event
  if (WRITERS_EVENTS.includes(run?.event ?? runner.event.name)) return undefined
  const actor = run?.triggering_actor ?? run?.actor ?? sender ?? runner.actor
  const isWriter = (login: string): Promise<boolean> => hasWriteAccess(github, runner.repo, login)
  if (!isAllowedBot(allowedBots, actor)) {
    if (await isWriter(actor)) return undefined
    return `${actor} triggered this run, but has no write access and is not in allowed-bots.`
  }
  // Review bots answer anyone's pull request, so on their own they would let anyone spend.
  if (pullAuthor === undefined || isAllowedBot(allowedBots, pullAuthor) || (await isWriter(pullAuthor)))
    return undefined
  if (await isOurBot(context, pullAuthor)) return undefined
  return `${actor} triggered this run on a pull request by ${pullAuthor}, who has no write access.`
}

/** GitHub gives no role for an App, but the workflow's own and this token's act only for people with write access. */
async function isOurBot({ github, runner }: Context, login: string): Promise<boolean> {
  if (!isApp(login)) return false
  return login === WORKFLOW_BOT || sameName(login, (await readRepo(github, runner.repo)).viewer)
}

/** `name[bot]` is an App and a plain name a machine user, so neither can pass for the other. */
export function isAllowedBot(allowedBots: string[], login: string): boolean {
  return allowedBots.some((bot) => sameName(bot, login))
}
