import type { Proposal, Section } from '../../../change/proposal.js'
import type { ChangeRequest } from '../../../change/request.js'
import { citationUrl, formatCitation } from '../../../core/citation.js'
import * as md from '../../../core/text/markdown.js'
import { clip, count } from '../../../core/text/text.js'
import { isoDate } from '../../../core/time.js'
import type { RepoInfo } from '../../../github/repos/repos.js'
import { type Backlog, type Cluster, judgedReports } from '../backlog/backlog.js'
import { WITHHELD } from '../backlog/notes.js'
import { BRANCH_FOLDER, LABEL, MODE } from '../names.js'
import { issuesOf, numbered, oldestFirst, type Report, reportersOf, wordsOf } from '../sources/reports.js'

/** Keeps the marker to about half of what a pull request's body may hold. */
const MAX_KEYS = 2000
const REPORTS_LISTED = 30

export function branchOf({ record, reports, stranded }: Cluster): string {
  return stranded?.name ?? record.branch ?? BRANCH_FOLDER + reports.toSorted(oldestFirst)[0]?.key
}

/** What to ask the pipeline for. */
export function requestFor(cluster: Cluster, backlog: Backlog): ChangeRequest {
  const { record, stranded } = cluster
  const reports = cluster.reports.toSorted(oldestFirst)
  const judged = judgedReports(cluster)
  const isBug = record.kind === 'bug'
  const note = cluster.privateNote ?? record.note
  const diagnosis = note !== WITHHELD && `An earlier model's diagnosis, to check against the code: ${note}`
  return {
    destination: {
      kind: 'new-pull',
      repo: backlog.history.repo.name,
      branch: branchOf(cluster),
      finishOnly: stranded !== undefined,
      label: LABEL,
    },
    work: {
      mode: MODE,
      name: record.slug,
      kind: record.kind,
      keys: reports.slice(0, MAX_KEYS).map(({ key }) => key),
      issue: issuesOf(judged)[0],
    },
    instruction: isBug
      ? 'Fix the bug that these reports describe, with a test that fails without the fix.'
      : 'Make the one change that these reports ask for.',
    // The triage note was written with the reports in view, so it is trusted no more than they are.
    evidence: md.blocks([numbered(judged), diagnosis]),
    confidential: wordsOf(judged.filter((report) => backlog.isHidden(report))),
    report: wordsOf(judged).join('\n'),
    cited: record.evidence,
    selfPicked: true,
    type: isBug ? 'fix' : 'feat',
  }
}

/** Adds the reports and the verdict to what the pull request will say. */
export function withFeedback(proposal: Proposal, cluster: Cluster, backlog: Backlog): Proposal {
  const { repo } = backlog.history
  const quotable = judgedReports(cluster).filter((report) => !backlog.isHidden(report))
  // Only issues that the judge read are closed. For a branch that an earlier run left, its commit names them.
  const answered = cluster.stranded
    ? cluster.reports.filter(({ key }) => proposal.stamp.keys.includes(key))
    : judgedReports(cluster)
  // The pipeline writes "Closes" for the stamp's issue, so only the others are listed here.
  const closes = issuesOf(answered).filter((number) => number !== proposal.stamp.issue)
  const sections = [reportsSection(cluster, quotable, closes), { heading: 'Triage', body: reasoning(cluster, repo) }]
  const markers = [`<!-- aeon-feedback:${cluster.record.slug} -->`]
  return { ...proposal, body: { ...proposal.body, sections, markers } }
}

/** The verdict's note, with links to the lines that it rests on. */
export function reasoning({ record }: Cluster, repo: RepoInfo, note = record.note): string {
  const { evidence, sha = 'HEAD', restsOn } = record
  const links = evidence.map((place) => md.link(md.code(formatCitation(place)), citationUrl(repo.url, sha, place)))
  if (restsOn) links.unshift(md.link(`#${restsOn}`, `${repo.url}/issues/${restsOn}`))
  return `${md.prose(note)} ${links.join(', ')}`.trim()
}

function reportsSection({ record, reports }: Cluster, quotable: Report[], closes: number[]): Section {
  const ordered = [...quotable, ...reports.filter((report) => !quotable.includes(report))]
  const lines = ordered.slice(0, REPORTS_LISTED).map((report) => {
    const { id, issue, reporters, createdAt, text } = report
    const name = issue ? `#${issue.number}` : md.code(id)
    const times = `reported ${count(report.count, 'time')}`
    if (!quotable.includes(report)) return issue ? name : `${name} (${times})`
    const about = [
      reporters[0] && md.text(reporters[0]),
      createdAt !== undefined && isoDate(createdAt),
      !issue && report.count > 1 && times,
    ].filter(Boolean)
    return `${name}${about.length > 0 ? ` (${about.join(', ')})` : ''}: ${md.text(clip(text.title ?? text.body ?? '', 160))}`
  })
  if (reports.length > REPORTS_LISTED) lines.push(`and ${reports.length - REPORTS_LISTED} more`)
  const senders = reportersOf(reports) > 0 ? count(reportersOf(reports), 'reporter') : 'unnamed reporters'
  const overview = `${count(reports.length, 'report')} from ${senders}, kind: ${record.kind}`
  const closing = closes.map((number) => `Closes #${number}`).join('\n')
  return { heading: 'Reports', body: md.blocks([overview, md.bullets(lines), closing]) }
}
