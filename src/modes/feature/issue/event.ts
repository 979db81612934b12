import type { Runner } from '../../../action/runner.js'
import type { ItemRef } from '../../../core/repo.js'

export interface IssueEvent extends ItemRef {
  author: string
  isPull: boolean
  /** The label that was just added. */
  label: string | undefined
  /** In epoch milliseconds. */
  at: number | undefined
}

export function issueEventOf({ event, repo }: Runner): IssueEvent | undefined {
  const { name, action, issue, label, comment } = event
  if (!issue || !['issues', 'issue_comment'].includes(name)) return undefined
  return {
    repo,
    number: issue.number,
    author: issue.user ?? 'ghost',
    isPull: Boolean(issue.pull_request),
    label: action === 'labeled' ? label?.name : undefined,
    at: Date.parse(comment?.created_at ?? issue.updated_at ?? '') || undefined,
  }
}

/**
 * When the issue in `target` was named, if that can be told. On a schedule it cannot: the workflow may have named it
 * months ago, and the issue may say something else by now.
 */
export function namedAt(runner: Runner): number | undefined {
  const dispatched = ['workflow_dispatch', 'repository_dispatch'].includes(runner.event.name)
  return dispatched ? performance.timeOrigin : issueEventOf(runner)?.at
}
