import { z } from 'zod'
import { converse } from '../../../agent/conversation.js'
import { tagged } from '../../../agent/prompt-parts.js'
import { readTools } from '../../../agent/read-tools.js'
import { Reader } from '../../../agent/reader.js'
import type { Tool, ToolShape } from '../../../agent/tool.js'
import { type Citation, formatCitation } from '../../../core/citation.js'
import { uniqueBy } from '../../../core/collections.js'
import type { Failure } from '../../../core/errors.js'
import { failure, Stopped } from '../../../core/errors.js'
import { blocks } from '../../../core/text/markdown.js'
import type { Comment } from '../../../github/issues/comments.js'
import { historyOf } from '../../../workspace/history.js'
import type { Context } from '../../mode.js'
import type { Facts } from '../read/gather.js'
import type { ReviewItem } from '../read/items.js'
import { type Judgement, type Search, searchSchema } from '../state.js'
import { changeTools } from './change-tools.js'
import type { Changes } from './changes.js'
import { assertsFact, type CheckedClaim, type Claim, claimSchema, unclear } from './claims.js'
import { type Count, type Counter, describeCount, isRare } from './data.js'
import { threadsNear } from './earlier-points.js'
import { commentedLines, lookAtPull, lookAtThread } from './first-look.js'
import type { Head } from './head.js'
import {
  type EarlierPoint,
  neighboursNote,
  SYSTEM,
  subjectLines,
  taskFor,
  whereItIs,
  withoutRepeats,
} from './prompt.js'
import { type ChangesOf, inChild, stackedTool } from './stack.js'

/** How far from a thread's lines a fault that nobody raised may be. */
const SAME_PLACE_LINES = 2
const MAX_OBJECTIONS = 2
const MAX_QUERIES = 5
const MAY_BE_MEANT: Claim['kind'][] = ['bug', 'security', 'data-shape', 'unused', 'flaw']
const NO_EVIDENCE = 'No line that was read backs a verdict either way.'

/** Without `data-command`, the model is spared the form for a query. */
const answerTool = (mayQuery: boolean): ToolShape<{ claims: Claim[] }> => ({
  name: 'claims',
  description: 'Give every claim in the comment, or an empty list.',
  input: z.object({ claims: z.array(mayQuery ? claimSchema : claimSchema.omit({ data: true })).max(100) }),
})

/** What all the conversations of a run share. */
export interface JudgeContext {
  context: Context
  facts: Facts
  head: Head
  shared: string
  changes: Changes
  changesOf: ChangesOf
  /** Undefined when no data may be queried. */
  counter: Counter | undefined
}

/** One conversation about one item, and the checks that code makes on what comes of it. */
export class ItemJudge {
  readonly failures: Failure[] = []
  /** A line's history could not be read, which a later run may manage. */
  lacksHistory = false
  private readonly reader: Reader
  private readonly tools: Tool[]
  private readonly searches: Search[] = []
  /** The lines in the first request's lists of uses, which the reader does not know of. */
  private listed: string[] = []
  /** The files whose history the model has seen. */
  private readonly traced = new Set<string>()
  private readonly openedChildren = new Set<number>()
  /** By the claim's place, so that rewording a claim buys no second query. */
  private readonly counts = new Map<number, Count | undefined>()

  constructor(
    private readonly judgeContext: JudgeContext,
    private readonly item: ReviewItem,
    private readonly earlierPoints: EarlierPoint[],
    private readonly answers: Comment[],
  ) {
    const { head, context, facts, changes, changesOf } = judgeContext
    this.reader = new Reader(head.checkout, context.secrets)
    this.tools = readTools(this.reader).map((tool) => this.watched(tool))
    this.tools.push(...changeTools(changes, this.reader, head, facts.pull.baseSha))
    if (facts.stack.children.length > 0)
      this.tools.push(stackedTool(facts, this.reader, changesOf, this.openedChildren))
  }

