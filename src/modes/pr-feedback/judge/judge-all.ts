import pLimit from 'p-limit'
import { repoBriefing } from '../../../agent/briefing.js'
import { endsModelUse, ModelError } from '../../../agent/errors.js'
import { tagged } from '../../../agent/prompt-parts.js'
import { remember, uniqueBy } from '../../../core/collections.js'
import { Problem } from '../../../core/errors.js'
import { blocks } from '../../../core/text/markdown.js'
import { count, digest, oneLine } from '../../../core/text/text.js'
import { type ChangedFile, readChangedFiles } from '../../../github/pulls/read.js'
import type { Context } from '../../mode.js'
import type { Facts, Trouble } from '../read/gather.js'
import type { Source } from '../read/items.js'
import type { People } from '../read/people.js'
import { Unanswered } from '../retries.js'
import type { Judgement, State } from '../state.js'
import type { CheckedClaim } from './claims.js'
import { type Counter, dataCounter } from './data.js'
import { laterAnswers, mayRepeat, recapCovers, refutationsAt } from './earlier-points.js'
import { Head } from './head.js'
import { type JudgeContext, SourceJudge } from './judge.js'
import { pullBriefing, subjectLines } from './prompt.js'
import { type FilesOf, inChild } from './stack.js'

const CONVERSATIONS_AT_ONCE = 20
const GUIDANCE_CHARS = 6000
const MAX_REGISTRY = 500
const MAX_OUTSIDERS = 5
/** Troubles with these hold nothing else back. */
const HARMLESS = ['data-command', 'outsiders']

/** Gives each source its judgement: a saved one that still holds, or else the model's. */
export class Adjudication {
  /** By the source's key. A source without one is unjudged. */
  readonly judgements = new Map<string, Judgement>()
  readonly troubles: Trouble[] = []
  /** How many sources went to the model. */
  sentToModel = 0
  private readonly saved: Judgement[]
  private readonly unanswered: Unanswered
  private readonly unsound = new Set<string>()
  private readonly counter: Counter | undefined
  private judgeContext: Promise<JudgeContext> | undefined
  private stopped = false
  private outsiders = 0

  constructor(
    private readonly facts: Facts,
    private readonly people: People,
    private readonly state: State,
    private readonly dataCommand: string | undefined,
    private readonly context: Context,
  ) {
    this.saved = state.judgements
    this.unanswered = new Unanswered(state, facts.pull.sha, context)
    this.counter = dataCommand && !facts.pull.fromFork ? dataCounter(dataCommand, context) : undefined
  }

  async run(sources: Source[]): Promise<void> {
    const { pull, refusal } = this.facts
    const due: Source[] = []
    for (const source of sources) {
      const saved = this.candidates(source).find(({ sha }) => sha === pull.sha)
      const error = !saved && this.unanswered.recall(source.key, this.words(source))
      if (saved) this.judgements.set(source.key, saved)
      else if (error) this.troubles.push({ target: source.key, error })
      else due.push(source)
    }
    const obstacle = refusal ?? (!this.context.model.available && 'There is no model to ask. Set anthropic-api-key.')
    if (due.length > 0 && obstacle) {
      const error = new Problem(`${count(due.length, 'review item was', 'review items were')} not judged. ${obstacle}`)
      this.troubles.push({ target: 'review items', error })
    } else if (due.length > 0) {
      await this.judgeAll(due).catch((error) => this.troubles.push({ target: 'review items', error }))
    }
    this.save(sources)
    this.unanswered.save()
  }

  /**
   * Whether an item lacks a sound judgement that the next run may well give it. A failed query has made its claim
   * unclear, a model that refuses or overspends would do so again, and outsiders may not stall the rest.
   */
  get interrupted(): boolean {
    return this.troubles.some(({ target, error }) =>
      error instanceof ModelError ? error.kind === 'service' : !HARMLESS.includes(target),
    )
  }

