import { citationsIn } from '../../core/citation.js'
import * as md from '../../core/text/markdown.js'
import { isServerError } from '../../github/client/errors.js'
import { withOvertime } from '../../github/client/overtime.js'
import { compare } from '../../github/git/compare.js'
import { keepComment } from '../../github/issues/comments.js'
import type { Condition } from '../../github/pulls/condition.js'
import type { OurPull } from '../../github/pulls/history.js'
import { type PullDetails, readPull } from '../../github/pulls/read.js'
import type { Attempts } from '../../record/attempts.js'
import { FOLLOW_UPS, isAutomaticRepair, MAX_AUTOMATIC_REPAIRS } from '../../record/stamp.js'
import { commitNote, noteFromMessage } from '../commit-note.js'
import { type Halted, halt, isHalted, isPublished, meaningOf, noteAttempt, type Outcome } from '../outcome.js'
import { describeOutcome } from '../outcome-summary.js'
import type { Proposal } from '../proposal.js'
import { describeHead, markSuperseded } from '../publish/revise-body.js'
import { repairRequest } from '../repair.js'
import { type Due, isUnannounced, mergesUnasked, pushedName, wasRedGreen } from './due.js'
import { mergeRequest, type TriedMerge, titledAsMerge, tryMerge } from './merge.js'
import { redChecksOf } from './red-checks.js'
import type { UpkeepServices } from './services.js'
import { basePassesTests } from './superseded.js'

/** What was done about one pull request. */
export type Tending =
  | { job: 'merge' | 'repair'; outcome: Outcome }
  | { job: 'superseded' | 'described' | 'checks-unread'; outcome?: undefined }

/** Without a limit, a forgotten pull request would cost a paid merge each time that its files change on the base. */
const MAX_MERGES = 5

const STUCK = {
  merge: '**This pull request conflicts with its base, and the action could not mend that.**',
  repair: '**A check fails on this pull request, and the action has not mended it.**',
}

/** Does the jobs that are due on one pull request. It pushes at most one commit, as the checks must then run again. */
export class Tender {
  /** What has been done so far. The caller reads it even if a later step throws, such as the comment about a commit. */
  readonly done: Tending[] = []

  constructor(
    private readonly ours: OurPull,
    private readonly condition: Condition,
    private readonly attempts: Attempts,
    private readonly services: UpkeepServices,
  ) {}

  async tend(due: Due): Promise<void> {
    const { condition, services } = this
    let pull = await readPull(services.github, condition)
    if (pull.state !== 'open' || pull.sha !== condition.sha) return
    if (due.catchUp) {
      await this.catchUp(pull)
      pull = await readPull(services.github, condition)
    }
    if (due.look || due.merge) {
      const merge = await tryMerge(pull, services)
      if (due.look && (await this.isSuperseded(merge))) return this.saySuperseded(pull, merge)
      for (const name of due.look ?? []) this.attempts.note(name, { answered: true })
      const conflicts = merge.conflicts.length > 0 || pull.mergeable === 'CONFLICTING'
      if (conflicts) return due.merge ? this.resolve(pull, merge, due.merge) : undefined
    }
    if (due.repair) await this.repair(pull, due.repair)
  }

  private async catchUp(pull: PullDetails): Promise<void> {
    const { github } = this.services
    await describeHead(github, pull, await compare(github, pull.repo, pull.base, pull.sha))
    const head = this.condition.commits.at(-1)
    if (head?.stamp && isUnannounced(this.condition)) {
      await this.say(pushedName(head.sha), noteFromMessage(head.sha, head.stamp.proof, head.message))
    }
    this.done.push({ job: 'described' })
  }

  private async isSuperseded(merge: TriedMerge): Promise<boolean> {
    const bench = wasRedGreen(this.condition) && (await this.services.pipeline.benchFor(merge.base))
    return bench ? basePassesTests(bench, merge) : false
  }