  async run(): Promise<CheckedClaim[]> {
    const { item, earlierPoints, answers, reader, tools } = this
    const { context, facts, shared, changes, counter } = this.judgeContext
    const { secrets } = context
    const words = blocks([
      ...item.earlier.map(({ body }) => secrets.clean(body)),
      withoutRepeats(subjectLines(item, secrets)).join('\n'),
    ])
    const look = await (item.thread
      ? lookAtThread(item.thread, words, reader, this.judgeContext)
      : lookAtPull(words, reader, changes))
    this.listed = look.listed.map(formatCitation)
    this.searches.push(...look.searches)
    const where = item.thread && whereItIs(item.thread, changes)
    const task = blocks([
      taskFor(item, where, earlierPoints, answers, secrets),
      neighboursNote(threadsNear(item, facts), secrets),
      look.text,
    ])
    const { claims } = await converse(context.model, {
      purpose: 'review',
      files: await reader.checkout.files(),
      system: SYSTEM,
      shared,
      task,
      tools,
      answer: answerTool(counter !== undefined),
      maxTurns: item.thread ? 20 : 40,
      maxTokens: item.thread ? 16_000 : 32_000,
      review: async ({ claims }, round) => {
        const notes: string[] = []
        for (const claim of claims) {
          const note = this.objection(claim) ?? (await this.furtherFacts(claim))
          if (note) notes.push(`Claim ${claims.indexOf(claim) + 1} of your list: ${note}`)
        }
        const again = 'Then give the whole list again, changed or not.'
        return notes.length > 0 && round <= MAX_OBJECTIONS ? blocks([...notes, again]) : undefined
      },
    })
    const inOrder = claims.toSorted(
      (a, b) => Number(a.other_fault ?? false) - Number(b.other_fault ?? false) || a.at - b.at,
    )
    const checked = await Promise.all(inOrder.map((claim) => this.check(claim)))
    return checked.filter((claim, index) => !inOrder[index]?.other_fault || this.isFaultOnItsLines(claim))
  }

  /** The files and searches that these claims rest on. That a comment makes no claim rests on none. */
  basisOf(claims: CheckedClaim[]): Pick<Judgement, 'paths' | 'searches'> {
    const { thread, kind } = this.item
    if (claims.length === 0 && kind !== 'promise') return { paths: [], searches: [] }
    const cited = claims.flatMap(({ evidence = [] }) => evidence.map(({ path }) => path))
    return {
      paths: [...new Set([...this.reader.paths(), ...cited, ...(thread ? [thread.path] : [])])],
      searches: uniqueBy(this.searches, (search) => JSON.stringify(search)),
    }
  }

  /** The judge is no reviewer. A fault that nobody raised is kept only if it is confirmed, on the thread's own lines. */
  private isFaultOnItsLines({ verdict, evidence = [] }: CheckedClaim): boolean {
    const { thread, kind } = this.item
    if (!thread || kind === 'promise' || verdict !== 'confirmed') return false
    const { from, to } = commentedLines(thread, this.judgeContext.changes)
    const isNear = (line: number): boolean => from - SAME_PLACE_LINES <= line && line <= to + SAME_PLACE_LINES
    return evidence.some(({ path, line }) => path === thread.path && isNear(line))
  }

  private mayCite(citation: Citation): boolean {
    return this.reader.saw(citation) || this.listed.includes(formatCitation(citation))
  }

  private objection(claim: Claim): string | undefined {
    const { at, same_as: sameAs, verdict, evidence = [], reuses } = claim
    if (at > subjectLines(this.item, this.judgeContext.context.secrets).length) return 'The comment has no such line.'
    if (sameAs) return this.pointRepeatedBy(claim) ? undefined : `${sameAs} is not one of the listed ids.`
    if (assertsFact(claim) && !verdict) return `A ${claim.kind} claim needs a verdict.`
    if (assertsFact(claim) && verdict !== 'unclear' && evidence.length === 0) return `${verdict} needs evidence.`
    if (!claim.answer) return 'It needs an answer.'
    if (this.skipsChildren(claim)) return 'Read the diff of each stacked pull request before you confirm this.'
    return this.reader.objectTo([...evidence, ...(reuses ? [reuses] : [])].filter((line) => !this.mayCite(line)))
  }

  /** What a confirmed claim must be weighed against before it becomes a fix. Each is fetched once. */
  private async furtherFacts(claim: Claim): Promise<string> {
    if (claim.verdict !== 'confirmed' || !assertsFact(claim) || claim.same_as) return ''
    const [count, history] = [await this.count(claim), await this.history(claim)]
    return blocks([count, history])
  }

  private async count({ kind, data, at }: Claim): Promise<string | undefined> {
    const { counter } = this.judgeContext
    if (kind !== 'data-shape' || !counter || this.counts.has(at) || this.counts.size >= MAX_QUERIES) return undefined
    if (!data) return 'Real data can be counted. Give data, if the claim is about a table.'
    const count = await counter(data).catch((error) => void this.failures.push(failure('data-command', error)))
    this.counts.set(at, count)
    if (!count || !isRare(count)) return undefined
    return `Real data has ${describeCount(count)} like that, too few for a guard. Keep the verdict, and say in your answer where the rule is held: a migration, a constraint or a write path.`
  }

