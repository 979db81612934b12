import { endsModelUse, ModelError } from '../../../agent/errors.js'
import { isHalted, isPublished, type Outcome, usedATry } from '../../../change/outcome.js'
import { Passages } from '../../../core/text/passages.js'
import { clip, digest } from '../../../core/text/text.js'
import type { Context } from '../../mode.js'
import { runIsPublic } from '../../privacy.js'
import { type Backlog, byPriority, type Cluster, isExhausted, vettedReports } from '../backlog/backlog.js'
import type { Settings } from '../inputs.js'
import { weightOf, wordsOf } from '../sources/reports.js'
import { branchOf, changeFor } from './request.js'

export interface Queued {
  backlog: Backlog
  cluster: Cluster
}

export interface Build extends Queued {
  outcome: Outcome
}

/** Every accepted cluster with no pull request, across repos. Work that is already on a branch goes first. */
export function queueOf(backlogs: Backlog[], minWeight: number): Queued[] {
  const isReady = ({ record, reports, pull, due, stranded }: Cluster): boolean => {
    if (pull || reports.length === 0) return false
    const accepted = record.verdict === 'BUILD' && !due && !isExhausted(record)
    return stranded !== undefined || (accepted && weightOf(reports) >= minWeight)
  }
  return backlogs
    .flatMap((backlog) => backlog.clusters.filter(isReady).map((cluster) => ({ backlog, cluster })))
    .sort(({ cluster: a }, { cluster: b }) => Number(!a.stranded) - Number(!b.stranded) || byPriority(a, b))
}

/** Works down the queue until `max-prs` are open. A failed build makes way for the next. */
export async function buildQueue(backlogs: Backlog[], settings: Settings, context: Context): Promise<Build[]> {
  const builds: Build[] = []
  const closed = new Set<Backlog>()
  const { budget } = context.model
  for (const { backlog, cluster } of queueOf(backlogs, settings.minWeight)) {
    if (closed.has(backlog)) continue
    const { repo } = backlog.history
    const publicly = !repo.isPrivate || (await runIsPublic(context).catch(() => true))
    const spentBefore = budget.spentUsd
    const outcome = await context.pipeline.run(...changeFor(cluster, repo, publicly))
    builds.push({ backlog, cluster, outcome })
    learn(backlog, cluster, outcome, budget.mostlySpentSince(spentBefore))
    if (cluster.record.failures.length > 0) cluster.record.triedWith = settingsHash(context)
    if (closesRepo(outcome)) closed.add(backlog)
    const pushed = builds.filter(({ outcome: { kind } }) => kind === 'opened' || kind === 'pull-refused')
    if (pushed.length >= settings.maxPulls || (isHalted(outcome) && endsModelUse(outcome.error))) break
  }
  return builds
}

function learn(backlog: Backlog, cluster: Cluster, outcome: Outcome, hadTheBudget: boolean): void {
  if (isPublished(outcome)) cluster.pull = { ...outcome.pull, state: 'open' }
  if (!isHalted(outcome)) return
  const { kind } = outcome
  const reason = clip(new Passages(wordsOf(vettedReports(cluster))).removeFrom(outcome.reason), 400)
  cluster.pull = outcome.pull
  if (kind === 'pull-refused') cluster.record.branch = branchOf(cluster)
  const unanswered = kind === 'needs-info' || kind === 'not-reproduced'
  if (unanswered) {
    Object.assign(cluster.record, { verdict: 'NEEDS-INFO', note: reason })
    backlog.markJudged(cluster, vettedReports(cluster))
  }
  if (unanswered || kind === 'nothing-to-do' || usedATry(outcome, hadTheBudget)) cluster.record.failures.push(reason)
}

/** A maintainer who changes the commands, the paths or the instructions wants failed builds tried again. */
export function renewAttempts({ clusters }: Backlog, context: Context): void {
  const current = settingsHash(context)
  for (const { record } of clusters) {
    if (record.triedWith && record.triedWith !== current) Object.assign(record, { failures: [], triedWith: undefined })
  }
}

function settingsHash({ pipeline: { settings } }: Context): string {
  const { setupCommand, checkCommand, allowedPaths, protectedPaths, sandbox, baseBranch, instructions } = settings
  return digest(
    JSON.stringify([setupCommand, checkCommand, allowedPaths, protectedPaths, sandbox, baseBranch, instructions]),
  )
}

/** Whether the repo's next cluster would only meet the same end. */
function closesRepo(outcome: Outcome): boolean {
  if (outcome.kind === 'failed') return !(outcome.error instanceof ModelError)
  return ['capped', 'blocked', 'base-red', 'pull-refused'].includes(outcome.kind)
}
