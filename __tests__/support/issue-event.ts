/** The run options for an event on an issue. By default, a maintainer has just labelled it `ai-build`. */
export function issueEvent(issue, { name = 'issues', actor = 'maintainer', ...payload } = {}) {
  const { number, updatedAt: updated_at, author } = issue
  const usual = { action: 'labeled', label: { name: 'ai-build' }, sender: { login: actor } }
  return {
    actor,
    event: { name, payload: { ...usual, issue: { number, updated_at, user: { login: author } }, ...payload } },
  }
}

/** The run options for the event that a comment, a review or a comment on a line has just caused. */
export function eventFor(writing, more = {}) {
  const { item, id, nodeId: node_id, body, author, createdAt: created_at, state, type } = writing
  const said = { id, node_id, body, created_at, user: { login: author }, ...more }
  const { number, updatedAt: updated_at } = item
  const pull_request = {
    number,
    head: { repo: { full_name: item.headRepo?.fullName } },
    labels: item.labels.map((name) => ({ name })),
  }
  const issue = { number, updated_at, user: { login: item.author }, pull_request: item.isPull ? {} : undefined }
  const [name, payload] = {
    IssueComment: ['issue_comment', { action: 'created', comment: said, issue }],
    PullRequestReviewComment: ['pull_request_review_comment', { action: 'created', comment: said, pull_request }],
    PullRequestReview: [
      'pull_request_review',
      { action: 'submitted', review: { ...said, state: state?.toLowerCase() }, pull_request },
    ],
  }[type]
  return { actor: author, event: { name, payload: { ...payload, sender: { login: author } } } }
}
