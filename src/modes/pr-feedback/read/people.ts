import { z } from 'zod'
import { sameName } from '../../../core/repo.js'
import { isApp, WORKFLOW_BOT } from '../../../github/client/actors.js'
import type { Comment } from '../../../github/issues/comments.js'
import { marker, readMarker } from '../../../record/markers.js'
import { isAllowedBot } from '../../trigger.js'

/** Review services that write from an ordinary account. */
const MACHINE_USERS = ['naboo-ai-reviews', 'cursor']

/** A stored format: later versions must go on reading what this one writes. */
const replySchema = z.object({
  v: z.literal(1),
  /** The comment that it answers. */
  to: z.string(),
  /** `held` leaves the thread open. The others are followed by a resolve. */
  kind: z.enum(['fixed', 'answered', 'held']),
  /** A hash of the lines, if the reply refutes a claim about them. */
  refutes: z.string().optional(),
})

export type ReplyMark = z.infer<typeof replySchema>

export function replyMarker(mark: Omit<ReplyMark, 'v'>): string {
  return marker('reply', { v: 1, ...mark })
}

/** Who is who on one pull request. */
export class People {
  constructor(
    private readonly pullAuthor: string,
    private readonly viewer: string,
    private readonly allowedBots: string[],
  ) {}

  isAuthor(login: string): boolean {
    return sameName(login, this.pullAuthor)
  }

  isBot(login: string): boolean {
    return isApp(login) || this.mayAnswer(login) || isAllowedBot(MACHINE_USERS, login)
  }

  mayAnswer(login: string): boolean {
    return isAllowedBot(this.allowedBots, login)
  }

  /** This token, or the workflow token that was in use before it. */
  isUs(login: string): boolean {
    return sameName(login, this.viewer) || login === WORKFLOW_BOT
  }

  /** The marker of a reply that this action posted, maybe as another App. One in a review bot's comment is only a quotation. */
  markOf({ author, body }: Comment): ReplyMark | undefined {
    const mayBeUs = this.isUs(author) || (isApp(author) && !this.mayAnswer(author))
    return mayBeUs ? readMarker(body, 'reply', replySchema) : undefined
  }
}
