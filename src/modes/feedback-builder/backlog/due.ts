import { digest, oneLine } from '../../../core/text/text.js'
import type { GitHub } from '../../../github/client/client.js'
import { stillOpen } from '../../../github/issues/issues.js'
import { hasFingerprint } from '../sources/reports.js'
import { type Backlog, type Cluster, judgedReports } from './backlog.js'

/** Marks the clusters whose verdict no longer holds. */
export function markDue({ clusters, attempts }: Backlog, lapsed: Cluster[], instructions: string | undefined): void {
  const current = hashOfInstructions(instructions)
  const named = new Set(instructions?.match(/[\w-]+/g))
  for (const cluster of clusters) {
    const { record, reports, pull, stranded } = cluster
    // Version 1 did not save a hash of the instructions. Its verdicts count as given under today's.
    record.instructions ??= current
    // New instructions reopen an unsafe report only if they name its id, as each judgement gives a prompt injection
    // another chance.
    const overruled =
      record.instructions !== current && (record.verdict !== 'UNSAFE' || reports.some(({ id }) => named.has(id)))
    const { options = attempts.optionsHash } = record
    const open = !pull && !stranded && reports.length > 0
    cluster.due =
      open && (overruled || lapsed.includes(cluster) || hasOutgrownVerdict(cluster) || options !== attempts.optionsHash)
  }
}

export function hashOfInstructions(instructions = ''): string {
  return digest(oneLine(instructions))
}

/** `DUPLICATE` lasts while its issue is open, and `DECLINED` until the decline is lifted. */
export async function lapsedVerdicts({ clusters, history }: Backlog, github: GitHub): Promise<Cluster[]> {
  const live = clusters.filter(({ reports }) => reports.length > 0)
  const duplicates = live.filter(({ record }) => record.verdict === 'DUPLICATE')
  const open = await stillOpen(
    github,
    history.repo.name,
    duplicates.flatMap(({ record }) => record.restsOn ?? []),
  )
  const declined = history.pulls.filter(({ state }) => state === 'declined').map(({ number }) => number)
  return live.filter(({ record: { verdict, restsOn = 0 } }) =>
    verdict === 'DUPLICATE' ? !open.includes(restsOn) : verdict === 'DECLINED' && !declined.includes(restsOn),
  )
}

function hasOutgrownVerdict(cluster: Cluster): boolean {
  const { record, reports } = cluster
  if (record.verdict === 'UNSAFE' || record.verdict === 'DECLINED') return false
  const members = new Map(record.members.map((member) => [member.key, member]))
  const answered = reports.some((report) => {
    const judgedHash = members.get(report.key)?.judgedHash
    return report.issue && judgedHash && !hasFingerprint(report, judgedHash)
  })
  if (answered) return true
  if (record.verdict !== 'BUILD' && record.verdict !== 'NEEDS-INFO') return false
  // All that the judge read has been rewritten or withdrawn.
  if (judgedReports(cluster).length === 0) return true
  const hasDoubled = reports.some(({ key, count }) => count >= 2 * (members.get(key)?.judgedCount ?? 0))
  return record.verdict === 'NEEDS-INFO' && hasDoubled
}
