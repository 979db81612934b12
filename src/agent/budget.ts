import type { Usage } from '@anthropic-ai/sdk/resources/messages'
import { count, figure } from '../core/text/text.js'
import { ModelError } from './errors.js'
import { CACHE_WRITE_FACTOR, priceOf } from './prices.js'
import type { InputTokens } from './prompt-cache.js'

/** No call is made with less. Thinking counts against `max_tokens` too, so the reply would only be cut off. */
const MIN_OUTPUT_TOKENS = 2048

/** A whole conversation usually costs less than this many replies of `maxTokens` each. */
const REPLIES_A_CONVERSATION = 1.5

interface Reservation {
  maxTokens: number
  /** Swaps the reservation for what the call really used. */
  settle(usage: Usage | undefined): void
}

/** Keeps a run under its cost cap by setting aside each call's worst case before the call is made. */
export class Budget {
  spentUsd = 0
  private readonly tokens = { input: 0, cached: 0, output: 0 }
  private calls = 0
  private readonly conversations = new Set<Promise<unknown>>()
  private readonly pending = new Map<Promise<void>, number>()

  constructor(
    private readonly capUsd: number,
    private readonly model: string,
  ) {}

  /** Starts a conversation once there is money to finish it. Otherwise the cap would cut many short at once. */
  async admit<T>(maxTokens: number, converse: () => Promise<T>): Promise<T> {
    const shareUsd = (REPLIES_A_CONVERSATION * maxTokens * priceOf(this.model, 0).output) / 1e6
    const { conversations } = this
    while (conversations.size > 0 && this.leftUsd < (conversations.size + 1) * shareUsd) {
      await Promise.race(conversations)
    }
    const answer = converse()
    const ended: Promise<unknown> = answer.catch(() => {}).then(() => conversations.delete(ended))
    conversations.add(ended)
    return answer
  }

  get leftUsd(): number {
    return this.capUsd - this.spentUsd
  }

  inputUsd({ cached, fresh }: InputTokens): number {
    const price = priceOf(this.model, cached + fresh)
    return (cached * price.cacheRead + fresh * price.input * CACHE_WRITE_FACTOR) / 1e6
  }

  /**
   * Sets aside the most that one call can cost. `input` is a function because the prompt cache may expire in a wait.
   */
  async reserve(input: () => InputTokens, wantedTokens: number, keepUsd = 0): Promise<Reservation> {
    const price = priceOf(this.model, input().cached + input().fresh)
    const affordable = (): number =>
      Math.floor(((this.freeUsd() - keepUsd - this.inputUsd(input())) * 1e6) / price.output)
    // Running calls mostly cost far less than was set aside for them, so waiting for one to end may free enough.
    while (affordable() < wantedTokens && this.pending.size > 0) await Promise.race(this.pending.keys())
    const maxTokens = Math.min(wantedTokens, affordable())
    if (maxTokens < Math.min(MIN_OUTPUT_TOKENS, wantedTokens)) throw this.exhausted()
    const { promise: settled, resolve: release } = Promise.withResolvers<void>()
    this.pending.set(settled, this.inputUsd(input()) + (maxTokens * price.output) / 1e6)
    return {
      maxTokens,
      settle: (usage) => {
        if (usage) this.charge(usage)
        this.pending.delete(settled)
        release()
      },
    }
  }

  /**
   * Whether the spend since the total was `earlierUsd` is `most` of the total (over half), `some` of it, or nothing.
   */
  shareSpentSince(earlierUsd: number): 'some' | 'most' | undefined {
    if (this.spentUsd === earlierUsd) return undefined
    return this.spentUsd > 2 * earlierUsd ? 'most' : 'some'
  }

  exhausted(): ModelError {
    const spent = `after spending about $${this.spentUsd.toFixed(2)}`
    return new ModelError(
      `Stopped at max-cost-usd (${this.capUsd}), ${spent}. Raise it to let a run do more.`,
      'budget',
    )
  }

  /** One line for the job summary, or undefined if the model was never called. */
  describe(): string | undefined {
    if (this.calls === 0) return undefined
    const { input, cached, output } = this.tokens
    const tokens = `${count(input, 'token')} in (${Math.round((100 * cached) / (input || 1))}% from cache)`
    return `${count(this.calls, 'model call')}, ${tokens}, ${figure(output)} out, about $${this.spentUsd.toFixed(2)}`
  }

  private freeUsd(): number {
    return [...this.pending.values()].reduce((free, usd) => free - usd, this.leftUsd)
  }

  private charge(usage: Usage): void {
    const written = usage.cache_creation_input_tokens ?? 0
    const cached = usage.cache_read_input_tokens ?? 0
    const input = usage.input_tokens + written + cached
    const price = priceOf(this.model, input)
    const inputUsd = (usage.input_tokens + written * CACHE_WRITE_FACTOR) * price.input + cached * price.cacheRead
    this.spentUsd += (inputUsd + usage.output_tokens * price.output) / 1e6
    this.calls++
    this.tokens.input += input
    this.tokens.cached += cached
    this.tokens.output += usage.output_tokens
  }
}
