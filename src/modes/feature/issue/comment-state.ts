import { z } from 'zod'
import { inert } from '../../../core/text/inert.js'
import { WORKFLOW_BOT } from '../../../github/client/actors.js'
import type { Comment, Discussion } from '../../../github/issues/comments.js'
import { claimsToBeKept, keptComment } from '../../../github/issues/comments.js'
import type { Attempt } from '../../../record/attempts.js'
import { attemptSchema } from '../../../record/attempts.js'
import { marker, readMarker } from '../../../record/markers.js'
import { readIssueCommentOfVersion1 } from '../../../record/version-1.js'
import { MODE } from '../names.js'

// An issue event cannot save the cache, so our one comment on an issue also keeps its attempts and our question.

/** What our comment on an issue says so far. */
export interface CommentState {
  /** The comment that this token can edit. */
  comment: Comment | undefined
  /** Its `work` is only the fingerprint of the issue's text, as the comment's place says the rest. */
  attempt: Attempt | undefined
  question: string | undefined
}

export function isOurs(comment: Comment): boolean {
  return claimsToBeKept(comment, MODE)
}

export function commentStateOf(discussion: Discussion): CommentState {
  const comment = keptComment(discussion, MODE)
  // The workflow for labels and the one on a schedule may use different tokens.
  const { body = '' } = comment ?? keptComment({ ...discussion, viewer: WORKFLOW_BOT }, MODE) ?? {}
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
