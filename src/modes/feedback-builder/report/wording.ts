import { isPublished } from '../../../change/outcome.js'
import { describeOutcome } from '../../../change/outcome-summary.js'
import { sum } from '../../../core/collections.js'
import * as md from '../../../core/text/markdown.js'
import { count } from '../../../core/text/text.js'
import { verdictOf } from '../backlog/backlog.js'
import type { Queued } from '../build/queue.js'
import { reasoning } from '../build/request.js'
import { weightOf } from '../sources/reports.js'
import type { FinishedRun } from './finished-run.js'

interface View extends FinishedRun {
  code: string
  shown: Queued[]
  result: {
    sources: { source: string; repo: string; status: string; total: number; new: number }[]
    unsafe: { id: string; reason: string }[]
  }
}

const OBSTACLES: Record<string, string> = {
  budget: 'at max-cost-usd',
  time: 'at max-minutes',
  service: "by the model's API",
  reply: 'as the model gave no usable answer',
  'base-red': 'as its checks cannot run',
  blocked: 'as its setup, commands or permissions need fixing',
  'checks-failed': 'as a change failed its checks',
  refused: 'as a change broke the rules',
  'pull-refused': 'as GitHub refused the pull request',
}

export function summary(view: View): string {
  const { builds, feeds, result } = view
  const waiting = sum(view.repos.map(({ backlog }) => backlog?.untriaged.size ?? 0))
  const sources = result.sources.map((row) => [md.code(row.source), md.text(row.repo), row.status, row.total, row.new])
  const notes = feeds.flatMap(({ source, notes }) => notes.map((note) => `${md.code(source.name)}: ${note}`))
  return md.blocks([
    '## feedback-builder',
    headline(view),
    ...builds.map(({ cluster, outcome }) => `${md.code(cluster.record.slug)}: ${describeOutcome(outcome)}`),
    triageTable(view),
    waiting > 0 && `${count(waiting, 'report is', 'reports are')} still untriaged, for a later run.`,
    result.unsafe.length > 0 &&
      `### Unsafe reports\n\n${md.bullets(result.unsafe.map(({ id, reason }) => `${md.code(id)}: ${reason}`))}`,
    `### Sources\n\n${md.table(['Source', 'Repo', 'Status', 'Open', 'New'], sources)}`,
    md.bullets(notes),
  ])
}

function headline({ result, builds, queue, feeds, commented }: View): string {
  if (feeds.every(({ error }) => error)) return 'No source could be read.'
  const fresh = sum(result.sources.map((source) => source.new))
  const opened = builds.filter(({ outcome }) => isPublished(outcome)).length
  const parts = [
    fresh > 0 ? count(fresh, 'new report') : 'No new reports',
    `${opened > 0 ? count(opened, 'pull request') : 'no pull request'} opened`,
    queue.length > 0 && `${count(queue.length, 'cluster')} waiting to be built`,
    commented.written > 0 && `${count(commented.written, 'issue')} answered`,
    result.unsafe.length > 0 && `${result.unsafe.length} flagged unsafe`,
  ]
  return `**${parts.filter(Boolean).join(', ')}.**`
}

function triageTable({ shown, repos, queue }: View): string | false {
  const queued = new Set(queue.map(({ cluster }) => cluster))
  const rows = shown
    .filter(({ cluster }) => cluster.reports.length > 0 || cluster.pull?.state === 'open')
    .map(({ backlog, cluster }) => {
      const { record, reports, pull } = cluster
      const { repo } = backlog.history
      const name = `${repos.length > 1 ? `${md.text(repo.name)} ` : ''}${md.code(record.slug)}`
      const state = pull ? md.link(`#${pull.number} ${pull.state}`, pull.url) : queued.has(cluster) ? 'queued' : ''
      return [
        name,
        `**${verdictOf(cluster)}**`,
        record.kind,
        weightOf(reports),
        reports.length,
        state,
        reasoning(cluster, repo, backlog.noteOf(cluster)),
      ]
    })
  const header = ['Cluster', 'Verdict', 'Kind', 'Weight', 'Reports', 'PR', 'Why']
  return rows.length > 0 && `### Triage\n\n${md.table(header, rows)}`
}

/** For a chat step. It holds slugs, counts and our own links, and no outside text. */
export function message({ code, repos, shown, builds, queue, feeds, obstacles }: View): string {
  const flagged = sum(repos.map(({ newlyUnsafe }) => newlyUnsafe))
  const failed = feeds
    .filter(({ error }) => error)
    .map(({ source, status }) => `${source.url?.host ?? source.name}: ${status}`)
  const lines = [
    `*feedback-builder - ${code}*`,
    ...repos.map(({ repo, backlog, fresh }) => {
      const clusters = shown.filter((item) => item.backlog === backlog).length
      return `${backlog?.history.repo.name ?? repo}: ${count(fresh.size, 'new report')}, ${count(clusters, 'cluster')}`
    }),
    ...builds.map(
      ({ cluster, outcome }) =>
        isPublished(outcome) &&
        `Built: ${cluster.record.slug} (weight ${weightOf(cluster.reports)}) - PR ${outcome.pull.url}`,
    ),
    queue.length > 0 && `Queued: ${queue.map(({ cluster }) => cluster.record.slug).join(', ')}`,
    flagged > 0 && `Unsafe: ${flagged} flagged (see the job summary)`,
    ...obstacles.map(
      ({ target, cause }) => `Held up: ${target}, ${OBSTACLES[cause] ?? 'by an error'} (see the job summary)`,
    ),
    failed.length > 0 && `Source errors: ${failed.join(', ')}`,
  ]
  return lines.filter(Boolean).join('\n')
}
