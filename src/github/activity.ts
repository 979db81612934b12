import type { GitHub } from './client.js'
import { explainGraphql } from './errors.js'

/** Something that was done to an issue or pull request. */
export interface Action {
  /** An App's login ends in `[bot]`. Empty for a deleted account. */
  by: string
  at: number
}

/** A place in one item's timeline. Without a cursor it is the newest end. */
export interface TimelinePlace {
  id: string
  before?: string
}

export interface Activity {
  /** Entries of the timeline. They are paged in order, so any on a later page is older. */
  events: Action[]
  /** Edits and review replies, which have no place in that order. */
  others: Action[]
  /** The cursor for older events, if there are any. */
  before: string | undefined
}

type Actor = { __typename: string; login: string } | null

interface Entry {
  actor?: Actor
  author?: Actor
  createdAt?: string
  submittedAt?: string | null
  editor?: Actor
  lastEditedAt?: string | null
  commit?: { committedDate: string; author: { name: string | null; user: Actor } | null }
}

interface ItemNode extends Entry {
  timelineItems: { nodes: (Entry | null)[]; pageInfo: { hasPreviousPage: boolean; startCursor: string } }
  reviews?: { nodes: (Entry | null)[] }
}

// Mentions and cross-references are left out: they happen elsewhere, and do not mean that anyone looked at the item.
const ISSUE_EVENTS = [
  'Labeled',
  'Unlabeled',
  'Assigned',
  'Unassigned',
  'Milestoned',
  'Demilestoned',
  'RenamedTitle',
  'Reopened',
]
const PULL_EVENTS = [...ISSUE_EVENTS, 'HeadRefForcePushed', 'ReadyForReview', 'ConvertToDraft', 'ReviewRequested']

const onEvents = (events: string[]): string =>
  events.map((event) => `... on ${event}Event { createdAt actor { ...Who } }`).join(' ')
const typesOf = (events: string[]): string =>
  events.map((event) => `${event.replace(/\B[A-Z]/g, '_$&').toUpperCase()}_EVENT`).join(' ')

const ISSUE_TYPES = `[ISSUE_COMMENT ${typesOf(ISSUE_EVENTS)}]`
const PULL_TYPES = `[ISSUE_COMMENT PULL_REQUEST_COMMIT PULL_REQUEST_REVIEW ${typesOf(PULL_EVENTS)}]`
const FRAGMENTS = `
  fragment Who on Actor { __typename login }
  fragment Edit on Comment { lastEditedAt editor { ...Who } }
  fragment Said on IssueComment { createdAt author { ...Who } ...Edit }
  fragment Review on PullRequestReview { submittedAt author { ...Who } }
  fragment IssueEntry on IssueTimelineItems { ...Said ${onEvents(ISSUE_EVENTS)} }
  fragment PullEntry on PullRequestTimelineItems {
    ...Said ...Review ${onEvents(PULL_EVENTS)}
    ... on PullRequestCommit { commit { committedDate author { name user { ...Who } } } }
  }`

/** The `most` events before each place, in one query. An item that has been deleted has none. */
export async function readActivity(github: GitHub, places: TimelinePlace[], most: number): Promise<Activity[]> {
  const fields = places.map(({ id, before }, index) => {
    const timeline = (types: string, entry: string): string =>
      `timelineItems(last: ${most}, before: ${JSON.stringify(before ?? null)}, itemTypes: ${types}) {
        nodes { ...${entry} } pageInfo { hasPreviousPage startCursor }
      }`
    return `n${index}: node(id: ${JSON.stringify(id)}) {
      ...Edit
      ... on Issue { ${timeline(ISSUE_TYPES, 'IssueEntry')} }
      ... on PullRequest { ${timeline(PULL_TYPES, 'PullEntry')} reviews(last: ${most}) { nodes { ...Review } } }
    }`
  })
  const query = `query Activity { ${fields.join(' ')} } ${FRAGMENTS}`
  const { data, errors } = await github.partialGraphql<Record<string, ItemNode | null>>(query, {})
  const error = errors.find(({ type, path }) => type !== 'NOT_FOUND' || path?.length !== 1)
  if (error) throw explainGraphql(error, false)
  return places.map((_, index) => toActivity(data?.[`n${index}`]))
}

function toActivity(node: ItemNode | null | undefined): Activity {
  if (!node) return { events: [], others: [], before: undefined }
  const { nodes, pageInfo } = node.timelineItems
  const edits = [node, ...nodes].flatMap((entry) => action(entry?.editor, entry?.lastEditedAt))
  return {
    events: nodes.flatMap(toAction),
    others: [...edits, ...(node.reviews?.nodes.flatMap(toAction) ?? [])],
    before: pageInfo.hasPreviousPage ? pageInfo.startCursor : undefined,
  }
}

function toAction(entry: Entry | null): Action[] {
  if (!entry?.commit) return action(entry?.actor ?? entry?.author, entry?.createdAt ?? entry?.submittedAt)
  const { author, committedDate } = entry.commit
  // An App's commit may name no account, but is signed with the App's login as the author's name.
  return [{ by: author?.user?.login ?? author?.name ?? '', at: Date.parse(committedDate) }]
}

function action(actor: Actor | undefined, time: string | null | undefined): Action[] {
  const by = actor?.__typename === 'Bot' ? `${actor.login}[bot]` : (actor?.login ?? '')
  return time ? [{ by, at: Date.parse(time) }] : []
}
