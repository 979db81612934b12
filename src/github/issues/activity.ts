import { type Action, type ActorNode, actionOf } from '../client/actors.js'
import type { GitHub } from '../client/client.js'
import { throwUnlessItemMissing } from '../client/errors.js'

export interface Activity {
  /** Entries of the timeline. They are paged in order, so any on a later page is older. */
  events: Action[]
  /**
   * Edits and review replies. These are not in the timeline's order, so they say nothing about what later pages hold.
   */
  others: Action[]
  /** The cursor for older events, if there are any. */
  before: string | undefined
}

interface Entry {
  actor?: ActorNode
  author?: ActorNode
  createdAt?: string
  submittedAt?: string | null
  editor?: ActorNode
  lastEditedAt?: string | null
  commit?: { committedDate: string; author: { name: string | null; user: ActorNode } | null }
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

const timeline = (types: string, entry: string): string =>
  `timelineItems(last: $most, before: $before, itemTypes: [ISSUE_COMMENT ${types}]) {
    nodes { ...${entry} } pageInfo { hasPreviousPage startCursor }
  }`

const QUERY = `
  query Activity($ids: [ID!]!, $most: Int!, $before: String) {
    nodes(ids: $ids) {
      ...Edit
      ... on Issue { ${timeline(typesOf(ISSUE_EVENTS), 'IssueEntry')} }
      ... on PullRequest {
        ${timeline(`PULL_REQUEST_COMMIT PULL_REQUEST_REVIEW ${typesOf(PULL_EVENTS)}`, 'PullEntry')}
        reviews(last: $most) { nodes { ...Review } }
      }
    }
  }
  fragment Who on Actor { __typename login }
  fragment Edit on Comment { lastEditedAt editor { ...Who } }
  fragment Said on IssueComment { createdAt author { ...Who } ...Edit }
  fragment Review on PullRequestReview { submittedAt author { ...Who } ...Edit }
  fragment IssueEntry on IssueTimelineItems { ...Said ${onEvents(ISSUE_EVENTS)} }
  fragment PullEntry on PullRequestTimelineItems {
    ...Said ...Review ${onEvents(PULL_EVENTS)}
    ... on PullRequestCommit { commit { committedDate author { name user { ...Who } } } }
  }`

/** The newest `most` events of each item, or for one item those before a cursor. A deleted item has none. */
export async function readActivity(github: GitHub, ids: string[], most: number, before?: string): Promise<Activity[]> {
  const { data, errors } = await github.partialGraphql<{ nodes: (ItemNode | null)[] }>(QUERY, { ids, most, before })
  throwUnlessItemMissing(errors)
  return ids.map((_, index) => toActivity(data?.nodes[index]))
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
  // An App's commit may name no account, but has the App's login as its author's name.
  return [{ by: author?.user?.login ?? author?.name ?? '', at: Date.parse(committedDate) }]
}

function action(actor: ActorNode | undefined, time: string | null | undefined): Action[] {
  return time ? [actionOf(actor ?? null, time)] : []
}
