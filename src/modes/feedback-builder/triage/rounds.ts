import pLimit from 'p-limit'
import { endsModelUse } from '../../../agent/errors.js'
import { chunks, remember } from '../../../core/collections.js'
import type { Context } from '../../mode.js'
import type { Report } from '../sources/reports.js'
import { inFairOrder } from './fair-order.js'
import { type Judge, judgeFor } from './judge.js'
import type { Case, Triage } from './triage.js'

const ROUND_SIZE = 200
const MAX_ROUNDS = 10
/**
 * The most cases with `canWait` that one run judges, so that a flood of noise does not use up the money every night.
 */
const MAX_THAT_CAN_WAIT = 25
const AT_ONCE = 13

/** A report that waits to be grouped, or with `item`, a case that waits for the judge. */
interface Waiting {
  triage: Triage
  /** What it is ranked by. New reports count with their own weight, and not with that of the cluster which they join. */
  reports: Report[]
  item?: Case
}

/**
 * Triages all repos as one, in fair order. A round groups the next 200 reports, and then judges the cases that are
 * among the first 200 of all that still waits. After the last round come the other cases, and then those that can wait.
 */
export class Rounds {
  /** The reports that this run is still to group, in order. */
  private ungrouped: Waiting[]
  private lateCases = 0
  /** Those whose repo could not be cloned, or could get no pull request. */
  private readonly barred = new Set<Triage>()
  private readonly judges = new Map<Triage, Promise<{ judge: Judge; sha: string } | undefined>>()

  constructor(
    private readonly triages: Triage[],
    private readonly context: Context,
  ) {
    const all = triages.flatMap((triage) =>
      [...triage.groups.ungrouped].map((report) => ({ triage, reports: [report] })),
    )
    this.ungrouped = ordered(all).slice(0, MAX_ROUNDS * ROUND_SIZE)
  }

  /** Whether the run's money, time or model is gone. */
  get stopped(): boolean {
    return this.triages.some(({ errors }) => errors.some(endsModelUse))
  }

  get hasWork(): boolean {
    const cases = this.cases()
    return !this.stopped && (this.canGroup || cases.some(isPressing) || (cases.length > 0 && this.lateRoom > 0))
  }

  /** Goes on until there is no more work, or `shouldPause`. It can then be called again. */
  async run(shouldPause: () => boolean): Promise<void> {
    // A build may have used or removed the clones since the last call.
    this.judges.clear()
    const mayGoOn = (): boolean => !this.stopped && !shouldPause()
    while (this.canGroup && mayGoOn()) {
      await this.group(this.ungrouped.splice(0, ROUND_SIZE))
      const first = ordered([...this.cases().filter(isPressing), ...this.ungrouped]).slice(0, ROUND_SIZE)
      await this.judge(first, mayGoOn)
    }
    if (mayGoOn()) await this.judge(ordered(this.cases().filter(isPressing)), mayGoOn)
    if (mayGoOn()) await this.judge(ordered(this.cases()).slice(0, this.lateRoom), mayGoOn)
  }

  private get active(): Triage[] {
    return this.triages.filter((triage) => !this.barred.has(triage))
  }

  private get canGroup(): boolean {
    return this.ungrouped.length > 0
  }

  private get lateRoom(): number {
    return MAX_THAT_CAN_WAIT - this.lateCases
  }

  private cases(): Waiting[] {
    return this.active.flatMap((triage) =>
      triage.cases().map((item) => ({ triage, item, reports: (item.group ?? item.cluster)?.reports ?? [] })),
    )
  }

  private async group(waiting: Waiting[]): Promise<void> {
    const byRepo = Map.groupBy(waiting, ({ triage }) => triage)
    await pLimit(AT_ONCE).map(byRepo, async ([triage, own]) => {
      if (!(await this.judgeOf(triage))) return
      await triage.group(own.flatMap(({ reports }) => reports)).catch((error) => triage.errors.push(error))
    })
  }

  /**
   * Judges in batches, each ending before the next starts. Otherwise quick verdicts on junk could use up the money
   * while a real report is still being judged.
   */
  private async judge(waiting: Waiting[], mayGoOn: () => boolean): Promise<void> {
    const cases = waiting.flatMap(({ triage, item }) => (item ? { triage, item } : []))
    for (const wave of chunks(cases, AT_ONCE)) {
      if (!mayGoOn()) return
      this.lateCases += wave.filter(({ item }) => item.canWait).length
      await Promise.all(
        wave.map(async ({ triage, item }) => {
          const opened = await this.judgeOf(triage)
          if (opened) await triage.decide(item, opened.judge, opened.sha)
        }),
      )
    }
  }

  /**
   * Clones the repo and makes its judge. It first checks that a pull request could be opened there, and bars the repo
   * if not.
   */
  private judgeOf(triage: Triage): Promise<{ judge: Judge; sha: string } | undefined> {
    const { context } = this
    const { repo } = triage.backlog.history
    return remember(this.judges, triage, async () => {
      try {
        // A build leaves its change in the clone, where the judge would take it for the repo's code.
        await context.checkouts.release(repo.name).catch(() => {})
        if (!context.dryRun) await context.pipeline.preflight(repo)
        const checkout = await context.pipeline.openBase(repo)
        return { judge: await judgeFor(checkout, triage.backlog, context), sha: checkout.sha }
      } catch (error) {
        triage.errors.push(error)
        this.barred.add(triage)
        this.ungrouped = this.ungrouped.filter((waiting) => waiting.triage !== triage)
        return undefined
      }
    })
  }
}

function isPressing({ item }: Waiting): boolean {
  return !item?.canWait
}

function ordered(waiting: Waiting[]): Waiting[] {
  return inFairOrder(waiting, ({ triage, reports }) => ({ repo: triage.backlog.repoKey, reports }))
}
