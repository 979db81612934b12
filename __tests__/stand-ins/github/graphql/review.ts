import { atLeast } from '../state/token.js'
import { nodeId, paged, plain } from './fields.js'
import { commitAt } from './git.js'
import { commentFields } from './issue.js'
import { mayResolve } from './root.js'

/** An outdated thread has no place in the current diff. */
const PLACE = {
  path: (thread) => thread.path,
  line: (thread) => (thread.isOutdated ? null : thread.line),
  startLine: (thread) => (thread.isOutdated ? null : (thread.startLine ?? null)),
  originalLine: (thread) => thread.line,
  originalStartLine: (thread) => thread.startLine ?? null,
  subjectType: (thread) => (thread.line === null ? 'FILE' : 'LINE'),
}

const placeOfComment = Object.fromEntries(Object.entries(PLACE).map(([name, of]) => [name, ({ thread }) => of(thread)]))
const pullRequest = ({ item }) => item
const commit = ({ repo, sha }) => commitAt(repo, sha)
const mayWrite = ({ repo }, token) => token.can(repo, 'pull-requests:write')

export const reviewTypes = {
  PullRequestReview: {
    ...commentFields,
    ...plain('state'),
    pullRequest,
    commit,
    submittedAt: (review) => (review.state === 'PENDING' ? null : review.createdAt),
    authorCanPushToRepository: ({ repo, author }) => atLeast(repo.roleOf(author), 'write'),
    comments: paged('', (review) => review.comments),
  },
  PullRequestReviewThread: {
    ...nodeId,
    ...PLACE,
    ...plain('isResolved isOutdated resolutionReason'),
    pullRequest,
    repository: ({ repo }) => repo,
    isCollapsed: (thread) => thread.isResolved,
    diffSide: (thread) => thread.side,
    resolvedBy: ({ resolvedBy: login }) => login && { type: 'User', login },
    viewerCanReply: (thread, _, { token }) => mayWrite(thread, token),
    viewerCanResolve: (thread, _, { token }) =>
      !thread.isResolved && mayWrite(thread, token) && mayResolve(thread, token),
    comments: paged('', (thread) => thread.comments),
  },
  PullRequestReviewComment: {
    ...commentFields,
    ...placeOfComment,
    pullRequest,
    commit,
    originalCommit: commit,
    pullRequestReview: ({ review }) => review,
    state: ({ review }) => (review.state === 'PENDING' ? 'PENDING' : 'SUBMITTED'),
    diffHunk: ({ thread }) => thread.diffHunk,
    outdated: ({ thread }) => thread.isOutdated,
    replyTo: ({ id, thread }) => (thread.comments[0].id === id ? null : thread.comments[0]),
  },
}
