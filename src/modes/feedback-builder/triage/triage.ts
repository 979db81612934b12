import pLimit from 'p-limit'
import { endsModelUse, ModelError } from '../../../agent/errors.js'
import { groupBy } from '../../../core/collections.js'
import { Problem } from '../../../core/errors.js'
import { Passages } from '../../../core/text/passages.js'
import { clip, count, oneLine } from '../../../core/text/text.js'
import type { Context } from '../../mode.js'
import { type Backlog, type Cluster, kindRank } from '../backlog/backlog.js'
import { hashOfInstructions } from '../backlog/due.js'
import { type Report, sampleOf, weightOf, wordsOf } from '../sources/reports.js'
import type { Kind } from '../sources/values.js'
import { groupReports } from './grouping.js'
import { HAZARDS, type Hazard } from './hazards.js'
import { type Judge, judgeFor, type Ruling } from './judge.js'

const MAX_NEW_PER_SOURCE = 200
const MAX_KNOWN_SHOWN = 300
const JUDGES_AT_ONCE = 13

/** Reports that ask for one change and await a verdict, with the cluster that they join if there is one. */
interface Case {
  slug: string | undefined
  cluster: Cluster | undefined
  fresh: Report[]
}

/** One repo's triage. What gets a verdict goes into the backlog at once, so a later failure loses nothing. */
export class Triage {
  /** How many reports got a verdict. */
  settled = 0
  readonly flagged = new Set<Report>()
  readonly errors: unknown[] = []
  private readonly cases: Case[]

  constructor(
    private readonly backlog: Backlog,
    private readonly context: Context,
    /** Whether the rest of the budget is better left for building. */
    private readonly shouldMakeWay: () => boolean,
  ) {
    this.cases = backlog.clusters
      .filter(({ due }) => due)
      .map((cluster) =>
        cluster.record.verdict === 'UNSAFE'
          ? { slug: undefined, cluster: undefined, fresh: cluster.reports }
          : { slug: cluster.record.slug, cluster, fresh: [] },
      )
  }

  async run(): Promise<void> {
    const { backlog, context } = this
    if (backlog.untriaged.size === 0 && this.cases.length === 0) return
    const { repo } = backlog.history
    await context.log.group(`Triage ${repo.name}`, async () => {
      if (!context.dryRun) await context.pipeline.preflight(repo)
      const checkout = await context.pipeline.openBase(repo)
      const judge = await judgeFor(checkout, backlog, context)
      for (const reports of groupBy(backlog.untriaged, ({ source }) => source).values()) {
        await this.group(reports.sort((a, b) => (b.createdAt ?? 0) - (a.createdAt ?? 0)).slice(0, MAX_NEW_PER_SOURCE))
      }
      // If the budget runs out, it should have gone on what would be built first.
      const rank = (item: Case): number => kindRank(commonKind(reportsOf(item)))
      this.cases.sort((a, b) => rank(a) - rank(b) || weightOf(reportsOf(b)) - weightOf(reportsOf(a)))
      await pLimit(JUDGES_AT_ONCE).map(this.cases, async (item) => {
        if (this.errors.some(endsModelUse) || this.shouldMakeWay()) return
        await this.decide(item, judge, checkout.sha).catch((error) => this.fail(item, error))
      })
    })
  }

  private async group(reports: Report[]): Promise<void> {
    const known = this.knownClusters()
    if (reports.length === 1 && known.size === 0) {
      this.cases.push({ slug: undefined, cluster: undefined, fresh: reports })
      return
    }
    try {
      const { groups, unsafe } = await groupReports(this.context.model, reports, known)
      for (const [report, hazard] of unsafe) this.flag(report, hazard)
      for (const [slug, members] of groups) this.place(slug, members)
      const unplaced = reports.length - unsafe.size - [...groups.values()].flat().length
      if (unplaced > 0)
        this.errors.push(new Problem(`The model left ${count(unplaced, 'report')} out. They stay untriaged.`))
    } catch (error) {
      if (endsModelUse(error)) throw error
      // One report that the model will not touch must not hold up the others, run after run.
      const halves =
        reports.length > 1 ? [reports.slice(0, reports.length >> 1), reports.slice(reports.length >> 1)] : []
      if (halves.length === 0) this.fail({ slug: undefined, cluster: undefined, fresh: reports }, error)
      for (const half of halves) await this.group(half)
    }
  }

  /** A report after a merge says that the fix was not enough, so merged clusters take no more. */
  private joinable(): Cluster[] {
    return this.backlog.clusters.filter(({ record, pull }) => record.verdict !== 'UNSAFE' && pull?.state !== 'merged')
  }

