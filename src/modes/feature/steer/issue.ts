import type { Secrets } from '../../../core/secrets/secrets.js'
import { blocks } from '../../../core/text/markdown.js'
import { headAndTail } from '../../../core/text/text.js'
import type { Comment } from '../../../github/issues/comments.js'
import { splitQuotes } from './command.js'
import { askId, type SteeringEvent } from './event.js'

/** Only this many comments can join the task, as each needs a request to check its author's access. */
const LATEST_COMMENTS = 30
const EVIDENCE_CHARS = 12_000

/**
 * A writer's command approves the issue. The task gets the writers' comments and then the command's words. Other
 * people's comments are only evidence.
 */
export async function partsForCommand(
  command: SteeringEvent,
  all: Comment[],
  isWriter: (login: string) => Promise<boolean>,
  secrets: Secrets,
): Promise<{ byWriters: Comment[]; instruction: string; evidence: string }> {
  const comments = all.filter(({ id }) => askId('comment', id) !== command.id)
  const latest = comments.slice(-LATEST_COMMENTS)
  const writes = await Promise.all(latest.map(({ author }) => isWriter(author)))
  const byWriters = latest.filter((_, index) => writes[index])
  const others = comments.filter((comment) => !byWriters.includes(comment))
  const { own, quoted } = splitQuotes(command.words ?? '')
  const evidence = blocks([
    ...others.map(({ author, body }) => `Comment by ${author}:\n${secrets.clean(body)}`),
    quoted && `What the maintainer quoted:\n${secrets.clean(quoted)}`,
  ])
  return {
    byWriters,
    instruction:
      own &&
      `${command.author}, a maintainer, adds this. Where it differs from the issue, follow it:\n${secrets.cleanApproved(own)}`,
    evidence: headAndTail(evidence, EVIDENCE_CHARS),
  }
}
