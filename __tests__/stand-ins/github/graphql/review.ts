import { atLeast } from '../state/token.js'
import { nodeId, paged, plain } from './fields.js'
import { commentFields } from './issue.js'

export const reviewTypes = {
  PullRequestReview: {
    ...commentFields,
    ...plain('state'),
    submittedAt: (review) => (review.state === 'PENDING' ? null : review.createdAt),
    authorCanPushToRepository: ({ repo, author }) => atLeast(repo.roleOf(author), 'write'),
  },
  PullRequestReviewThread: {
    ...nodeId,
    ...plain('isResolved isOutdated path'),
    // An outdated thread has no place in the current diff.
    line: (thread) => (thread.isOutdated ? null : thread.line),
    originalLine: (thread) => thread.line,
    startLine: (thread) => (thread.isOutdated ? null : (thread.startLine ?? null)),
    diffSide: ({ side = 'RIGHT' }) => side,
    startDiffSide: ({ side = 'RIGHT', startLine }) => (startLine ? side : null),
    comments: paged('', (thread) => thread.comments),
  },
  PullRequestReviewComment: {
    ...commentFields,
    pullRequestReview: ({ review }) => review,
    state: ({ review }) => (review.state === 'PENDING' ? 'PENDING' : 'SUBMITTED'),
  },
}
