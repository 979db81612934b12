import { closingPulls } from '../state/closing.js'
import { bodyHTML } from '../uploads.js'
import { actor, paged, plain } from './fields.js'
import { stateOf } from './lists.js'
import { timelineItems } from './timeline.js'

/** What everything with an author and a body has. */
const writingFields = {
  ...plain('body url createdAt lastEditedAt'),
  bodyHTML,
  author: (writing) => actor(writing.author),
  editor: (writing) => actor(writing.editor),
}

export const commentFields = {
  ...writingFields,
  ...plain('isMinimized'),
  fullDatabaseId: (comment) => String(comment.id),
  authorAssociation: ({ repo, author, authorAssociation }) => authorAssociation ?? repo.associationOf(author),
}

export const itemFields = {
  ...writingFields,
  ...plain('number title updatedAt'),
  closed: (item) => item.state !== 'open',
  labels: paged('', (item) => item.labels.map((name) => item.repo.addLabel(name))),
  comments: paged('', (item) => item.comments),
  timelineItems,
}

const mayRead = (token, { repo }) => token.sees(repo) && token.can(repo, 'pull-requests:read')

export const issueTypes = {
  Issue: {
    ...itemFields,
    ...plain('locked'),
    issueType: (issue) => issue.issueType && { name: issue.issueType },
    reactions: paged('content', (issue, { content }) =>
      issue.reactions.filter((given) => given === (content ?? given)),
    ),
    assignees: paged('', (issue) => issue.assignees.map(actor)),
    userContentEdits: paged('', (issue) => issue.edits),
    // The docs promise only open ones, unless the closed are asked for.
    closedByPullRequestsReferences: paged('includeClosedPrs', (issue, { includeClosedPrs }, { world, token }) =>
      closingPulls(world, issue).filter(
        (pull) => mayRead(token, pull) && (includeClosedPrs || stateOf(pull) === 'OPEN'),
      ),
    ),
  },
  IssueComment: commentFields,
  UserContentEdit: { ...plain('diff editedAt deletedAt'), editor: (edit) => actor(edit.editor) },
}
