import { z } from 'zod'
import type { Runner } from '../../../action/runner.js'
import type { ItemRef } from '../../../core/repo.js'

const payloadSchema = z.object({
  action: z.string().optional(),
  issue: z.object({
    number: z.number(),
    updated_at: z.string().optional(),
    user: z.object({ login: z.string() }).nullish(),
    pull_request: z.unknown().optional(),
  }),
  label: z.object({ name: z.string() }).nullish(),
  comment: z.object({ created_at: z.string() }).partial().nullish(),
})

export interface IssueEvent extends ItemRef {
  author: string
  isPull: boolean
  /** The label that was just added. */
  label: string | undefined
  /** In epoch milliseconds. */
  at: number | undefined
}

export function issueEventOf({ event, repo }: Runner): IssueEvent | undefined {
  const payload = payloadSchema.safeParse(event.payload).data
  if (!payload || !['issues', 'issue_comment'].includes(event.name)) return undefined
  const { action, issue, label, comment } = payload
  return {
    repo,
    number: issue.number,
    author: issue.user?.login ?? 'ghost',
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
