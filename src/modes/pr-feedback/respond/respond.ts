import { isHalted, isPublished, meaningOf, noteAttempt, type Outcome } from '../../../change/outcome.js'
import { failuresOf } from '../../../change/outcome-summary.js'
import type { Failure } from '../../../core/errors.js'
import { failure, Problem } from '../../../core/errors.js'
import { sameName, shortSha } from '../../../core/repo.js'
import { count, digest } from '../../../core/text/text.js'
import { readPull } from '../../../github/pulls/read.js'
import {
  deleteReply,
  readThreads,
  replyInThread,
  resolveThread,
  type Thread,
} from '../../../github/pulls/review-threads.js'
import type { Attempts } from '../../../record/attempts.js'
import { MAX_AUTOMATIC_REPAIRS } from '../../../record/stamp.js'
import { repairNamesOfVersion1 } from '../../../record/version-1.js'
import type { Context } from '../../mode.js'
import { type Fix, fixesIn } from '../rank/fix-set.js'
import type { Row } from '../rank/rows.js'
import type { Facts } from '../read/gather.js'
import { lastOf, type Unfinished } from '../read/items.js'
import type { People } from '../read/people.js'
import { earlierAttempt, HOW_TO_RETRY } from '../retries.js'
import type { Judgement, State } from '../state.js'
import { fixedRows, repairKeys, requestFor } from './repair.js'
import { type Answer, answersFor, type Fixed, finishing, replyBody } from './replies.js'

interface Situation {
  facts: Facts
  people: People
  state: State
  attempts: Attempts
  judgements: Map<string, Judgement>
  /** A failure cut the judging short. */
  interrupted: boolean
  unfinished: Unfinished[]
}

/** Acts on the selected rows: one commit, then the replies, then the resolves. It marks as held what it cannot do. */
export class Responder {
  /** Whether there was anything to do. */
  attempted = false
  outcome: Outcome | undefined
  fixed: Fixed = { ids: new Set(), sha: undefined }
  /** What was done, or in a dry run what would be. */
  readonly answers: (Answer & { resolved?: boolean })[] = []
  readonly failures: Failure[] = []

  constructor(
    private readonly rows: Row[],
    private readonly situation: Situation,
    private readonly context: Context,
  ) {}

  async run(): Promise<void> {
    const { rows, situation, context } = this
    const owed = situation.unfinished.filter(({ thread }) => !situation.state.resolved.includes(thread.id))
    const fixes = fixesIn(rows.filter(({ selected }) => selected))
    const batch = (): Answer[] => [...owed.map(finishing), ...answersFor(rows, this.fixed, situation)]
    if (fixes.length === 0 && batch().length === 0) return
    this.attempted = true
    try {
      const reason = reasonToHoldBack(situation)
      if (reason) throw new Problem(`Nothing was pushed or posted. ${reason}`)
      if (fixes.length > 0 && !(await this.repair(fixes))) return
      if (context.dryRun) this.answers.push(...batch())
      else if (batch().length > 0) await this.post(batch())
    } catch (error) {
      this.failures.push(failure('respond', error))
    }
  }

  /** False when nothing may be posted, because a change that was due is not on the branch. */
  private async repair(fixes: Fix[]): Promise<boolean> {
    const { facts, attempts } = this.situation
    const hold = (reason: string): void => {
      for (const row of fixes.flat()) if (!this.fixed.ids.has(row.id)) row.held = reason
    }
    if (facts.repairs.length >= MAX_AUTOMATIC_REPAIRS) {
      hold(`the pull request has had its ${count(MAX_AUTOMATIC_REPAIRS, 'repair round')}`)
      return true
    }
    const work = this.workName(fixes)
    const earlier = earlierAttempt(attempts, work, this.context)
    if (earlier) {
      hold('no fix came of an earlier try at this commit')
      if (earlier.answered) return true
      throw new Problem(
        `Nothing was pushed or posted. An earlier run tried these fixes: ${earlier.reason} ${HOW_TO_RETRY}`,
      )
    }

    const outcome = await this.build(fixes)
    this.outcome = outcome
    this.failures.push(...failuresOf(outcome, 'respond'))
    if (isHalted(outcome)) {
      noteAttempt(attempts, work, outcome, outcome.reason)
      hold('not fixed')
      // A builder that looked and saw no change to make is no reason to keep the other replies back.
      return meaningOf(outcome).is !== 'problem'
    }
    const ids = new Set(fixedRows(fixes, outcome.writeUp).map(({ id }) => id))
    this.fixed = { ids, sha: isPublished(outcome) ? outcome.sha : undefined }
    hold('left out of the commit')
    return true
  }

