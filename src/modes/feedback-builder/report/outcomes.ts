import { sameName } from '../../../core/repo.js'
import type { PullLink } from '../../../github/pulls/pull.js'
import { type Backlog, verdictOf } from '../backlog/backlog.js'
import { WITHHELD } from '../backlog/notes.js'
import type { Feed } from '../sources/feed.js'
import type { Verdict } from '../state.js'

/**
 * What became of one report. While it waits for triage, only `source`, `id` and `repo` are set. `note` is also null if
 * it rests on a private report.
 */
interface ReportOutcome {
  source: string
  id: string
  repo: string
  cluster: string | null
  verdict: Verdict | null
  note: string | null
  pr: string | null
  pr_state: PullLink['state'] | null
}

const WAITING = { cluster: null, verdict: null, note: null, pr: null, pr_state: null }

/** One entry for each open report of a repo, so that a later step can tell whoever filed it. */
export function outcomesOf(backlog: Backlog, feeds: Feed[], withPrivateNotes: boolean): ReportOutcome[] {
  const byKey = new Map(
    backlog.clusters.flatMap((cluster) => {
      const { record, reports, pull } = cluster
      const note = backlog.noteOf(cluster)
      const outcome = {
        cluster: record.slug,
        verdict: verdictOf(cluster),
        note: note === WITHHELD ? (withPrivateNotes && cluster.privateNote) || null : note,
        pr: pull?.url ?? null,
        pr_state: pull?.state ?? null,
      }
      return reports.map(({ key }) => [key, outcome] as const)
    }),
  )
  const repo = backlog.history.repo.name
  return feeds
    .filter(({ source }) => sameName(source.repo, backlog.repoKey))
    .flatMap(({ reports }) => reports)
    .map(({ source, id, key }) => ({ source, id, repo, ...(byKey.get(key) ?? WAITING) }))
}
