import { endsModelUse, ModelError } from '../../../agent/errors.js'
import { clip, oneLine } from '../../../core/text/text.js'
import type { Context } from '../../mode.js'
import { type Backlog, type Cluster, kindRank } from '../backlog/backlog.js'
import { hashOfInstructions } from '../backlog/due.js'
import { toNote, withholdJudgesWords } from '../backlog/notes.js'
import { type Report, sampleOf, weightOf } from '../sources/reports.js'
import type { Kind } from '../sources/values.js'
import { groupReports } from './grouping.js'
import { type Group, Groups, joinable, nameOf } from './groups.js'
import { HAZARDS, type Hazard } from './hazards.js'
import type { Judge, Ruling } from './judge.js'

const MAX_KNOWN_SHOWN = 300
const MAX_VAGUE_SHOWN = 30

/** One question for the judge: a group of new reports, a cluster whose verdict no longer holds, or both as one. */
export interface Case {
  group?: Group
  cluster?: Cluster
  /** It is vague, or its cluster has been judged in this run already. */
  canWait?: boolean
}

/** One repo's triage. Each grouping and verdict goes into the state at once, so a later failure loses nothing. */
export class Triage {
  /** How many reports got a verdict. */
  settled = 0
  readonly flagged = new Set<Report>()
  readonly errors: unknown[] = []
  readonly groups: Groups
  /** What has been before the judge in this run, with or without success. */
  private readonly tried = new Set<Group | Cluster | undefined>()

  constructor(
    readonly backlog: Backlog,
    allSourcesRead: boolean,
    private readonly context: Context,
  ) {
    this.groups = new Groups(backlog, allSourcesRead)
  }

  async group(reports: Report[]): Promise<void> {
    const { groups } = this
    const known = this.known()
    if (reports.length === 1 && known.size === 0) return groups.add(undefined, reports)
    try {
      const grouping = await groupReports(this.context.model, reports, known)
      for (const [report, hazard] of grouping.unsafe) this.flag(report, hazard)
      for (const [slug, group] of grouping.groups) groups.add(slug, group.reports, group.vague)
      for (const report of grouping.unplaced) groups.add(undefined, [report])
    } catch (error) {
      if (endsModelUse(error)) throw error
      // The model may refuse because of one report. Trying each half finds that report, which is then judged alone.
      if (reports.length === 1) return groups.add(undefined, reports)
      await this.group(reports.slice(0, reports.length >> 1))
      await this.group(reports.slice(reports.length >> 1))
    }
  }

  /** Reports that join a cluster which will not be built again take its verdict, with no judge. */
  private absorb(): void {
    const { backlog, groups } = this
    const clusters = joinable(backlog)
    for (const group of groups.all) {
      const cluster = clusters.get(nameOf(group))
      if (!cluster || !(cluster.pull || cluster.stranded || backlog.isExhausted(cluster))) continue
      const reports = group.reports.filter((report) => !this.flagged.has(report))
      backlog.assign(cluster, reports)
      groups.remove(group)
      this.settled += reports.length
    }
  }

  /** What waits for the judge, and has not been before it in this run. Groups that need no judge are settled first. */
  cases(): Case[] {
    this.absorb()
    const { backlog, groups, tried } = this
    const clusters = joinable(backlog)
    const grouped = groups.all.map((group) => {
      const cluster = clusters.get(nameOf(group))
      const isLessUrgent = group.record.vague || (cluster !== undefined && tried.has(cluster))
      return { group, cluster, canWait: isLessUrgent && !cluster?.due }
    })
    const joined = new Set(grouped.map(({ cluster }) => cluster))
    const due = backlog.clusters.filter((cluster) => cluster.due && !joined.has(cluster) && !tried.has(cluster))
    return [...grouped.filter(({ group }) => !tried.has(group)), ...due.map((cluster) => ({ cluster }))]
  }

  async decide(item: Case, judge: Judge, sha: string): Promise<void> {
    this.tried.add(item.group).add(item.cluster)
    try {
      for (let reports = reportsOf(item); reports.length > 0;) {
        const shown = sampleOf(reports, item.group?.reports)
        const ruling = await judge(shown, reports)
        const named = new Map(ruling.unsafe?.map(({ report, reason }) => [shown[report - 1], reason]))
        if (named.size === 0 && ruling.verdict !== 'UNSAFE') return void this.record(item, reports, shown, ruling, sha)
        const unsafe = shown.filter((report) => named.size === 0 || named.has(report))
        for (const report of unsafe) this.flag(report, named.get(report) ?? 'harmful')
        // A verdict reached with an unsafe report in view may have been steered by it, so the rest start afresh.
        reports = reports.filter((report) => !unsafe.includes(report))
      }
      if (item.group) this.groups.remove(item.group)
    } catch (error) {
      this.fail(item, error)
    }
  }