  private async history({ kind, fix, deliberate, evidence = [] }: Claim): Promise<string | undefined> {
    const { changes, head, context } = this.judgeContext
    const [place] = evidence
    if (!fix || deliberate || !MAY_BE_MEANT.includes(kind) || !place || inChild(place)) return undefined
    // The description says why the pull request's own lines are there.
    if (this.traced.has(place.path) || changes.patchOf(place.path).touches(place.line)) return undefined
    try {
      if (!(await head.blame(place))) return undefined
      this.traced.add(place.path)
      const log = context.secrets.clean(await historyOf(head.checkout, place.path, place.line))
      return `See whether the history of ${formatCitation(place)} shows that it was meant.\n${tagged('untrusted', log)}`
    } catch (error) {
      if (error instanceof Stopped) throw error
      this.failures.push(failure('history', error))
      this.lacksHistory = true
      return undefined
    }
  }

  /** Keeps of a claim only what stands up. */
  private async check(given: Claim): Promise<CheckedClaim> {
    const { at, claim: said, kind } = given
    const point = this.pointRepeatedBy(given)
    if (point) return { at, claim: said, kind, same_as: point.id, refuted_before: point.refutation }
    const evidence = (given.evidence ?? []).filter((citation) => this.mayCite(citation))
    const reuses = given.reuses && this.mayCite(given.reuses) ? given.reuses : undefined
    const claim = { ...given, evidence, reuses, same_as: undefined, data: undefined }
    if (!assertsFact(claim)) return { ...claim, verdict: undefined }
    if (claim.verdict === 'unclear') return unclear(claim, claim.answer ?? NO_EVIDENCE)
    const [place] = evidence
    if (!claim.verdict || !place) return unclear(claim, NO_EVIDENCE)
    if (claim.verdict !== 'confirmed') return claim
    if (this.skipsChildren(claim)) return unclear(claim, 'A pull request stacked on this one may use it.')
    const count = kind === 'data-shape' ? this.counts.get(at) : undefined
    if (kind === 'data-shape' && !count?.total) {
      return unclear(claim, 'The code allows this shape, but only a count of real rows can say whether it occurs.')
    }
    const [parent, ours] = await Promise.all([this.parentOf(place, kind), this.wasRepaired(place)])
    return { ...claim, count, parent, patches_a_fix: claim.patches_a_fix || ours }
  }

  /** The parent, if it wrote this line and this pull request did not. */
  private async parentOf({ path, line }: Citation, kind: Claim['kind']): Promise<number | undefined> {
    const { facts, changes, changesOf, head } = this.judgeContext
    const { parent } = facts.stack
    if (!parent || kind === 'promise' || changes.patchOf(path).added.has(line)) return undefined
    const text = (await head.lines(path))[line - 1]?.replace(/\r$/, '')
    const { added } = (await changesOf(parent.number)).patchOf(path)
    return [...added.values()].some((theirs) => theirs === text) ? parent.number : undefined
  }

  private async wasRepaired(place: Citation): Promise<boolean> {
    const { facts, head } = this.judgeContext
    if (facts.repairs.length === 0 || inChild(place)) return false
    const commit = await head.blame(place)
    return facts.repairs.some(({ sha }) => sha === commit)
  }

  private skipsChildren({ kind, verdict }: Claim): boolean {
    const unread = this.judgeContext.facts.stack.children.some(({ number }) => !this.openedChildren.has(number))
    return kind === 'unused' && verdict === 'confirmed' && unread
  }

  private pointRepeatedBy({ same_as: id }: Claim): EarlierPoint | undefined {
    return this.earlierPoints.find((point) => point.id === id)
  }

  /** Marks the diff in what a tool shows, and notes the searches and histories that the model asks for. */
  private watched(tool: Tool): Tool {
    const run = async (input: unknown): Promise<string> => {
      if (tool.name === 'history') this.traced.add(String((input as { path?: unknown }).path))
      const output = await tool.run(input)
      if (tool.name === 'search') this.searches.push(searchSchema.parse(input))
      return this.judgeContext.changes.mark(output)
    }
    return { ...tool, run }
  }
}
