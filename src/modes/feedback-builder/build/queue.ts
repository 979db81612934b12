import type { Halted } from '../../../change/outcome.js'
import { haltOnError, isHalted, meaningOf, noteAttempt, type Outcome } from '../../../change/outcome.js'
import { workThrough } from '../../../change/queue.js'
import { Problem } from '../../../core/errors.js'
import type { Context } from '../../mode.js'
import { type Backlog, buildOf, byPriority, type Cluster, judgedReports } from '../backlog/backlog.js'
import { toNote } from '../backlog/notes.js'
import type { Settings } from '../inputs.js'
import { hasFingerprint, weightOf } from '../sources/reports.js'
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

/** The run's builds. The queue may be worked more than once, as triage adds to it. */
export class Builds {
  readonly done: Build[] = []

  constructor(
    private readonly backlogs: Backlog[],
    private readonly settings: Settings,
    private readonly context: Context,
  ) {}

  /** Whether a build found that the money or the time is gone, or that the model cannot be used. */
  get stopped(): boolean {
    return this.done.some(({ outcome }) => meaningOf(outcome).stops === 'run')
  }

  /** What this run may still build. */
  get waiting(): Queued[] {
    const { done } = this
    if (this.context.dryRun || this.stopped || this.isEnough(done)) return []
    return queueOf(this.backlogs, this.settings.minWeight).filter(
      ({ backlog, cluster }) =>
        !done.some(
          (build) => build.cluster === cluster || (build.backlog === backlog && meaningOf(build.outcome).stops),
        ),
    )
  }

  /** Works down the queue until `max-prs` are open. */
  async run(): Promise<void> {
    const { done } = await workThrough(
      {
        jobs: this.waiting.map((queued) => ({ ...queued, repo: queued.backlog.history.repo.name, selfPicked: true })),
        build: (queued) => build(queued, this.context),
        enoughForRun: (builds) => this.isEnough([...this.done, ...builds]),
      },
      this.context.checkouts,
    )
    this.done.push(...done.values())
  }

  private isEnough(builds: Build[]): boolean {
    return builds.filter(({ outcome }) => meaningOf(outcome).delivers).length >= this.settings.maxPulls
  }
}

async function build({ backlog, cluster }: Queued, { pipeline }: Context): Promise<Build> {
  const proposal = await readJudgedTraces(cluster).then(
    () => pipeline.propose(requestFor(cluster, backlog)),
    haltOnError,
  )
  const outcome = isHalted(proposal) ? proposal : await pipeline.publish(withFeedback(proposal, cluster, backlog))
  learn(backlog, cluster, outcome)
  return { backlog, cluster, outcome }
}

/**
 * Fetches the Sentry events that the judge read. The builder must not get a newer one, as anyone may be able to send an
 * event.
 */
async function readJudgedTraces(cluster: Cluster): Promise<void> {
  for (const report of judgedReports(cluster)) {
    const member = cluster.record.members.find(({ key }) => key === report.key)
    const id = member?.judgedTrace
    if (report.trace?.id !== id) report.trace = id ? await report.readTrace?.(id) : undefined
    if (!member || hasFingerprint(report, member.judgedHash)) continue
    // Sentry has retitled the report after a newer event, so go back to the title of the judged one.
    if (report.trace) report.text = { title: report.trace.title }
    else {
      member.judgedTrace = undefined
      throw new Problem(`The event that report ${report.id} was judged on is gone. The next run judges it again.`)
    }
  }
}

function learn(backlog: Backlog, cluster: Cluster, outcome: Outcome): void {
  const { attempts } = backlog
  if (outcome.kind !== 'previewed') cluster.pull = outcome.pull
  if (outcome.kind === 'pull-refused') cluster.record.branch = branchOf(cluster)
  const judged = judgedReports(cluster)
  const note = isHalted(outcome) ? toNote(outcome.reason, judged, backlog) : ''
  const verdict = isHalted(outcome) && verdictFrom(outcome)
  if (verdict) {
    Object.assign(cluster.record, { ...verdict, note, options: attempts.optionsHash })
    cluster.privateNote = undefined
    backlog.markJudged(cluster, judged)
    // The verdict keeps it out of the queue. New reports may overturn the verdict, so this uses only one attempt.
    attempts.note(buildOf(cluster), { reason: note })
  } else noteAttempt(attempts, buildOf(cluster), outcome, note)
}

/**
 * If the builder asks a question or finds nothing to do, that replaces the judge's verdict, as it has seen more of the
 * code.
 */
function verdictFrom(outcome: Halted): Partial<ClusterRecord> | undefined {
  const { is } = meaningOf(outcome)
  if (is === 'question') return { verdict: 'NEEDS-INFO' }
  if (is !== 'answer') return undefined
  const { evidence } = outcome
  if (!evidence) return { verdict: 'OUT-OF-SCOPE' }
  return { verdict: 'ALREADY-DONE', evidence: evidence.lines.slice(0, 5), sha: evidence.sha }
}
