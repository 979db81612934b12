import pLimit from 'p-limit'
import { repoBriefing } from '../../../agent/briefing.js'
import { endsModelUse, ModelError } from '../../../agent/errors.js'
import { tagged } from '../../../agent/prompt-parts.js'
import { remember, uniqueBy } from '../../../core/collections.js'
import type { Failure } from '../../../core/errors.js'
import { failure, messageOf, Problem } from '../../../core/errors.js'
import { blocks } from '../../../core/text/markdown.js'
import { count, digest, oneLine } from '../../../core/text/text.js'
import { readChangedFiles } from '../../../github/pulls/read.js'
import type { Attempts } from '../../../record/attempts.js'
import { itemNameOfVersion1 } from '../../../record/version-1.js'
import type { Context } from '../../mode.js'
import type { Facts } from '../read/gather.js'
import type { ReviewItem } from '../read/items.js'
import type { People } from '../read/people.js'
import { earlierAttempt, HOW_TO_RETRY } from '../retries.js'
import type { Judgement, State } from '../state.js'
import { Changes } from './changes.js'
import type { CheckedClaim } from './claims.js'
import { type Counter, dataCounter } from './data.js'
import { laterAnswers, mayRepeat, pointsInThreads, refutationsAt, threadsNear } from './earlier-points.js'
import { Head } from './head.js'
import { ItemJudge, type JudgeContext } from './judge.js'
import { pullBriefing, subjectLines } from './prompt.js'
import { type ChangesOf, inChild } from './stack.js'

const CONVERSATIONS_AT_ONCE = 20
const GUIDANCE_CHARS = 2000
const MAX_OLD_REFUTATIONS = 500
const MAX_OUTSIDERS = 5

/** Gives each item its judgement: a saved one that still holds, or else the model's. */
export class Judging {
  /** By the item's key. An item without one is unjudged. */
  readonly judgements = new Map<string, Judgement>()
  readonly failures: Failure[] = []
  /** How many items went to the model. */
  sentToModel = 0
  /**
   * Whether a passing fault, such as an outage, left an item without its judgement. Nothing is then pushed or posted.
   * A refusal, the cost cap and a failed `data-command` do not count, as the next run would meet them again.
   */
  interrupted = false
  private readonly saved: Judgement[]
  private readonly unsound = new Set<string>()
  private readonly counter: Counter | undefined
  private judgeContext: Promise<JudgeContext> | undefined
  private stopped = false
  private outsiders = 0

  constructor(
    private readonly facts: Facts,
    private readonly people: People,
    private readonly state: State,
    private readonly attempts: Attempts,
    private readonly dataCommand: string | undefined,
    private readonly context: Context,
  ) {
    this.saved = state.judgements
    this.counter = dataCommand && !facts.pull.fromFork ? dataCounter(dataCommand, context) : undefined
  }

  async run(items: ReviewItem[]): Promise<void> {
    const { pull, refusal } = this.facts
    const due: ReviewItem[] = []
    for (const item of items) {
      const saved = this.candidates(item).find(({ sha }) => sha === pull.sha)
      const error = !saved && this.earlierFailure(item)
      if (saved) this.judgements.set(item.key, saved)
      else if (error) this.fail(item.key, error)
      else due.push(item)
    }
    const reason = refusal ?? (!this.context.model.available && 'There is no model to ask. Set anthropic-api-key.')
    if (due.length > 0 && reason) {
      const error = new Problem(`${count(due.length, 'review item was', 'review items were')} not judged. ${reason}`)
      this.fail('review items', error)
    } else if (due.length > 0) {
      await this.judgeAll(due).catch((error) => this.fail('review items', error))
    }
    this.save(items)
  }

  /** Many items can fail for one cause, which is said once. */
  private fail(target: string, error: unknown): void {
    this.interrupted ||= !(error instanceof ModelError) || error.kind === 'service'
    if (!this.failures.some(({ message }) => message === messageOf(error))) this.failures.push(failure(target, error))
  }

