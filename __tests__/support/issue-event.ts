/** The run options for an event on an issue. By default, a maintainer has just labelled it `ai-build`. */
export function issueEvent(issue, { name = 'issues', actor = 'maintainer', ...payload } = {}) {
  const { number, updatedAt: updated_at, author } = issue
  const usual = { action: 'labeled', label: { name: 'ai-build' }, sender: { login: actor } }
  return {
    actor,
    event: { name, payload: { ...usual, issue: { number, updated_at, user: { login: author } }, ...payload } },
  }
}
