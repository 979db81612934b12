import { z } from 'zod'
import { inert } from '../../../core/text/inert.js'
import type { Comment, Discussion } from '../../../github/issues/comments.js'
import { claimsToBeKept, keptComment } from '../../../github/issues/comments.js'
import type { Attempt } from '../../../record/attempts.js'
import { attemptSchema } from '../../../record/attempts.js'
import { marker, readMarker } from '../../../record/markers.js'
import { readIssueCommentOfVersion1 } from '../../../record/version-1.js'
import { MODE } from '../names.js'
import { claimsToBeAnswer, isByUs } from '../steer/answers.js'

// An issue event cannot save the cache, so our one comment on an issue also keeps its attempts and our question.

/** What our comment on an issue says so far. */
export interface CommentState {
  /** The comment that this token can edit. */
  comment: Comment | undefined
  /** Its `work` holds only the hash of the issue's text. The repo and the issue are those that the comment is on. */
  attempt: Attempt | undefined
  question: string | undefined
}

export function isOurs(comment: Comment): boolean {
  return claimsToBeKept(comment, MODE) || claimsToBeAnswer(comment)
}

export function commentStateOf(discussion: Discussion): CommentState {
  const comment = keptComment(discussion, MODE)
  // An answer to a command carries the same state, and whichever was written last counts.
  const writtenAt = ({ editedAt, createdAt }: Comment): string => editedAt ?? createdAt
  const ours = discussion.comments.filter((one) => isByUs(one, discussion.viewer) && isOurs(one))
  const { body = '' } = ours.sort((a, b) => writtenAt(a).localeCompare(writtenAt(b))).at(-1) ?? {}
  return {
    comment,
    attempt: readMarker(body, 'attempt', attemptSchema),
    question: readMarker(body, 'question', z.string()),
    ...readIssueCommentOfVersion1(body),
  }
}

export function stateMarkers({ attempt, question }: Omit<CommentState, 'comment'>): string {
  const markers = [question && marker('question', inert(question)), attempt && marker('attempt', attempt)]
  return markers.filter(Boolean).join('\n')
}