  /** Names an item at this head in the record of attempts. */
  private workName(item: ReviewItem): string {
    const parts = [item.key, this.commentHash(item), this.facts.pull.sha]
    const name = `judge-${digest(...parts)}`
    this.attempts.inherit(name, [itemNameOfVersion1(parts, this.context.options)])
    return name
  }

  private earlierFailure(item: ReviewItem): ModelError | undefined {
    const earlier = earlierAttempt(this.attempts, this.workName(item), this.context)
    const message = `An earlier run could not judge it at this commit. ${earlier?.reason} ${HOW_TO_RETRY}`
    return earlier && new ModelError(message, 'reply')
  }

  private async judgeAll(items: ReviewItem[]): Promise<void> {
    const { checkouts, secrets } = this.context
    const head = new Head(await checkouts.open(this.facts.pull.repo, this.facts.pull.sha), secrets)
    // Should the budget run out, it has gone on what blocks the merge.
    const urgentFirst = items.toSorted((a, b) => Number(b.blocking) - Number(a.blocking))
    const judgeOne = async (item: ReviewItem): Promise<void> => {
      try {
        const judgement = (await this.carryOver(this.candidates(item), head)) ?? (await this.judge(item, head))
        if (judgement) this.judgements.set(item.key, judgement)
      } catch (error) {
        if (error instanceof ModelError && error.kind === 'reply') {
          this.attempts.note(this.workName(item), { reason: error.message })
        }
        if (endsModelUse(error)) this.stopped = true
        this.fail(endsModelUse(error) ? 'review items' : item.key, error)
      }
    }
    for (const outsiders of [false, true]) {
      await pLimit(CONVERSATIONS_AT_ONCE).map(
        urgentFirst.filter(({ outsider }) => outsider === outsiders),
        judgeOne,
      )
    }
    if (this.outsiders <= MAX_OUTSIDERS) return
    const left = count(this.outsiders - MAX_OUTSIDERS, 'item was', 'items were')
    const error = new Problem(`${left} not judged. A run takes ${MAX_OUTSIDERS} from people outside the repo.`)
    this.failures.push(failure('outsiders', error))
  }

  private candidates(item: ReviewItem): Judgement[] {
    const saved = this.saved.filter(({ key }) => key === item.key)
    return saved.filter(
      ({ commentHash, contextHash, claims }) =>
        commentHash === this.commentHash(item) && contextHash === this.contextHash(item, claims),
    )
  }

  /** The first of them whose code is as it was. */
  private async carryOver(judgements: Judgement[], head: Head): Promise<Judgement | undefined> {
    for (const judgement of judgements) {
      if ((await head.fingerprint(judgement)) === judgement.codeHash) return { ...judgement, sha: this.facts.pull.sha }
    }
    return undefined
  }

  private async judge(item: ReviewItem, head: Head): Promise<Judgement | undefined> {
    const { facts, people, saved } = this
    const { key, thread } = item
    const commentHash = this.commentHash(item)
    const anchor = thread && (await head.anchor(thread))
    const repeatable = anchor !== undefined && mayRepeat(item, people)
    // A bot may post the very same finding again in a new thread, after the first was refuted.
    const lost = saved.filter(
      (old) =>
        repeatable && old.key !== key && old.anchor === anchor && old.commentHash === commentHash && allRefuted(old),
    )
    const twin = await this.carryOver(lost, head)
    if (twin) {
      const claims = twin.claims.map(({ at, claim, kind }) => ({
        at,
        claim,
        kind,
        same_as: twin.key,
        refuted_before: true,
      }))
      return { ...twin, key, claims, contextHash: this.contextHash(item, claims) }
    }
    if (this.stopped || (item.outsider && ++this.outsiders > MAX_OUTSIDERS)) return undefined

    const refutations = repeatable ? refutationsAt(anchor, item, saved, facts, people) : []
    this.judgeContext ??= this.prepareJudges(head)
    const judge = new ItemJudge(
      await this.judgeContext,
      item,
      thread ? refutations : pointsInThreads(facts),
      laterAnswers(item, facts.comments, people),
    )
    this.sentToModel++
    const claims = await judge.run()
    this.context.log.info(`${key}: ${claims.map(({ verdict, kind }) => verdict ?? kind).join(', ') || 'no claims'}`)
    this.failures.push(...judge.failures)
    this.interrupted ||= judge.lacksHistory
    if (judge.failures.length > 0) this.unsound.add(key)
    const { paths, searches } = judge.basisOf(claims)
    const codeHash = await head.fingerprint({ paths, searches, claims })
    return {
      key,
      commentHash,
      contextHash: this.contextHash(item, claims),
      sha: facts.pull.sha,
      paths,
      searches,
      codeHash,
      anchor,
      claims,
    }
  }

