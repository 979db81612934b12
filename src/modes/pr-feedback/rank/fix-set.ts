import { type Citation, formatCitation } from '../../../core/citation.js'
import { sum } from '../../../core/collections.js'
import { headAndTail, oneLine } from '../../../core/text/text.js'
import type { Finding } from '../../../record/receipt.js'
import { inChild } from '../judge/stack.js'
import type { Row } from './rows.js'

const OVERSIZED_SHARE = 1 / 4
const LOG_CHARS = 1200

/** The rows that one change answers, the most urgent first. */
export type Fix = [Row, ...Row[]]

export interface FixSet {
  fixes: Fix[]
  files: string[]
  lines: number
  oversized: boolean
}

/** The line that a row's fix is about. */
export function fixLocationOf({ checked, item }: Row): Citation | undefined {
  const thread = item?.thread
  return checked?.evidence?.find((line) => !inChild(line)) ?? (thread && { path: thread.path, line: thread.line ?? 1 })
}

/** Confirmed findings that come down to the same line are one worry, and get one fix. */
export function fixesIn(rows: Row[]): Fix[] {
  const worry = (row: Row): string => {
    const location = fixLocationOf(row)
    if (!location) return row.id
    const defect = row.checked?.verdict && row.checked.kind !== 'missing-test'
    return `${formatCitation(location)} ${defect ? '' : row.fix?.toLowerCase()}`
  }
  const fixable = rows.filter(({ disposition, handBack }) => disposition === 'fix' && !handBack)
  return [...Map.groupBy(fixable, worry).values()] as Fix[]
}

/** Weighs the fixes as one change, against the lines that the pull request itself changes. */
export function weigh(rows: Row[], pullSize: number): FixSet {
  const fixes = fixesIn(rows)
  const lines = sum(fixes.map((fix) => Math.max(...fix.map(({ checked }) => (checked ? (checked.fix_lines ?? 1) : 0)))))
  const files = [...new Set(fixes.flatMap(([row]) => fixLocationOf(row)?.path ?? []))]
  return { fixes, files, lines, oversized: lines > pullSize * OVERSIZED_SHARE }
}

/** A fix in one line, for whoever is to make it. */
export function findingOf(fix: Fix): Finding {
  const [first] = fix
  const location = fixLocationOf(first)
  const distinct = (texts: (string | undefined)[]): string =>
    [...new Set(texts.flatMap((text) => text?.replace(/\.$/, '') ?? []))].join('; ')
  const reuses = fix.find(({ checked }) => checked?.reuses)?.checked?.reuses
  const text = [
    `${location ? formatCitation(location) : first.where}: ${distinct(fix.map(({ claim }) => claim))}.`,
    first.checked?.verdict && first.checked.answer,
    `Fix: ${distinct(fix.map((row) => row.fix))}${reuses ? `, using ${formatCitation(reuses)}` : ''}.`,
  ]
  return { severity: first.priority === 'P1' ? 'critical' : 'issue', text: text.filter(Boolean).join(' ') }
}

/** For the `review` output, whose reader has nothing else to go on. */
export function findingWithLog(fix: Fix): Finding {
  const finding = findingOf(fix)
  const log = (fix[0].excerpt ?? '').split('\n').map(oneLine).filter(Boolean).join(' ⏎ ')
  return log ? { ...finding, log: oneLine(headAndTail(log, LOG_CHARS)) } : finding
}
