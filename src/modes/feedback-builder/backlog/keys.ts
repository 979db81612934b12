import * as md from '../../../core/text/markdown.js'
import { digest } from '../../../core/text/text.js'
import type { History } from '../../../github/pulls/history.js'
import { fingerprint, hasFingerprint, type Report } from '../sources/reports.js'
import type { ClusterRecord } from '../state.js'

type Members = Map<string, ClusterRecord['members'][number]>

/** Gives each report the key that the cache and our pull requests know it by. */
export function settleKeys(reports: Report[], records: ClusterRecord[], history: History): void {
  const members = new Map(records.flatMap((record) => record.members.map((member) => [member.key, member] as const)))
  const bodies = new Map(history.pulls.flatMap(({ stamp, body }) => stamp.keys.map((key) => [key, body] as const)))
  // Two queries of one endpoint may both list a report. Such twins get one key.
  const twins = Map.groupBy(
    reports.filter(({ siblingKeys }) => siblingKeys),
    (report) => `${report.formerKeys?.[0]} ${fingerprint(report)}`,
  )
  keepFormerKeys(reports, members, bodies)
  for (const same of twins.values()) {
    const known = same.find(({ key }) => members.has(key) || bodies.has(key)) ?? same[0]
    for (const report of same) report.key = known?.key ?? report.key
  }
  for (const report of reports) rekeyRecurrence(report, members, bodies)
}

/**
 * Gives a report with an unknown key one of its former keys, if the cache or a pull request has that key and no other
 * report does. `bodies` maps a key to the body of our pull request for it.
 */
function keepFormerKeys(reports: Report[], members: Members, bodies: Map<string, string>): void {
  const onRecord = (key: string): boolean => members.has(key) || bodies.has(key)
  const wordsMatch = (report: Report, key: string): boolean =>
    hasFingerprint(report, members.get(key)?.judgedHash) ||
    Boolean(report.text.title && bodies.get(key)?.includes(`: ${md.text(report.text.title)}\n`))
  const claims = reports
    .filter(({ key }) => !onRecord(key))
    .flatMap((report) => {
      const moved = report.siblingKeys?.filter((key) => onRecord(key) && wordsMatch(report, key)) ?? []
      const keys = [...(report.formerKeys?.filter(onRecord) ?? []), ...moved]
      return keys.map((key) => ({ report, key, sure: wordsMatch(report, key) }))
    })
  const taken = new Set(reports.map(({ key }) => key).filter(onRecord))
  // Where two reports shared a key and nothing says whose it was, version 1 kept the one that was listed last.
  for (const { report, key } of claims.reverse().sort((a, b) => Number(b.sure) - Number(a.sure))) {
    if (taken.has(key) || onRecord(report.key)) continue
    taken.add(key)
    report.key = key
  }
}

/**
 * Many endpoints count repeats under one id. A report whose count has doubled since its fix was merged is coming in
 * again, so it gets a key of its own, and with that a fresh triage.
 */
function rekeyRecurrence(report: Report, members: Members, built: Map<string, string>): void {
  for (;;) {
    const next = digest(report.key, 'again')
    const answered = members.get(report.key)?.countAtMerge
    const recurs = members.has(next) || built.has(next) || (answered !== undefined && report.count >= 2 * answered)
    if (!recurs) return
    Object.assign(report, { key: next, count: Math.max(report.count - (answered ?? 0), 1) })
  }
}
