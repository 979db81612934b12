import type { Failure } from './errors.js'
import * as md from './text/markdown.js'

export type Status = 'ok' | 'skipped' | 'partial' | 'failed'

export const MODE_OUTPUTS = [
  'pr-url',
  'pr-number',
  'patch-file',
  'total-open',
  'stale-count',
  'p1-count',
  'review',
] as const

export type ModeOutputs = Partial<Record<(typeof MODE_OUTPUTS)[number], string | number>>

/** Everything a mode has to say. `main` turns it into outputs, the job summary and the step's exit code. */
export interface RunReport {
  status: Status
  code: string
  result: unknown
  /** Goes in the `result` output in place of `result`, if that is too long for an output. */
  shortResult?: unknown
  /** Goes in `result-file` in place of `result`. It may hold private notes, unlike an output, which a log can show. */
  fileResult?: unknown
  errors: Failure[]
  /** Markdown. The errors, the cost and a note on saved state are added around it. */
  summary: string
  notify?: boolean
  message?: string
  outputs?: ModeOutputs
}

/** The report of a run that found nothing to do. `reason` is plain text. */
export function skippedReport(heading: string, code: string, result: unknown, reason: string): RunReport {
  return { status: 'skipped', code, result, errors: [], summary: md.blocks([`## ${heading}`, md.text(reason)]) }
}
