import { sum } from '../../../core/collections.js'
import { mapStrings, stringsIn } from '../../../core/json.js'
import { digest, headAndTail } from '../../../core/text/text.js'
import type { IssueLink, ReportText, Trace, TraceReader } from './source.js'
import { type Kind, withoutIds } from './values.js'

/** Anyone can claim a count, so a report adds no more than this to a weight. */
const MAX_COUNT_FOR_WEIGHT = 100
const SAMPLE_SIZE = 12

export interface Report {
  /** A hash of the source and the item's identity. */
  key: string
  /** The keys that it had in version 1, or under another list of sources. */
  formerKeys?: string[]
  /** The keys that it would have in the sources that differ from its own only in their query. */
  siblingKeys?: string[]
  id: string
  source: string
  kind: Kind
  count: number
  reporters: string[]
  createdAt: number | undefined
  /** Cleaned and shortened. With `trace`, this is all of a report that the model ever reads. */
  text: ReportText
  issue?: IssueLink
  readTrace?: TraceReader
  /** Fetched only when the model is about to read the report. */
  trace?: Trace
}

export function reportersOf(reports: Report[]): number {
  return new Set(reports.flatMap(({ reporters }) => reporters.map((name) => name.toLowerCase()))).size
}

export function weightOf(reports: Report[]): number {
  return sum(reports.map(clamped)) + reportersOf(reports)
}

function clamped({ count }: Report): number {
  return Math.min(count, MAX_COUNT_FOR_WEIGHT)
}

export function wordsOf(reports: Report[]): string[] {
  return reports.flatMap(({ text, trace }) => stringsIn([text, trace?.text]))
}

export function issuesOf(reports: Report[]): number[] {
  return [...new Set(reports.flatMap(({ issue }) => issue?.number ?? []))]
}

/** Changes when a report is rewritten under the same id, but not with each new request id, time or figure in it. */
export function fingerprint({ text, issue }: Report): string {
  // In an issue the numbers do count, as a person who corrects one has changed the report.
  return digest(JSON.stringify(issue ? text : mapStrings(text, (part) => withoutIds(part).replace(/\d+/g, '0'))))
}

/** Whether a stored fingerprint is this report's. Those of version 1 were of the exact text. */
export function hasFingerprint(report: Report, stored: string | undefined): boolean {
  return stored !== undefined && (stored === fingerprint(report) || stored === digest(JSON.stringify(report.text)))
}

/** Ties go by key, so that every run finds the same order. */
export function oldestFirst(a: Report, b: Report): number {
  return (
    (a.createdAt ?? Number.MAX_SAFE_INTEGER) - (b.createdAt ?? Number.MAX_SAFE_INTEGER) ||
    (a.key < b.key ? -1 : Number(a.key > b.key))
  )
}

/** The reports that the judge reads, however large their cluster. Half of the places go to `fresh` ones, if there are any. */
export function sampleOf(reports: Report[], fresh: Report[] = []): Report[] {
  const ranked = reports.toSorted((a, b) => clamped(b) - clamped(a) || oldestFirst(a, b))
  const isFresh = new Set(fresh)
  const first = ranked.filter((report) => isFresh.has(report)).slice(0, SAMPLE_SIZE / 2)
  const chosen = new Set([...new Set([...first, ...ranked])].slice(0, SAMPLE_SIZE))
  return ranked.filter((report) => chosen.has(report))
}

/** Reports for a prompt, one JSON object a line, numbered from 1. */
export function numbered(reports: Report[], maxFieldChars = Number.POSITIVE_INFINITY): string {
  const rows = reports.map(({ id, issue, kind, text, trace }, index) => {
    const name = issue ? { issue: issue.number } : { id }
    const row = { report: index + 1, ...name, kind, ...text, trace: trace?.text }
    return JSON.stringify(mapStrings(row, (part) => headAndTail(part, maxFieldChars)))
  })
  return rows.join('\n')
}
