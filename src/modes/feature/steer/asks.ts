import { isApp } from '../../../github/client/actors.js'
import type { Comment } from '../../../github/issues/comments.js'
import type { PullCommit } from '../../../github/pulls/commits.js'
import type { Review } from '../../../github/pulls/read.js'
import type { Thread } from '../../../github/pulls/review-threads.js'
import { FOLLOW_UPS } from '../../../record/stamp.js'
import type { Answer } from './answers.js'
import { afterCommand } from './command.js'
import { type AskKind, askId } from './event.js'

/** All that has been said and pushed on a pull request. Lists are oldest first. */
export interface PullStory {
  comments: Comment[]
  reviews: Review[]
  threads: Thread[]
  commits: PullCommit[]
  answers: Answer[]
  /** Whether the action opened it. */
  isOurs: boolean
}

/** One request for a change: a command, a review that asks for changes, or a line comment of such a review. */
export interface Ask {
  id: string
  comment: Comment
  /** Its text, less the command. */
  words: string
  /** For a comment on a line. */
  thread?: Thread
  /** The id of the review that it came with, if that is a request too. */
  partOf?: string
}

/** Everything that reads as a request, oldest first. Who wrote it is still to be checked. */
export function asksIn({ comments, reviews, threads, isOurs }: PullStory, issueLabel: string): Ask[] {
  const askFrom = (kind: AskKind, comment: Comment, needsNoCommand: boolean): Ask[] => {
    const words = afterCommand(comment.body, issueLabel) ?? (needsNoCommand ? comment.body : undefined)
    const counts = words !== undefined && !comment.minimized && !isApp(comment.author)
    return counts ? [{ id: askId(kind, comment.id), comment, words }] : []
  }
  const standing = reviews.filter((review) => !isWithdrawn(review, reviews))
  const inReviews = standing.flatMap((review) =>
    askFrom('review', review, isOurs && review.state === 'CHANGES_REQUESTED'),
  )
  const onLines = threads.flatMap((thread) =>
    thread.comments.flatMap((comment) => {
      const partOf = inReviews.find(({ id }) => id === askId('review', comment.reviewId ?? ''))?.id
      return askFrom('line', comment, partOf !== undefined && !thread.resolved).map((ask) => ({
        ...ask,
        thread,
        partOf,
      }))
    }),
  )
  return [...comments.flatMap((comment) => askFrom('comment', comment, false)), ...inReviews, ...onLines].sort((a, b) =>
    a.comment.createdAt.localeCompare(b.comment.createdAt),
  )
}

/**
 * The requests that this run handles: the one that started it, and any other that is unanswered. GitHub keeps only one
 * waiting run for a concurrency group, so a request's own run may have been dropped. A request that we last answered
 * with a question counts as unanswered.
 */
export function dueAsks(asks: Ask[], triggerId: string, { answers, commits }: PullStory): Ask[] {
  const last = answers.at(-1)
  const done = new Set([
    ...answers.flatMap(({ to }) => to).filter((id) => !(last?.question && last.to.includes(id))),
    ...commits.flatMap(askedIn),
  ])
  // Requests from before a person's latest commit are left alone: that person has either done them or chosen not to.
  const since = Date.parse(commits.findLast(({ byPerson }) => byPerson)?.committedAt ?? '') || 0
  const isWaiting = ({ comment, thread }: Ask): boolean => Date.parse(comment.createdAt) > since && !thread?.resolved
  return asks.filter((ask) => !done.has(ask.id) && ([ask.id, ask.partOf].includes(triggerId) || isWaiting(ask)))
}

/** The ids of the requests that a commit of ours was made for. */
export function askedIn({ stamp }: PullCommit): string[] {
  return stamp?.kind === FOLLOW_UPS.request || stamp?.kind === FOLLOW_UPS.merge ? stamp.keys : []
}

function isWithdrawn(review: Review, all: Review[]): boolean {
  const later = all.slice(all.indexOf(review) + 1)
  return (
    review.state === 'DISMISSED' || later.some(({ author, state }) => author === review.author && state === 'APPROVED')
  )
}