  /** A line about each of the heaviest clusters and groups, by the name under which a new report can join it. */
  private known(): Map<string, string> {
    const about = ([first]: Report[], otherwise = ''): string =>
      clip(oneLine(first ? `${first.text.endpoint ?? ''} ${first.text.title ?? first.text.body}` : otherwise), 140)
    const { all } = this.groups
    const groups = [
      ...heaviest(
        all.filter(({ record }) => !record.vague),
        MAX_KNOWN_SHOWN,
      ),
      ...heaviest(
        all.filter(({ record }) => record.vague),
        MAX_VAGUE_SHOWN,
      ),
    ]
    const clusters = heaviest([...joinable(this.backlog).values()], MAX_KNOWN_SHOWN)
    return new Map([
      ...groups.map((group) => [nameOf(group), about(group.reports)] as const),
      ...clusters.map(({ record, reports }) => [record.slug, about(reports, record.note)] as const),
    ])
  }

  /** Reports on which the model fails in two runs are set aside, so that they are not paid for every night. */
  private fail(failed: Case, error: unknown): void {
    if (!(error instanceof ModelError) || error.kind !== 'reply') return void this.errors.push(error)
    // A cluster keeps the verdict that it had before these reports came.
    const item = failed.group ? { group: failed.group } : failed
    const reports = reportsOf(item).filter((report) => !this.flagged.has(report))
    const shown = sampleOf(reports)
    this.errors.push(new ModelError(`${error.message} Reports: ${shown.map(({ id }) => id).join(', ')}.`, 'reply'))
    const { attempts } = this.backlog
    const names = shown.map(({ key }) => `triage-${key}`)
    for (const name of names) attempts.note(name)
    if (!names.some((name) => attempts.isSpent(name))) return
    const note = `Two runs got no verdict. ${error.message}`
    const cluster = this.record(item, reports, shown, { verdict: 'NEEDS-INFO', note, noVerdict: true }, undefined)
    cluster.record.options = attempts.optionsHash
    if (failed.group && failed.cluster) this.backlog.rename(cluster, 'no-verdict')
  }

  private record(item: Case, reports: Report[], shown: Report[], ruling: Ruling, sha: string | undefined): Cluster {
    const { backlog, context } = this
    const { verdict, evidence = [], number } = ruling
    const kind = ruling.kind ?? commonKind(reports)
    const note = toNote(ruling.note, shown, backlog)
    // An unsafe report's cluster is named `unsafe-…`, so a report that is now found safe gets a new cluster.
    const stands = item.cluster && backlog.clusters.includes(item.cluster) && item.cluster.record.verdict !== 'UNSAFE'
    const name = item.group?.record.slug ?? ruling.slug ?? ''
    const cluster = (stands && item.cluster) || backlog.create(name, kind, verdict, note)
    Object.assign(cluster.record, {
      kind,
      verdict,
      note,
      evidence: evidence.slice(0, 5),
      sha,
      restsOn: verdict === 'DUPLICATE' || verdict === 'DECLINED' ? number : undefined,
      options: undefined,
      instructions: hashOfInstructions(context.instructions),
      noVerdict: ruling.noVerdict,
    })
    backlog.assign(cluster, reports)
    backlog.markJudged(cluster, shown)
    cluster.privateNote = undefined
    withholdJudgesWords(cluster, backlog)
    if (item.group) this.groups.remove(item.group)
    this.tried.add(cluster)
    this.settled += reports.length
    context.log.info(`${cluster.record.slug}: ${verdict} (weight ${weightOf(reports)})`)
    return cluster
  }

  private flag(report: Report, hazard: Hazard): void {
    const cluster = this.backlog.create(`unsafe-${report.key}`, report.kind, 'UNSAFE', HAZARDS[hazard])
    cluster.record.instructions = hashOfInstructions(this.context.instructions)
    this.backlog.assign(cluster, [report])
    this.groups.ungrouped.delete(report)
    this.settled++
    this.flagged.add(report)
    this.context.log.warning(`Report ${report.id} is unsafe. ${HAZARDS[hazard]}`)
  }
}

function reportsOf({ cluster, group }: Case): Report[] {
  return [...(cluster?.reports ?? []), ...(group?.reports ?? [])]
}

function heaviest<T extends { reports: Report[] }>(items: T[], most: number): T[] {
  return items
    .map((item) => ({ item, weight: weightOf(item.reports) }))
    .sort((a, b) => b.weight - a.weight)
    .slice(0, most)
    .map(({ item }) => item)
}

function commonKind(reports: Report[]): Kind {
  const kinds = [...Map.groupBy(reports, ({ kind }) => kind)].filter(([kind]) => kind !== 'other')
  return kinds.sort(([a, x], [b, y]) => y.length - x.length || kindRank(a) - kindRank(b))[0]?.[0] ?? 'other'
}
