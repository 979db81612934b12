import { count } from '../core/text/text.js'

// The error that `fail-on` ends a job with. A later run finds it in that job's log, so its wording is a stored format.

export function gateMessage(failOn: string, rows: number): string {
  return `fail-on is ${failOn}, and ${count(rows, 'row is', 'rows are')} at least that urgent.`
}

export function unknownGateMessage(failOn: string, unknown: string[]): string {
  return `fail-on is ${failOn}, and what is not known (${unknown.join(', ')}) may be at least that urgent.`
}

/** Whether a line of a job's log is the runner's record of that error. */
export function isGateMessage(logLine: string): boolean {
  return /^##\[error\]fail-on is P\d, and .+ at least that urgent\.\s*$/.test(logLine)
}
