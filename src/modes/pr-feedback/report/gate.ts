import type { Failure } from '../../../core/errors.js'
import { gateMessage, unknownGateMessage } from '../../../record/gate-message.js'
import { PRIORITIES } from '../rank/rules.js'
import type { Part } from '../read/gather.js'
import type { FinishedRun } from './finished-run.js'

/** Failing to read these can hide no row. They only add detail. */
const DETAILS: Part[] = ['commits', 'job logs', 'stack']

/** Why `fail-on` fails the step. It does not pass on what could hide an urgent row. */
export function gateFailure({ settings: { failOn }, ranking: { rows }, facts }: FinishedRun): Failure | undefined {
  if (failOn === 'never') return undefined
  const reached = rows.filter(({ priority }) => PRIORITIES.indexOf(priority) <= PRIORITIES.indexOf(failOn)).length
  if (reached > 0) return { target: 'fail-on', message: gateMessage(failOn, reached) }
  const unknown: string[] = facts.unread.map(({ target }) => target).filter((part) => !DETAILS.includes(part))
  // Outsiders' items do not count, or anyone could block the merge by writing more than a run judges.
  if (rows.some(({ disposition, item }) => !disposition && !item?.outsider)) unknown.push('unjudged items')
  return unknown.length > 0 ? { target: 'fail-on', message: unknownGateMessage(failOn, unknown) } : undefined
}