  private async prepareJudges(head: Head): Promise<JudgeContext> {
    const { context, facts, counter } = this
    const read = new Map<number, Promise<Changes>>()
    const changesOf: ChangesOf = (number) =>
      remember(
        read,
        number,
        async () => new Changes(await readChangedFiles(context.github, { repo: facts.pull.repo, number })),
      )
    const [briefing, changes] = await Promise.all([
      repoBriefing(head.checkout, facts.pull.baseSha, GUIDANCE_CHARS),
      changesOf(facts.pull.number),
    ]).catch((error) => {
      this.stopped = true
      throw error
    })
    const maintainer = tagged('maintainer', context.instructions)
    const shared = blocks([briefing, maintainer, pullBriefing(facts, changes, context.secrets)])
    return { context, facts, head, shared, changes, changesOf, counter }
  }

  private commentHash(item: ReviewItem): string {
    const { secrets, instructions = '' } = this.context
    const earlier = item.earlier.map(({ body }) => body)
    // The hash is stored, and has always had this word for a follow-up.
    const kind = item.kind === 'follow-up' ? 'comeback' : item.kind
    return digest(kind, instructions, ...earlier, ...subjectLines(item, secrets).map(oneLine))
  }

  /** Only what these claims turn on, so that a change elsewhere costs nothing. */
  private contextHash(item: ReviewItem, claims: CheckedClaim[]): string {
    const { stack, threads, comments } = this.facts
    const when = (matters: (claim: CheckedClaim) => unknown, value: unknown): string =>
      claims.some(matters) ? JSON.stringify(value ?? null) : ''
    const theirThreads = threads.filter(({ comments }) => comments[0].author === item.who).map(({ id }) => id)
    const answers = laterAnswers(item, comments, this.people).map(({ id }) => id)
    return digest(
      when(({ kind, evidence }) => kind === 'unused' || evidence?.some(inChild), stack.children),
      when(({ verdict }) => verdict === 'confirmed', stack.parent?.number),
      when(({ kind, verdict }) => kind === 'data-shape' && verdict !== 'refuted', this.counter && this.dataCommand),
      when(({ same_as: sameAs }) => !item.thread && !sameAs, [theirThreads, answers]),
      // A fault that nobody had raised may since have got a thread of its own.
      ...(claims.some((claim) => claim.other_fault) ? threadsNear(item, this.facts).map(({ id }) => id) : []),
    )
  }

  /** Keeps this run's judgements, older ones of items that are still open, and the refutations of closed threads. */
  private save(items: ReviewItem[]): void {
    const live = new Set(items.map(({ key }) => key))
    const current = items.flatMap(({ key }) => (this.unsound.has(key) ? [] : (this.judgements.get(key) ?? [])))
    const older = this.saved.filter(({ key }) => !this.judgements.has(key))
    const waiting = older.filter(({ key }) => live.has(key) || this.facts.unread.length > 0)
    const refuted = older.filter(({ anchor, claims }) => anchor && claims.some(({ verdict }) => verdict === 'refuted'))
    const kept = [...current, ...waiting, ...refuted.slice(0, MAX_OLD_REFUTATIONS)]
    this.state.judgements = uniqueBy(kept, ({ key }) => key)
  }
}

function allRefuted({ claims }: Judgement): boolean {
  return claims.length > 0 && claims.every(({ verdict }) => verdict === 'refuted')
}