  private async build(fixes: Fix[]): Promise<Outcome> {
    const { pipeline } = this.context
    const proposal = await pipeline.propose(requestFor(fixes, this.keysOf(fixes.flat()), this.situation.facts.pull))
    if (isHalted(proposal)) return proposal
    const keys = this.keysOf(fixedRows(fixes, proposal.change?.writeUp))
    return pipeline.publish({ ...proposal, stamp: { ...proposal.stamp, keys } })
  }

  private keysOf(done: Row[]): string[] {
    return repairKeys(done, this.rows, this.situation.people)
  }

  /** Names these fixes, at this head and in the reviewers' present words, in the record of attempts. */
  private workName(fixes: Fix[]): string {
    const { facts, judgements, attempts } = this.situation
    const parts = [facts.pull.sha, ...this.keysOf(fixes.flat())]
    const comments = fixes.flat().map(({ item }) => judgements.get(item?.key ?? '')?.commentHash ?? '')
    const name = `repair-${digest(...parts, ...comments)}`
    attempts.inherit(name, repairNamesOfVersion1(parts, comments, this.context.options))
    return name
  }

  /** Looks again first: the head may have moved, or a person or a racing run may have written in a thread. */
  private async post(batch: Answer[]): Promise<void> {
    const { github } = this.context
    const { facts, state } = this.situation
    const [threads] = await Promise.all([
      readThreads(github, facts.pull),
      requireHead(facts, this.fixed.sha, this.context),
    ])
    const untouched = new Set(threads.filter(({ resolved }) => !resolved).map((thread) => lastOf(thread).id))
    for (const answer of batch.filter(({ thread }) => untouched.has(lastOf(thread).id))) {
      if (answer.text) await replyInThread(github, facts.pull, answer.thread, replyBody(answer))
      this.answers.push(answer)
    }
    await this.deleteRepeats(this.answers.some(({ text }) => text) ? await readThreads(github, facts.pull) : threads)
    for (const answer of this.answers.filter(({ kind }) => kind !== 'held')) {
      await resolveThread(github, answer.thread)
      answer.resolved = true
      state.resolved.push(answer.thread.id)
    }
  }

  /** GitHub has no lock on replies, so two runs can answer the same comment. Only the first answer is kept. */
  private async deleteRepeats(threads: Thread[]): Promise<void> {
    const { facts, people } = this.situation
    const replies = threads.flatMap(({ comments }) => comments).filter((comment) => people.markOf(comment))
    for (const [, ...repeats] of Map.groupBy(replies, (reply) => people.markOf(reply)?.to).values()) {
      for (const repeat of repeats.filter(({ author }) => sameName(author, facts.pull.home.viewer))) {
        await deleteReply(this.context.github, facts.pull, repeat)
      }
    }
  }
}

/** Throws unless the head is the one that was judged, or our own commit on top of it. */
export async function requireHead({ pull }: Facts, pushed: string | undefined, { github }: Context): Promise<void> {
  const { state, sha } = await readPull(github, pull)
  if (state !== 'open') throw new Problem('The pull request was closed during the run, so nothing was posted.')
  if (sha === pull.sha || sha === pushed) return
  throw new Problem(
    `The head moved from ${shortSha(pull.sha)} to ${shortSha(sha)} during the run, so nothing was posted.`,
  )
}

function reasonToHoldBack({ facts: { refusal, pull, unread }, interrupted }: Situation): string | undefined {
  if (refusal) return refusal
  if (pull.fromFork) return 'The pull request comes from a fork.'
  if (unread.length > 0) return `Not read: ${unread.map(({ target }) => target).join(', ')}.`
  return interrupted ? 'Not every item could be judged in full.' : undefined
}
