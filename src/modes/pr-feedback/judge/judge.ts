import { z } from 'zod'
import { citedCode } from '../../../agent/briefing.js'
import { converse } from '../../../agent/conversation.js'
import { tagged } from '../../../agent/prompt-parts.js'
import { readTools } from '../../../agent/read-tools.js'
import { Reader } from '../../../agent/reader.js'
import type { Tool } from '../../../agent/tool.js'
import { type Citation, citationsIn, formatCitation } from '../../../core/citation.js'
import type { Failure } from '../../../core/errors.js'
import { failure, messageOf, Stopped } from '../../../core/errors.js'
import { blocks } from '../../../core/text/markdown.js'
import type { Comment } from '../../../github/issues/comments.js'
import type { Context } from '../../mode.js'
import type { Facts } from '../read/gather.js'
import type { ReviewItem } from '../read/items.js'
import { type Search, searchSchema } from '../state.js'
import { assertsFact, type CheckedClaim, type Claim, claimSchema, unclear } from './claims.js'
import { type Count, type Counter, describeCount, isRare } from './data.js'
import type { Head } from './head.js'
import { addedLines } from './patches.js'
import { type EarlierPoint, SYSTEM, subjectLines, taskFor } from './prompt.js'
import { type FilesOf, inChild, stackedTool } from './stack.js'

const CITED_CODE_CHARS = 6000
const MAX_OBJECTIONS = 2
const MAX_QUERIES = 5
const NO_EVIDENCE = 'No line that was read backs a verdict either way.'

const answer = {
  name: 'claims',
  description: 'Give every claim in the comment, or an empty list.',
  input: z.object({ claims: z.array(claimSchema).max(100) }),
}

/** What all the conversations of a run share. */
export interface JudgeContext {
  context: Context
  facts: Facts
  head: Head
  shared: string
  filesOf: FilesOf
  /** Undefined when no data may be queried. */
  counter: Counter | undefined
}

/** One conversation about one item, and the checks that code makes on what comes of it. */
export class ItemJudge {
  readonly reader: Reader
  readonly searches: Search[] = []
  readonly failures: Failure[] = []
  /** A line's history could not be read, which a later run may manage. */
  lacksHistory = false
  private readonly tools: Tool[]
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
    const { head, context, facts, filesOf } = judgeContext
    this.reader = new Reader(head.checkout, context.secrets)
    this.tools = readTools(this.reader).map((tool) => this.watched(tool))
    if (facts.stack.children.length > 0) this.tools.push(stackedTool(facts, this.reader, filesOf, this.openedChildren))
  }

  async run(): Promise<CheckedClaim[]> {
    const { item, earlierPoints, answers, reader, tools } = this
    const { context, shared } = this.judgeContext
    const places = item.thread
      ? [{ path: item.thread.path, line: item.thread.line ?? 1 }]
      : citationsIn(subjectLines(item, context.secrets).join('\n'))
    const task = taskFor(
      item,
      earlierPoints,
      answers,
      await citedCode(reader, places, CITED_CODE_CHARS),
      context.secrets,
    )
    const { claims } = await converse(context.model, {
      purpose: 'review',
      files: await reader.checkout.files(),
      system: SYSTEM,
      shared,
      task,
      tools,
      answer,
      maxTurns: item.thread ? 20 : 40,
      maxTokens: item.thread ? 16_000 : 32_000,
      review: async ({ claims }, round) => {
        const notes: string[] = []
        for (const claim of claims) {
          const note = this.objection(claim) ?? (await this.furtherFacts(claim))
          if (note) notes.push(`Claim at line ${claim.at}: ${note}`)
        }
        const again = 'Then give the whole list again, changed or not.'
        return notes.length > 0 && round <= MAX_OBJECTIONS ? blocks([...notes, again]) : undefined
      },
    })
    return Promise.all(claims.toSorted((a, b) => a.at - b.at).map((claim) => this.check(claim)))
  }

  private objection(claim: Claim): string | undefined {
    const { at, same_as: sameAs, verdict, evidence = [], reuses } = claim
    if (at > subjectLines(this.item, this.judgeContext.context.secrets).length) return 'The comment has no such line.'
    if (sameAs) return this.pointRepeatedBy(claim) ? undefined : `${sameAs} is not one of the listed ids.`
    if (assertsFact(claim) && !verdict) return `A ${claim.kind} claim needs a verdict.`
    if (assertsFact(claim) && verdict !== 'unclear' && evidence.length === 0) return `${verdict} needs evidence.`
    if (!claim.answer) return 'It needs an answer.'
    if (this.skipsChildren(claim)) return 'Read the diff of each stacked pull request before you confirm this.'
    return this.reader.objectTo(reuses ? [...evidence, reuses] : evidence)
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

  private async history({ kind, fix, evidence = [] }: Claim): Promise<string | undefined> {
    const [place] = evidence
    if (!fix || kind === 'promise' || !place || inChild(place) || this.traced.has(place.path)) return undefined
    const log = await this.tools
      .find(({ name }) => name === 'history')
      ?.run({ path: place.path, from: place.line })
      .catch((error) => {
        if (error instanceof Stopped) throw error
        this.failures.push(failure('history', error))
        this.lacksHistory = true
        return messageOf(error)
      })
    return `See whether the history of ${formatCitation(place)} shows that it was meant.\n${tagged('untrusted', log)}`
  }

  /** Keeps of a claim only what stands up. */
  private async check(given: Claim): Promise<CheckedClaim> {
    const { at, claim: said, kind } = given
    const point = this.pointRepeatedBy(given)
    if (point) return { at, claim: said, kind, same_as: point.id, refuted_before: point.refutation }
    const evidence = (given.evidence ?? []).filter((citation) => this.reader.saw(citation))
    const reuses = given.reuses && this.reader.saw(given.reuses) ? given.reuses : undefined
    const claim = { ...given, evidence, reuses, same_as: undefined, data: undefined }
    if (!assertsFact(claim)) return { ...claim, verdict: undefined }
    if (claim.verdict === 'unclear') return unclear(claim, claim.answer ?? NO_EVIDENCE)
    const [place] = evidence
    if (!claim.verdict || !place) return unclear(claim, NO_EVIDENCE)
    if (claim.verdict === 'refuted') return claim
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
    const { facts, filesOf, head } = this.judgeContext
    const { parent } = facts.stack
    if (!parent || kind === 'promise') return undefined
    if (addedLines(await filesOf(facts.pull.number), path).has(line)) return undefined
    const text = (await head.lines(path))[line - 1]
    return [...addedLines(await filesOf(parent.number), path).values()].some((added) => added === text)
      ? parent.number
      : undefined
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

  /** Notes what a verdict rests on besides the files that were shown. */
  private watched(tool: Tool): Tool {
    const run = async (input: unknown): Promise<string> => {
      if (tool.name === 'history') this.traced.add(String((input as { path?: unknown }).path))
      const output = await tool.run(input)
      if (tool.name === 'search') this.searches.push(searchSchema.parse(input))
      return output
    }
    return { ...tool, run }
  }
}
