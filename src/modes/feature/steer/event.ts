import type { Runner } from '../../../action/runner.js'
import { type ItemRef, sameName } from '../../../core/repo.js'
import { afterCommand } from './command.js'

const EVENTS = {
  issue_comment: { action: 'created', kind: 'comment' },
  pull_request_review_comment: { action: 'created', kind: 'line' },
  pull_request_review: { action: 'submitted', kind: 'review' },
} as const

export type AskKind = (typeof EVENTS)[keyof typeof EVENTS]['kind']

/** The comment or review that started this run. */
export interface SteeringEvent extends ItemRef {
  isPull: boolean
  /** Names it in our answer and our commit, as in `comment-123`. */
  id: string
  nodeId: string
  author: string
  /** What follows the command. Undefined for a request for changes that has no command. */
  words: string | undefined
  /** For a comment on a line: the diff up to that line, as it was then. */
  diffHunk: string | undefined
}

export function isSteeringEventName({ event }: Runner): boolean {
  return event.name in EVENTS
}

export function askId(kind: AskKind, id: string | number): string {
  return `${kind}-${id}`
}

/** Undefined unless someone has just posted the command, or asked for changes. It makes no request. */
export function steeringEventOf({ event, repo }: Runner, issueLabel: string): SteeringEvent | undefined {
  const { action, kind } = EVENTS[event.name as keyof typeof EVENTS] ?? {}
  const writing = kind === 'review' ? event.review : event.comment
  const number = (event.issue ?? event.pull_request)?.number
  if (!kind || event.action !== action || !number || !writing?.id || !writing.user) return undefined
  const words = afterCommand(writing.body ?? '', issueLabel)
  if (words === undefined && !sameName(writing.state ?? undefined, 'changes_requested')) return undefined
  return {
    ...{ repo, number, words },
    isPull: kind !== 'comment' || Boolean(event.issue?.pull_request),
    id: askId(kind, writing.id),
    nodeId: writing.node_id ?? '',
    author: writing.user,
    diffHunk: writing.diff_hunk ?? undefined,
  }
}
