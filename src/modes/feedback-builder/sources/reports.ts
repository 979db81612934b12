import { groupBy, sum } from '../../../core/collections.js'
import { stringsIn } from '../../../core/json.js'
import type { Secrets } from '../../../core/secrets/secrets.js'
import { clip, count, digest, oneLine } from '../../../core/text/text.js'
import { fieldsOf, firstText, isFinished, type Kind, toCount, toKind, toTime } from './fields.js'

/** One agent's claim of a count cannot outweigh everybody else. */
const MAX_COUNT_FOR_WEIGHT = 100
const SAMPLE_SIZE = 12

export interface Report {
  /** A hash of the source and the item's own key. */
  key: string
  id: string
  source: string
  /** From a source that is not public, so it is cited but never quoted. */
  confidential: boolean
  kind: Kind
  count: number
  agents: string[]
  createdAt: number | undefined
  /** Cleaned and shortened. This is all of a report that the model ever sees. */
  text: Partial<Record<'title' | 'body' | 'endpoint' | 'expected' | 'actual' | 'example', string>>
}

interface Origin {
  source: string
  confidential: boolean
}

/** Turns a source's items into open, usable reports. `notes` say what could not be read. */
export function toReports(items: unknown[], origin: Origin, secrets: Secrets): { reports: Report[]; notes: string[] } {
  const flaws: string[] = []
  const read = items.flatMap((item) => toReport(item, origin, secrets, (flaw) => flaws.push(flaw)) ?? [])
  const reports = [...groupBy(read, ({ report }) => report.key).values()].flatMap(([first, ...others]) => {
    // A repeated id is one report served twice. Repeated words with no id are several reports of one thing.
    if (!first || first.hasId) return first?.report ?? []
    const all = [first, ...others].map(({ report }) => report)
    return { ...first.report, count: sum(all.map(({ count }) => count)), agents: all.flatMap(({ agents }) => agents) }
  })
  const notes = [...groupBy(flaws, (flaw) => flaw)].map(([flaw, all]) => `${count(all.length, 'item')} ${flaw}.`)
  return { reports, notes }
}

function toReport(
  item: unknown,
  origin: Origin,
  secrets: Secrets,
  note: (flaw: string) => unknown,
): { report: Report; hasId: boolean } | undefined {
  const fields = fieldsOf(item) ?? new Map()
  const raw = (...names: string[]): string | undefined => firstText(fields, ...names)
  // Cleaning sees more than is kept, so that a secret on the cut is still whole.
  const shown = (text: string | undefined, max: number): string | undefined =>
    text && (clip(secrets.clean(text.slice(0, max * 4)).trim(), max) || undefined)
  const parsed = (
    text: string | undefined,
    parse: (text: string) => number | undefined,
    flaw: string,
  ): number | undefined => {
    const value = text === undefined ? undefined : parse(text.slice(0, 100))
    if (text !== undefined && value === undefined) note(flaw)
    return value
  }
  if (isFinished(raw('status', 'state'))) return undefined
  const title = raw('title', 'summary', 'subject')
  const body = raw('body', 'description', 'message', 'details', 'text')
  const text = {
    title: shown(title, 300),
    body: shown(body, 3000),
    endpoint: shown(raw('endpoint', 'path', 'route', 'operation'), 300),
    expected: shown(raw('expected'), 800),
    actual: shown(raw('actual'), 800),
    example: shown(raw('request', 'example', 'payload'), 1200),
  }
  if (!text.title && !text.body) {
    note('had neither a title nor a body, and cannot be used')
    return undefined
  }
  // JSON numbers past 2^53 are rounded, so two such ids could read as one.
  if (Math.abs(Number(fields.get('id'))) > Number.MAX_SAFE_INTEGER && typeof fields.get('id') === 'number')
    fields.delete('id')
  const id = raw('id', 'uuid', 'feedback_id')
  const key = digest(origin.source, id ?? keyFromWords(title, body))
  const agent = shown(raw('agent', 'agent_id', 'client', 'user_agent'), 80)
  const report = {
    ...origin,
    key,
    id: oneLine(shown(id, 80) ?? key),
    kind: toKind(raw('kind', 'type', 'category')),
    count: parsed(raw('count', 'votes', 'occurrences'), toCount, 'had a count that is not a number, taken as 1') ?? 1,
    agents: agent ? [agent] : [],
    createdAt: parsed(raw('created_at', 'timestamp', 'ts'), toTime, 'had an unclear date, taken as none: use ISO 8601'),
    text,
  }
  return { report, hasId: id !== undefined }
}

/** For an item with no id. Keys are stored on GitHub, so this must never change. */
function keyFromWords(title = '', body = ''): string {
  const opening = oneLine(body).normalize().slice(0, 80)
  return oneLine(`${title} ${opening}`).normalize().toLowerCase()
}

export function agentsOf(reports: Report[]): number {
  return new Set(reports.flatMap(({ agents }) => agents.map((agent) => agent.toLowerCase()))).size
}

export function weightOf(reports: Report[]): number {
  return sum(reports.map(clamped)) + agentsOf(reports)
}

function clamped({ count }: Report): number {
  return Math.min(count, MAX_COUNT_FOR_WEIGHT)
}

export function wordsOf(reports: Report[]): string[] {
  return reports.flatMap(({ text }) => stringsIn(text))
}

/** Changes when a report is rewritten under the same id. */
export function fingerprint(report: Report): string {
  return digest(JSON.stringify(report.text))
}

/** Ties go by key, so that every run finds the same order. */
export function oldestFirst(a: Report, b: Report): number {
  return (
    (a.createdAt ?? Number.MAX_SAFE_INTEGER) - (b.createdAt ?? Number.MAX_SAFE_INTEGER) || a.key.localeCompare(b.key)
  )
}

/** The reports that speak for a cluster, however large it is. The judge reads just these. */
export function sampleOf(reports: Report[]): Report[] {
  return reports.toSorted((a, b) => clamped(b) - clamped(a) || oldestFirst(a, b)).slice(0, SAMPLE_SIZE)
}

/** Reports for a prompt, one JSON object a line, numbered from 1. */
export function numbered(reports: Report[], maxFieldChars = Number.POSITIVE_INFINITY): string {
  const rows = reports.map(({ kind, text }, index) =>
    JSON.stringify({ report: index + 1, kind, ...text }, (_, value) =>
      typeof value === 'string' ? clip(value, maxFieldChars) : value,
    ),
  )
  return rows.join('\n')
}
