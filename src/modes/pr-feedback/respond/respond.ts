import { isHalted, isPublished, type Outcome, problemsOf, usedATry, writeUpOf } from '../../../change/outcome.js'
import { Problem } from '../../../core/errors.js'
import { shortSha } from '../../../core/repo.js'
import { count, digest } from '../../../core/text/text.js'
import { readThreads, replyInThread, resolveThread } from '../../../github/pulls/review-threads.js'
import { readPullHead } from '../../../github/pulls/write.js'
import type { Context } from '../../mode.js'
import { type Fix, fixesIn } from '../rank/fix-set.js'
import type { Row } from '../rank/rows.js'
import type { Facts, Trouble } from '../read/gather.js'
import { lastOf, type Unfinished } from '../read/items.js'
import type { People } from '../read/people.js'
import { HOW_TO_RETRY, isRerun } from '../retries.js'
import type { Judgement, State } from '../state.js'
import { fixedRows, repairRequest } from './repair.js'
import { type Answer, answersFor, type Fixed, finishing, replyBody } from './replies.js'

const MAX_REPAIR_ROUNDS = 2
/** The builder looked and saw no change to make, which is no reason to keep the other replies back. */
const NO_CHANGE = ['nothing-to-do', 'needs-info']

interface Situation {
  facts: Facts
  people: People
  state: State
  judgements: Map<string, Judgement>
  /** A fault cut the judging short. */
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
  readonly troubles: Trouble[] = []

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
      const obstacle = obstacleIn(situation)
      if (obstacle) throw new Problem(`Nothing was pushed or posted. ${obstacle}`)
      if (fixes.length > 0 && !(await this.repair(fixes))) return
      if (context.dryRun) this.answers.push(...batch())
      else if (batch().length > 0) await this.post(batch())
    } catch (error) {
      this.troubles.push({ target: 'respond', error })
    }
  }

  /** False when nothing may be posted, because a change that was due is not on the branch. */
  private async repair(fixes: Fix[]): Promise<boolean> {
    const { facts, people, state, judgements } = this.situation
    const { pipeline, model } = this.context
    const { repo, number, sha } = facts.pull
    const hold = (reason: string): void => {
      for (const row of fixes.flat()) if (!this.fixed.ids.has(row.id)) row.held = reason
    }
    if (facts.repairs.length >= MAX_REPAIR_ROUNDS) {
      hold(`the pull request has had its ${count(MAX_REPAIR_ROUNDS, 'repair round')}`)
      return true
    }
    const request = repairRequest(fixes, this.rows, people)
    const attempt = digest(sha, ...request.work.keys, JSON.stringify(pipeline.settings))
    const terms = digest(
      model.setup,
      ...fixes.flat().map(({ source }) => judgements.get(source?.key ?? '')?.words ?? ''),
    )
    if (state.fruitless?.attempt === attempt && (state.fruitless.terms ?? terms) === terms && !isRerun(this.context)) {
      const { reason, failed } = state.fruitless
      hold('no fix came of an earlier try at this commit')
      if (failed)
        throw new Problem(`Nothing was pushed or posted. An earlier run tried these fixes: ${reason} ${HOW_TO_RETRY}`)
      return true
    }

    const spentBefore = model.budget.spentUsd
    const outcome = await pipeline.run(request, { kind: 'existing-pull', repo, number, sha })
    this.outcome = outcome
    const cause = isHalted(outcome) ? outcome.error : undefined
    this.troubles.push(...problemsOf(outcome).map((text) => ({ target: 'respond', error: cause ?? new Problem(text) })))
    if (isHalted(outcome)) {
      const failed = !NO_CHANGE.includes(outcome.kind)
      if (!failed || usedATry(outcome, model.budget.mostlySpentSince(spentBefore))) {
        state.fruitless = { attempt, reason: outcome.reason, failed, terms, at: Date.now() }
      }
      hold('not fixed')
      return !failed
    }
    const commit = isPublished(outcome) ? outcome.commit : undefined
    this.fixed = { ids: new Set(fixedRows(fixes, writeUpOf(outcome)?.extra).map(({ id }) => id)), sha: commit?.sha }
    hold('left out of the commit')
    return true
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
    for (const answer of this.answers.filter(({ kind }) => kind !== 'held')) {
      await resolveThread(github, answer.thread)
      answer.resolved = true
      state.resolved.push(answer.thread.id)
    }
  }
}

/** Throws unless the head is the one that was judged, or our own commit on top of it. */
export async function requireHead({ pull }: Facts, pushed: string | undefined, { github }: Context): Promise<void> {
  const { open, sha } = await readPullHead(github, pull.repo, pull.number)
  if (!open) throw new Problem('The pull request was closed during the run, so nothing was posted.')
  if (sha === pull.sha || sha === pushed) return
  throw new Problem(
    `The head moved from ${shortSha(pull.sha)} to ${shortSha(sha)} during the run, so nothing was posted.`,
  )
}

function obstacleIn({ facts: { refusal, pull, unread }, interrupted }: Situation): string | undefined {
  if (refusal) return refusal
  if (pull.fromFork) return 'The pull request comes from a fork.'
  if (unread.length > 0) return `Not read: ${unread.map(({ target }) => target).join(', ')}.`
  return interrupted ? 'Not every item could be judged in full.' : undefined
}
