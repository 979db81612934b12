import { readDiscussion } from '../../../github/issues/comments.js'
import type { Context } from '../../mode.js'
import type { Settings } from '../inputs.js'
import type { FeatureContext, RepoRun } from '../work.js'
import { answersIn, react } from './answers.js'
import { commandFor } from './command.js'
import { type SteeringEvent, steeringEventOf } from './event.js'
import { steerPull } from './pull.js'

/**
 * Takes up the comment or review that started the run. For a pull request it does the work, and returns the finished
 * run. For an issue it returns the command, and the issue is built like any other. A string says why it does nothing.
 */
export async function steer(
  { issueLabel }: Settings,
  isWriterOf: FeatureContext['isWriter'],
  context: Context,
): Promise<RepoRun | SteeringEvent | string> {
  const event = steeringEventOf(context.runner, issueLabel)
  if (!event)
    return `This event is not a new comment that starts with ${commandFor(issueLabel)}, nor a request for changes.`
  const isWriter = (login: string): Promise<boolean> => isWriterOf(event.repo, login)
  // `allowed-bots` does not count here, as a bot can be made to repeat a stranger's words.
  if (!(await isWriter(event.author))) return `${event.author} has no write access, so their request was ignored.`
  if (!event.isPull) return event
  const handled = await steerPull(event, { ...context, issueLabel, isWriter })
  return typeof handled === 'string' ? handled : { repo: event.repo, handled: [handled], idle: '' }
}

/** Reacts to a command on an issue, to show that work has begun. False if an earlier run has answered it. */
export async function acceptCommand(command: SteeringEvent, context: Context): Promise<boolean> {
  const { comments, viewer } = await readDiscussion(context.github, command)
  if (answersIn(comments, viewer).some(({ to }) => to.includes(command.id))) return false
  await react(command, context)
  return true
}
