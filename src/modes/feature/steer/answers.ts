import { z } from 'zod'
import { isHalted, meaningOf, type Outcome } from '../../../change/outcome.js'
import { messageOf } from '../../../core/errors.js'
import { sameName } from '../../../core/repo.js'
import { WORKFLOW_BOT } from '../../../github/client/actors.js'
import type { Comment } from '../../../github/issues/comments.js'
import { acknowledge } from '../../../github/issues/reactions.js'
import { marker, readMarker } from '../../../record/markers.js'
import type { Context } from '../../mode.js'
import type { SteeringEvent } from './event.js'

export const ANSWERED = 'This request has been answered already.'

/** A stored format, at the end of an answer. Later versions must go on reading what this one writes. */
const answerSchema = z.object({
  /** The ids of the requests that it answers. */
  to: z.array(z.string()),
  /** It is a question, so those requests are taken up again with the next one. */
  question: z.boolean().optional(),
})

export type Answer = z.infer<typeof answerSchema> & { comment: Comment }

/** Each request gets a comment of its own, kept under this name. */
export function answerName({ id }: SteeringEvent): string {
  return `answer-${id}`
}

export function claimsToBeAnswer({ body }: Comment): boolean {
  return body.startsWith('<!-- aeon-comment:"answer-')
}

/** By this token, or by the workflow token that another of the repo's workflows may use. */
export function isByUs({ author }: Comment, viewer: string): boolean {
  return sameName(author, viewer) || author === WORKFLOW_BOT
}

/** Our answers among some comments, oldest first. */
export function answersIn(comments: Comment[], viewer: string): Answer[] {
  return comments
    .filter((comment) => isByUs(comment, viewer) && claimsToBeAnswer(comment))
    .sort((a, b) => a.createdAt.localeCompare(b.createdAt))
    .flatMap((comment) => {
      const answer = readMarker(comment.body, 'answer', answerSchema)
      return answer ? [{ ...answer, comment }] : []
    })
}

/**
 * The marker that records requests as answered. It is empty after a passing fault such as an outage, so that running
 * the job again tries them again.
 */
export function answerMarker(to: string[], outcome: Outcome): string {
  const { is, uses } = meaningOf(outcome)
  if (isHalted(outcome) && is === 'problem' && !uses) return ''
  return marker('answer', { to, question: is === 'question' || undefined })
}

/** Adds a reaction, to show that the request was seen. If that fails, the work goes on. */
export async function react({ nodeId }: SteeringEvent, { github, dryRun, log }: Context): Promise<void> {
  if (dryRun) return
  await acknowledge(github, nodeId).catch((error) => log.warning(`No reaction was added. ${messageOf(error)}`))
}