  /** The body is marked last, so that a run which is killed in between leaves the next one something to finish. */
  private async saySuperseded(pull: PullDetails, { base }: TriedMerge): Promise<void> {
    await this.say(
      'superseded',
      `**${md.code(pull.base)} now passes this pull request's tests without it,** as of ${base.sha}. Its change has probably landed in another way, so you may want to close it. The action will no longer keep it fresh, or count it among the three that may be open.`,
    )
    await markSuperseded(this.services.github, { ...pull, stamp: pull.stamp ?? this.ours.stamp })
    // The rest of this run counts open pull requests from the history that it has read already.
    this.ours.stamp.superseded = true
    this.done.push({ job: 'superseded' })
  }

  private async resolve(pull: PullDetails, merge: TriedMerge, name: string): Promise<void> {
    const { services } = this
    if (mergesUnasked(this.condition) >= MAX_MERGES) {
      const reason = `It has had ${MAX_MERGES} merges that nobody asked for, and now waits for a person.`
      return this.finish('merge', name, halt('nothing-to-do', reason))
    }
    const request = await mergeRequest(pull, merge, { mode: this.ours.stamp.mode, keys: [] }, services)
    await this.finish(
      'merge',
      name,
      isHalted(request) ? request : titledAsMerge(await services.pipeline.propose(request), pull),
    )
  }

  private async repair(pull: PullDetails, name: string): Promise<void> {
    const { condition, services } = this
    const repairs = condition.commits.filter(({ stamp }) => stamp && isAutomaticRepair(stamp))
    const findings = await redChecksOf(pull, services, (check) => Boolean(condition.newlyRed?.includes(check)))
    if (!findings) return void this.done.push({ job: 'checks-unread' })
    if (findings.length === 0) return this.attempts.note(name, { answered: true })
    if (repairs.length >= MAX_AUTOMATIC_REPAIRS) {
      return this.finish(
        'repair',
        name,
        halt('nothing-to-do', `It has had its ${MAX_AUTOMATIC_REPAIRS} automatic repairs.`),
      )
    }
    const work = { mode: this.ours.stamp.mode, name: 'check-repair', kind: FOLLOW_UPS.checkRepair, keys: [] }
    const cited = citationsIn(findings.map(({ log }) => log).join('\n'))
    await this.finish(
      'repair',
      name,
      await services.pipeline.propose(repairRequest({ work, pull, findings, cited, scope: 'some' })),
    )
  }

  /** Publishes, records the attempt, and says on the pull request what came of it. */
  private async finish(job: 'merge' | 'repair', name: string, proposal: Proposal | Halted): Promise<void> {
    const outcome = isHalted(proposal) ? proposal : await this.services.pipeline.publish(proposal)
    this.done.push({ job, outcome })
    noteAttempt(this.attempts, name, outcome)
    // A refusal made before the model was asked would be the same next time, so it is final. An error or a failed setup
    // may not happen again, so those are not.
    const isRefusedUnpaid = isHalted(outcome) && !outcome.spent && !outcome.error && outcome.output === undefined
    if (isRefusedUnpaid) this.attempts.note(name, { answered: true })
    // Paid work that ended on an obstacle in the repo uses up an attempt, or every run would pay again. An outage does
    // not.
    const { stops, uses } = meaningOf(outcome)
    const metObstacle = isHalted(outcome) && stops === 'repo' && !uses && !isServerError(outcome.error)
    if (outcome.spent && metObstacle) this.attempts.note(name)
    if (isPublished(outcome) && outcome.sha && !isHalted(proposal)) {
      await this.say(pushedName(outcome.sha), commitNote(outcome.sha, proposal.stamp.proof, proposal))
    } else if (this.attempts.isSpent(name)) {
      await this.say(`stuck-${job}-${this.condition.sha}`, md.blocks([STUCK[job], describeOutcome(outcome)]))
    }
  }

  private async say(name: string, markdown: string): Promise<void> {
    const { github, secrets } = this.services
    const { repo, number } = this.condition
    await keepComment(
      withOvertime(github),
      { repo, number, isPull: true },
      { name, markdown: secrets.redact(markdown) },
    )
  }
}