  private async judgeAll(sources: Source[]): Promise<void> {
    const { checkouts, secrets } = this.context
    const head = new Head(await checkouts.open(this.facts.pull.repo, this.facts.pull.sha), secrets)
    // Should the budget run out, it has gone on what blocks the merge.
    const urgentFirst = sources.toSorted((a, b) => Number(b.blocking) - Number(a.blocking))
    const judgeOne = async (source: Source): Promise<void> => {
      try {
        const judgement = (await this.carryOver(this.candidates(source), head)) ?? (await this.judge(source, head))
        if (judgement) this.judgements.set(source.key, judgement)
      } catch (error) {
        this.unanswered.note(source.key, this.words(source), error)
        if (endsModelUse(error)) this.stopped = true
        this.troubles.push({ target: endsModelUse(error) ? 'review items' : source.key, error })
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
    this.troubles.push({ target: 'outsiders', error })
  }

  private candidates(source: Source): Judgement[] {
    const saved = this.saved.filter(({ key }) => key === source.key)
    return saved.filter(
      ({ words, setting, claims }) => words === this.words(source) && setting === this.setting(source, claims),
    )
  }

  /** The first of them whose code is as it was. */
  private async carryOver(judgements: Judgement[], head: Head): Promise<Judgement | undefined> {
    for (const judgement of judgements) {
      const code = await head.fingerprint(judgement)
      if (code === judgement.code) return { ...judgement, sha: this.facts.pull.sha }
    }
    return undefined
  }

  private async judge(source: Source, head: Head): Promise<Judgement | undefined> {
    const { facts, people, saved } = this
    const { key, thread } = source
    const words = this.words(source)
    const anchor = thread && (await head.anchor(thread))
    const repeatable = anchor !== undefined && mayRepeat(source, people)
    const lost = saved.filter(
      (old) => repeatable && old.key !== key && old.anchor === anchor && old.words === words && allRefuted(old),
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
      return { ...twin, key, claims, setting: this.setting(source, claims) }
    }
    if (this.stopped || (source.outsider && ++this.outsiders > MAX_OUTSIDERS)) return undefined

    const refutations = repeatable ? refutationsAt(anchor, source, saved, facts, people) : []
    this.judgeContext ??= this.prepareJudges(head)
    const judge = new SourceJudge(
      await this.judgeContext,
      source,
      thread ? refutations : recapCovers(facts),
      laterAnswers(source, facts.comments, people),
    )
    this.sentToModel++
    const claims = await judge.run()
    this.context.log.info(`${key}: ${claims.map(({ verdict, kind }) => verdict ?? kind).join(', ') || 'no claims'}`)
    this.troubles.push(...judge.troubles)
    if (judge.troubles.length > 0) this.unsound.add(key)
    const paths = [...new Set([...judge.reader.paths(), ...(thread ? [thread.path] : [])])]
    const searches = uniqueBy(judge.searches, (search) => JSON.stringify(search))
    const code = await head.fingerprint({ paths, searches, claims })
    return {
      key,
      words,
      setting: this.setting(source, claims),
      sha: facts.pull.sha,
      paths,
      searches,
      code,
      anchor,
      claims,
    }
  }

  private async prepareJudges(head: Head): Promise<JudgeContext> {
    const { context, facts, counter } = this
    const changes = new Map<number, Promise<ChangedFile[]>>()
    const filesOf: FilesOf = (number) =>
      remember(changes, number, () => readChangedFiles(context.github, { repo: facts.pull.repo, number }))
    const [briefing, files] = await Promise.all([
      repoBriefing(head.checkout, facts.pull.baseSha, GUIDANCE_CHARS),
      filesOf(facts.pull.number),
    ]).catch((error) => {
      this.stopped = true
      throw error
    })
    const maintainer = tagged('maintainer', context.instructions)
    const shared = blocks([briefing, maintainer, pullBriefing(facts, files, context.secrets)])
    return { context, facts, head, shared, filesOf, counter }
  }

  private words(source: Source): string {
    const { secrets, instructions = '' } = this.context
    const earlier = source.earlier.map(({ body }) => body)
    return digest(source.kind, instructions, ...earlier, ...subjectLines(source, secrets).map(oneLine))
  }

  /** Only what these claims turn on, so that a change elsewhere costs nothing. */
  private setting(source: Source, claims: CheckedClaim[]): string {
    const { stack, threads, comments } = this.facts
    const when = (matters: (claim: CheckedClaim) => unknown, value: unknown): string =>
      claims.some(matters) ? JSON.stringify(value ?? null) : ''
    const theirThreads = threads.filter(({ comments }) => comments[0].author === source.who).map(({ id }) => id)
    const answers = laterAnswers(source, comments, this.people).map(({ id }) => id)
    return digest(
      when(({ kind, evidence }) => kind === 'unused' || evidence?.some(inChild), stack.children),
      when(({ verdict }) => verdict === 'confirmed', stack.parent?.number),
      when(({ kind, verdict }) => kind === 'data-shape' && verdict !== 'refuted', this.counter && this.dataCommand),
      when(({ same_as: sameAs }) => !source.thread && !sameAs, [theirThreads, answers]),
    )
  }

  /** Keeps what is current, what may yet be reused, and the refutations of threads that have closed. */
  private save(sources: Source[]): void {
    const live = new Set(sources.map(({ key }) => key))
    const current = sources.flatMap(({ key }) => (this.unsound.has(key) ? [] : (this.judgements.get(key) ?? [])))
    const older = this.saved.filter(({ key }) => !this.judgements.has(key))
    const waiting = older.filter(({ key }) => live.has(key) || this.facts.unread.length > 0)
    const registry = older.filter(({ anchor, claims }) => anchor && claims.some(({ verdict }) => verdict === 'refuted'))
    const kept = [...current, ...waiting, ...registry.slice(0, MAX_REGISTRY)]
    this.state.judgements = uniqueBy(kept, ({ key }) => key)
  }
}

function allRefuted({ claims }: Judgement): boolean {
  return claims.length > 0 && claims.every(({ verdict }) => verdict === 'refuted')
}
