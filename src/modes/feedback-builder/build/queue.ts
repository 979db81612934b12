import type { Halted } from '../../../change/outcome.js'
import { haltOnError, isHalted, meaningOf, noteAttempt, type Outcome } from '../../../change/outcome.js'
import { workThrough } from '../../../change/queue.js'
import { Passages } from '../../../core/text/passages.js'
import { clip } from '../../../core/text/text.js'
import type { Context } from '../../mode.js'
import { runIsPublic } from '../../privacy.js'
import { type Backlog, buildOf, byPriority, type Cluster, judgedReports } from '../backlog/backlog.js'
import type { Settings } from '../inputs.js'
import { weightOf, wordsOf } from '../sources/reports.js'
import type { ClusterRecord } from '../state.js'
import { branchOf, requestFor, withFeedback } from './request.js'

export interface Queued {
  backlog: Backlog
  cluster: Cluster
}

export interface Build extends Queued {
  outcome: Outcome
}

/** Every accepted cluster with no pull request, across repos. Work that is already on a branch goes first. */
export function queueOf(backlogs: Backlog[], minWeight: number): Queued[] {
  const isReady = ({ backlog, cluster }: Queued): boolean => {
    const { record, reports, pull, due, stranded } = cluster
    if (pull || reports.length === 0) return false
    const accepted = record.verdict === 'BUILD' && !due && !backlog.isExhausted(cluster)
    return stranded !== undefined || (accepted && weightOf(reports) >= minWeight)
  }
  return backlogs
    .flatMap((backlog) => backlog.clusters.map((cluster) => ({ backlog, cluster })))
    .filter(isReady)
    .sort(({ cluster: a }, { cluster: b }) => Number(!a.stranded) - Number(!b.stranded) || byPriority(a, b))
}

/** Works down the queue until `max-prs` are open. */
export async function buildQueue(backlogs: Backlog[], settings: Settings, context: Context): Promise<Build[]> {
  const queue = queueOf(backlogs, settings.minWeight)
  const { done } = await workThrough(
    {
      jobs: queue.map((queued) => ({ ...queued, repo: queued.backlog.history.repo.name, selfPicked: true })),
      build: (queued) => build(queued, context),
      enoughForRun: (builds) => builds.filter(({ outcome }) => meaningOf(outcome).delivers).length >= settings.maxPulls,
    },
    context.checkouts,
  )
  return [...done.values()]
}

async function build({ backlog, cluster }: Queued, context: Context): Promise<Build> {
  const { pipeline } = context
  const { repo } = backlog.history
  const publicly = !repo.isPrivate || (await runIsPublic(context).catch(() => true))
  const proposal = await readJudgedTraces(cluster).then(
    () => pipeline.propose(requestFor(cluster, repo, publicly)),
    haltOnError,
  )
  const outcome = isHalted(proposal)
    ? proposal
    : await pipeline.publish(withFeedback(proposal, cluster, repo, publicly))
  learn(backlog, cluster, outcome)
  return { backlog, cluster, outcome }
}

/** Anyone may be able to send an event, so the builder gets the one that the judge read, and not a newer one. */
async function readJudgedTraces(cluster: Cluster): Promise<void> {
  for (const report of judgedReports(cluster)) {
    const id = cluster.record.members.find(({ key }) => key === report.key)?.judgedTrace
    if (report.trace?.id !== id) report.trace = id ? await report.readTrace?.(id) : undefined
  }
}

function learn(backlog: Backlog, cluster: Cluster, outcome: Outcome): void {
  const { attempts } = backlog
  if (outcome.kind !== 'previewed') cluster.pull = outcome.pull
  if (outcome.kind === 'pull-refused') cluster.record.branch = branchOf(cluster)
  const judged = judgedReports(cluster)
  const note = isHalted(outcome) ? clip(new Passages(wordsOf(judged)).removeFrom(outcome.reason), 400) : ''
  const verdict = isHalted(outcome) && verdictFrom(outcome)
  if (verdict) {
    Object.assign(cluster.record, { ...verdict, note, options: attempts.optionsHash })
    backlog.markJudged(cluster, judged)
    // The verdict now keeps it out of the queue. New reports may overturn that, so one attempt is left.
    attempts.note(buildOf(cluster), { reason: note })
  } else noteAttempt(attempts, buildOf(cluster), outcome, note)
}

/** The builder has seen more of the code than the judge, so where it answers in place of a change, it overrules. */
function verdictFrom(outcome: Halted): Partial<ClusterRecord> | undefined {
  const { is } = meaningOf(outcome)
  if (is === 'question') return { verdict: 'NEEDS-INFO' }
  if (is !== 'answer') return undefined
  const { evidence } = outcome
  if (!evidence) return { verdict: 'OUT-OF-SCOPE' }
  return { verdict: 'ALREADY-DONE', evidence: evidence.lines.slice(0, 5), sha: evidence.sha }
}
