import { digest } from '../../../core/text/text.js'
import type { History } from '../../../github/pulls/history.js'
import type { Report } from '../sources/reports.js'
import type { ClusterRecord } from '../state.js'

/**
 * Many endpoints count repeats under one id. A report whose count has doubled since its fix was merged is coming in
 * again, so it gets a key of its own, and with that a fresh triage.
 */
export function rekeyRecurrences(reports: Report[], records: ClusterRecord[], { pulls }: History): void {
  const members = new Map(records.flatMap((record) => record.members.map((member) => [member.key, member] as const)))
  const built = new Set(pulls.flatMap(({ stamp }) => stamp.keys))
  for (const report of reports) {
    for (;;) {
      const next = digest(report.key, 'again')
      const answered = members.get(report.key)?.countAtMerge
      const recurs = members.has(next) || built.has(next) || (answered !== undefined && report.count >= 2 * answered)
      if (!recurs) break
      Object.assign(report, { key: next, count: Math.max(report.count - (answered ?? 0), 1) })
    }
  }
}