  private knownClusters(): Map<string, string> {
    const about = ({ text }: Report): string => `${text.endpoint ?? ''} ${text.title ?? text.body}`
    const stored = this.joinable()
      .sort((a, b) => weightOf(b.reports) - weightOf(a.reports))
      .slice(0, MAX_KNOWN_SHOWN)
      .map(({ record, reports: [first] }) => [record.slug, first ? about(first) : record.note] as const)
    const pending = this.cases.flatMap(({ slug, fresh: [first] }) =>
      first ? [[slug ?? first.key, about(first)] as const] : [],
    )
    return new Map([...pending, ...stored].map(([slug, line]) => [slug, clip(oneLine(line), 140)]))
  }

  private place(slug: string, reports: Report[]): void {
    const cluster = this.joinable().find(({ record }) => record.slug === slug)
    const pending = this.cases.find((item) => (item.slug ?? item.fresh[0]?.key) === slug)
    if (cluster && (cluster.pull || cluster.stranded || this.backlog.isExhausted(cluster))) {
      this.backlog.assign(cluster, reports)
      this.settled += reports.length
    } else if (pending) pending.fresh.push(...reports)
    else this.cases.push({ slug, cluster, fresh: reports })
  }

  private async decide(item: Case, judge: Judge, sha: string): Promise<void> {
    for (let reports = reportsOf(item); reports.length > 0; ) {
      const shown = sampleOf(reports)
      const ruling = await judge(shown, reports)
      const named = new Map(ruling.unsafe?.map(({ report, reason }) => [shown[report - 1], reason]))
      named.delete(undefined)
      if (named.size === 0 && ruling.verdict !== 'UNSAFE') return void this.record(item, reports, ruling, sha)
      const unsafe = shown.filter((report) => named.size === 0 || named.has(report))
      for (const report of unsafe) this.flag(report, named.get(report) ?? 'harmful')
      // A verdict reached with an unsafe report in view may have been steered by it, so the rest start afresh.
      reports = reports.filter((report) => !unsafe.includes(report))
    }
  }

  /** Reports on which the model fails twice are set aside, so that they are not paid for every night. */
  private fail(failed: Case, error: unknown): void {
    // A cluster keeps the verdict that it had before these reports came.
    const item =
      failed.cluster && failed.fresh.length > 0 ? { ...failed, slug: 'no-verdict', cluster: undefined } : failed
    const reports = reportsOf(item).filter((report) => !this.flagged.has(report))
    if (!(error instanceof ModelError) || error.kind !== 'reply') return void this.errors.push(error)
    const ids = sampleOf(reports).map(({ id }) => id)
    this.errors.push(new ModelError(`${error.message} Reports: ${ids.join(', ')}.`, 'reply'))
    const { attempts } = this.backlog
    const names = reports.map(({ key }) => `triage-${key}`)
    for (const name of names) attempts.note(name)
    if (!names.some((name) => attempts.isSpent(name))) return
    const ruling = {
      verdict: 'NEEDS-INFO',
      note: `Two runs got no verdict. ${error.message}`,
      noVerdict: true,
    } as const
    this.record(item, reports, ruling, undefined).record.options = attempts.optionsHash
  }

  private record(item: Case, reports: Report[], ruling: Ruling, sha: string | undefined): Cluster {
    const { backlog } = this
    const { verdict, evidence = [], number } = ruling
    const kind = ruling.kind ?? commonKind(reports)
    const note = clip(new Passages(wordsOf(sampleOf(reports))).removeFrom(ruling.note), 600)
    const standing = item.cluster && backlog.clusters.includes(item.cluster) ? item.cluster : undefined
    const cluster = standing ?? backlog.create(item.slug ?? ruling.slug ?? '', kind, verdict, note)
    const restsOn = verdict === 'DUPLICATE' || verdict === 'DECLINED' ? number : undefined
    Object.assign(cluster.record, {
      kind,
      verdict,
      note,
      evidence: evidence.slice(0, 5),
      sha,
      restsOn,
      options: undefined,
      instructions: hashOfInstructions(this.context.instructions),
      noVerdict: ruling.noVerdict,
    })
    backlog.assign(cluster, reports)
    backlog.markJudged(cluster, sampleOf(reports))
    this.settled += reports.length
    this.context.log.info(`${cluster.record.slug}: ${verdict} (weight ${weightOf(reports)})`)
    return cluster
  }

  private flag(report: Report, hazard: Hazard): void {
    const cluster = this.backlog.create(`unsafe-${report.key}`, report.kind, 'UNSAFE', HAZARDS[hazard])
    cluster.record.instructions = hashOfInstructions(this.context.instructions)
    this.backlog.assign(cluster, [report])
    this.settled++
    this.flagged.add(report)
    this.context.log.warning(`Report ${report.id} is unsafe. ${HAZARDS[hazard]}`)
  }
}

function reportsOf({ cluster, fresh }: Case): Report[] {
  return [...(cluster?.reports ?? []), ...fresh]
}

function commonKind(reports: Report[]): Kind {
  const kinds = [...groupBy(reports, ({ kind }) => kind)].filter(([kind]) => kind !== 'other')
  return kinds.sort(([a, x], [b, y]) => y.length - x.length || kindRank(a) - kindRank(b))[0]?.[0] ?? 'other'
}
