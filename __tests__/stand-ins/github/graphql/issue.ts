import { sorted } from '../keyset.js'
import { closingPulls } from '../state/closing.js'
import { same } from '../state/values.js'
import { actor, databaseIds, nodeId, paged, plain } from './fields.js'
import { stateOf } from './lists.js'
import { timelineItems } from './timeline.js'

/** What everything with an author and a body has. */
export const writingFields = {
  ...nodeId,
  ...plain('body url createdAt updatedAt lastEditedAt'),
  fullDatabaseId: databaseIds.fullDatabaseId,
  publishedAt: (writing) => writing.createdAt,
  repository: (writing) => writing.repo,
  author: (writing) => actor(writing.author),
  editor: (writing) => actor(writing.editor),
  authorAssociation: ({ repo, author, authorAssociation }) => authorAssociation ?? repo.associationOf(author),
  viewerDidAuthor: (writing, _, { token }) => same(writing.author, token.login),
  includesCreatedEdit: (writing) => writing.edits.length > 0,
  userContentEdits: paged('', (writing) => writing.edits),
}

export const commentFields = { ...writingFields, ...plain('isMinimized minimizedReason') }

export const itemFields = {
  ...writingFields,
  ...plain('number title closedAt locked'),
  state: stateOf,
  closed: (item) => item.state !== 'open',
  labels: paged('', (item) => item.labels.map((name) => item.repo.addLabel(name))),
  assignees: paged('', (item) => item.assignees.map(actor)),
  comments: paged('orderBy', ({ comments }, { orderBy }) =>
    orderBy ? sorted(comments, (comment) => comment.updatedAt, orderBy.direction) : comments,
  ),
  timelineItems,
}

export const readable = (items, token) =>
  items.filter((item) => token.sees(item.repo) && token.can(item.repo, `${item.scope}:read`))

export const issueTypes = {
  Issue: {
    ...itemFields,
    ...databaseIds,
    stateReason: (issue) => issue.stateReason?.toUpperCase() ?? null,
    // Merged ones are listed either way.
    closedByPullRequestsReferences: paged('includeClosedPrs', (issue, { includeClosedPrs }, { world, token }) =>
      readable(closingPulls(world, issue), token).filter((pull) => includeClosedPrs || stateOf(pull) !== 'CLOSED'),
    ),
  },
  IssueComment: { ...commentFields, ...databaseIds },
  UserContentEdit: {
    ...nodeId,
    ...plain('diff editedAt deletedAt'),
    createdAt: (edit) => edit.editedAt,
    updatedAt: (edit) => edit.editedAt,
    editor: (edit) => actor(edit.editor),
  },
}
