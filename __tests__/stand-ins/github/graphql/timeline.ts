import { unimplemented } from '../errors.js'
import { sorted } from '../keyset.js'
import { actor, paged, plain } from './fields.js'

const itemType = ({ type }) => type.replace(/\B[A-Z]/g, '_$&').toUpperCase()

export const pullCommits = (pull) =>
  pull
    .commits()
    .map((logged) => ({ type: 'PullRequestCommit', repo: pull.repo, logged, createdAt: logged.committer.date }))

export const submittedReviews = (pull, token) =>
  pull.reviews.filter((review) => review.state !== 'PENDING' || review.author === token.login)

export const timelineItems = paged('itemTypes', (item, { itemTypes }, { token }) => {
  const unserved = itemTypes ? itemTypes.find((type) => !SERVED.includes(type)) : 'every type'
  if (unserved) throw unimplemented(`timeline items of ${unserved}`)
  const wanted = (entry) => itemTypes.includes(itemType(entry))
  const commits = item.isPull && wanted({ type: 'PullRequestCommit' }) ? pullCommits(item) : []
  const entries = [...commits, ...item.events, ...item.comments, ...(item.isPull ? submittedReviews(item, token) : [])]
  // Commits have no id to tell apart those of the same second, so the cursors are positions.
  return sorted(entries.filter(wanted), (entry) => entry.createdAt).items
})

const event = (names = 'createdAt') => ({ ...plain(`createdAt ${names}`), actor: (event) => actor(event.actor) })

export const timelineTypes = {
  LabeledEvent: event('label'),
  UnlabeledEvent: event(),
  RenamedTitleEvent: event('previousTitle currentTitle'),
  ReopenedEvent: event(),
  AssignedEvent: event(),
  UnassignedEvent: event(),
  MilestonedEvent: event(),
  DemilestonedEvent: event(),
  HeadRefForcePushedEvent: event(),
  ReadyForReviewEvent: event(),
  ConvertToDraftEvent: event(),
  ReviewRequestedEvent: event(),
  ReviewRequestRemovedEvent: event(),
}

const SERVED = ['IssueComment', 'PullRequestCommit', 'PullRequestReview', ...Object.keys(timelineTypes)].map((type) =>
  itemType({ type }),
)
