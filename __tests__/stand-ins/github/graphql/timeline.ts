import { sorted } from '../keyset.js'
import { sinceOf } from '../rest/issues.js'
import { actor, nodeId, paged, plain } from './fields.js'

const itemType = ({ type }) => type.replace(/\B[A-Z]/g, '_$&').toUpperCase()

export const pullCommits = (pull) =>
  pull
    .commits()
    .map((logged) => ({ type: 'PullRequestCommit', repo: pull.repo, logged, createdAt: logged.committer.date }))

export const submittedReviews = (pull, token) =>
  pull.reviews.filter((review) => review.state !== 'PENDING' || review.author === token.login)

export const timelineItems = paged('itemTypes since', (item, { itemTypes, since }, { token }) => {
  const wanted = (entry) => !itemTypes || itemTypes.includes(itemType(entry))
  const commits = item.isPull && wanted({ type: 'PullRequestCommit' }) ? pullCommits(item) : []
  const entries = [...commits, ...item.events, ...item.comments, ...(item.isPull ? submittedReviews(item, token) : [])]
  const earliest = sinceOf(since)
  // Commits have no id to tell apart those of the same second, so the cursors are positions.
  const kept = entries.filter((entry) => wanted(entry) && entry.createdAt >= earliest)
  return sorted(kept, (entry) => entry.createdAt).items
})

const event = (names = 'createdAt') => ({
  ...nodeId,
  ...plain(`createdAt ${names}`),
  actor: (event) => actor(event.actor),
})

export const timelineTypes = {
  LabeledEvent: event('label'),
  UnlabeledEvent: event('label'),
  RenamedTitleEvent: event('previousTitle currentTitle'),
  ClosedEvent: event(),
  ReopenedEvent: event(),
  MergedEvent: event(),
  AssignedEvent: event(),
  UnassignedEvent: event(),
  MilestonedEvent: event(),
  DemilestonedEvent: event(),
  CrossReferencedEvent: event(),
  HeadRefForcePushedEvent: event(),
  ReadyForReviewEvent: event(),
  ConvertToDraftEvent: event(),
  ReviewRequestedEvent: event(),
}
