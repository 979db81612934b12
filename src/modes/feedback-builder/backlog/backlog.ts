import { digest, slugify } from '../../../core/text/text.js'
import type { StrandedBranch } from '../../../github/git/branches.js'
import type { History } from '../../../github/pulls/history.js'
import type { PullLink } from '../../../github/pulls/pull.js'
import type { Attempts } from '../../../record/attempts.js'
import { fingerprint, hasFingerprint, issuesOf, type Report, weightOf } from '../sources/reports.js'
import type { Kind } from '../sources/values.js'
import type { ClusterRecord, State, Verdict } from '../state.js'

/** A stored cluster, joined with what the feeds and GitHub say about it now. */
export interface Cluster {
  record: ClusterRecord
  /** Its reports that are in a feed this run. */
  reports: Report[]
  pull?: PullLink
  stranded?: StrandedBranch
  /** Its verdict no longer holds, and the judge has yet to give another. */
  due?: boolean
  /** What the judge said in this run, if that may be neither shown nor saved. */
  privateNote?: string
}

/** One repo's clusters. Changes to it go straight into the state. */
export class Backlog {
  readonly clusters: Cluster[]
  /** Reports that belong to no cluster. They stay here until they have a verdict. */
  readonly untriaged = new Set<Report>()
  /** The issues that are among the reports. */
  readonly issues: Set<number>
  private readonly slugs: Set<string>

  constructor(
    readonly history: History,
    reports: Report[],
    readonly state: State,
    readonly attempts: Attempts,
    /** The repo as the inputs name it, in lower case. */
    readonly repoKey: string,
    /** The names of the private sources, if strangers can read the repo or this run. Otherwise none. */
    readonly hiddenSources: string[],
  ) {
    const unclaimed = new Map(reports.map((report) => [report.key, report]))
    const claim = (key: string): Report[] => {
      const report = unclaimed.get(key)
      unclaimed.delete(key)
      return report ? [report] : []
    }
    this.clusters = state.clusters
      .filter(({ repo }) => repo === repoKey)
      .map((record) => ({ record, reports: record.members.flatMap(({ key }) => claim(key)) }))
    this.issues = new Set(issuesOf(reports))
    this.slugs = new Set(this.clusters.map(({ record }) => record.slug))
    for (const report of unclaimed.values()) this.untriaged.add(report)
  }

  /** Whether a report may only be cited by its id and count. */
  isHidden({ source }: Report): boolean {
    return this.hiddenSources.includes(source)
  }

  create(name: string, kind: Kind, verdict: Verdict, note: string): Cluster {
    const record = {
      repo: this.repoKey,
      slug: this.claimSlug(name),
      kind,
      verdict,
      note,
      evidence: [],
      firstSeen: Date.now(),
      members: [],
    }
    const cluster = { record, reports: [] }
    this.state.clusters.push(record)
    this.clusters.push(cluster)
    return cluster
  }

  /** Moves reports into a cluster, from wherever they were. */
  assign(cluster: Cluster, reports: Report[]): void {
    const held = new Set(cluster.reports)
    for (const report of reports.filter((candidate) => !held.has(candidate))) {
      if (!this.untriaged.delete(report)) this.detach(report)
      cluster.reports.push(report)
      cluster.record.members.push({ key: report.key, source: digest(report.source), count: report.count })
      cluster.record.firstSeen = Math.min(cluster.record.firstSeen, report.createdAt ?? Number.POSITIVE_INFINITY)
    }
  }

  /** Notes that the cluster's verdict covers its reports as they stand, and which of them the judge read. */
  markJudged(cluster: Cluster, read: Report[]): void {
    const reports = new Map(cluster.reports.map((report) => [report.key, report]))
    for (const member of cluster.record.members) {
      const report = reports.get(member.key)
      member.judgedCount = report?.count
      member.judgedHash = report && read.includes(report) ? fingerprint(report) : undefined
      member.judgedTrace = member.judgedHash && report?.trace?.id
    }
    cluster.due = false
  }

  /** Whether its attempts to build are used up. */
  isExhausted(cluster: Cluster): boolean {
    return this.attempts.isSpent(buildOf(cluster))
  }

  noteOf(cluster: Cluster): string {
    const { record, pull } = cluster
    if (pull?.state === 'declined') return 'Its pull request was closed without merging.'
    const failure = !pull && record.verdict === 'BUILD' && this.attempts.last(buildOf(cluster))?.reason
    return failure ? `build-failed: ${failure}` : record.note
  }

  rename(cluster: Cluster, name: string): void {
    const former = buildOf(cluster)
    this.slugs.delete(cluster.record.slug)
    cluster.record.slug = this.claimSlug(name)
    this.attempts.inherit(buildOf(cluster), [former])
  }

  remove(cluster: Cluster): void {
    this.attempts.forget(buildOf(cluster))
    this.slugs.delete(cluster.record.slug)
    this.clusters.splice(this.clusters.indexOf(cluster), 1)
    this.state.clusters.splice(this.state.clusters.indexOf(cluster.record), 1)
  }

  private claimSlug(name: string): string {
    const stem = slugify(name) || 'feedback'
    let slug = stem
    for (let number = 2; this.slugs.has(slug); number++) slug = `${stem}-${number}`
    this.slugs.add(slug)
    return slug
  }

  private detach(report: Report): void {
    const cluster = this.clusters.find(({ reports }) => reports.includes(report))
    if (!cluster) return
    cluster.reports = cluster.reports.filter((other) => other !== report)
    cluster.record.members = cluster.record.members.filter(({ key }) => key !== report.key)
    if (cluster.record.members.length === 0) this.remove(cluster)
  }
}

/** Names a cluster's build in the record of attempts. It is stored, so it must not change. */
export function buildOf({ record }: Pick<Cluster, 'record'>): string {
  return `build-${digest(record.repo, record.slug)}`
}

/**
 * The reports that the judge has read, and that have not been rewritten since. Sentry retitles an issue with each
 * event, which does not count: the builder gets the event that was judged.
 */
export function judgedReports({ record, reports }: Cluster): Report[] {
  const members = new Map(record.members.map((member) => [member.key, member]))
  return reports.filter((report) => {
    const member = members.get(report.key)
    return member?.judgedTrace || hasFingerprint(report, member?.judgedHash)
  })
}

/** If the cluster's pull request was declined, so is the cluster, whatever verdict was stored. */
export function verdictOf({ record, pull }: Cluster): Verdict {
  return pull?.state === 'declined' ? 'DECLINED' : record.verdict
}

/** Bugs, then missing features, then the rest. Within a kind, the heaviest and then the oldest. */
export function byPriority(a: Cluster, b: Cluster): number {
  return (
    kindRank(a.record.kind) - kindRank(b.record.kind) ||
    weightOf(b.reports) - weightOf(a.reports) ||
    a.record.firstSeen - b.record.firstSeen
  )
}

export function kindRank(kind: Kind): number {
  return { bug: 0, missing_feature: 1, confusing: 2, other: 2 }[kind]
}
