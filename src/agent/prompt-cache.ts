import type { ContentBlockParam, MessageParam, Usage } from '@anthropic-ai/sdk/resources/messages'
import { MINUTE_MS } from '../core/time.js'

/** Low on purpose, so that tokens are overestimated: code and JSON have three to four bytes a token. */
const BYTES_PER_TOKEN = 2.5
/** A cache entry lives for five minutes after its last use. One of them is kept as a margin for sending the request. */
const SURELY_CACHED_MS = 4 * MINUTE_MS

/** A request's input: the tokens that the cache holds, and the rest. */
export interface InputTokens {
  cached: number
  fresh: number
}

/** An image is scaled down to at most this many tokens, whatever its file weighs. */
const IMAGE_TOKENS = 4800

/** A request's size in bytes, for estimating its tokens. An image counts as `IMAGE_TOKENS`, whatever its size. */
export function bytesToCount(request: object): number {
  const asText = (_: string, value: { type?: string } | null): unknown =>
    value?.type === 'image' ? ' '.repeat(IMAGE_TOKENS * BYTES_PER_TOKEN) : value
  return Buffer.byteLength(JSON.stringify(request, asText))
}

/** The size of one conversation's history, as the API last counted it. */
export class PromptSize {
  /** The tokens of the last request plus those of its reply. */
  tokens = 0
  private bytes = 0
  private cached = 0
  private sentAt = 0
  private cacheWorks: boolean | undefined

  /** The next request's tokens. They count as cached only after a cache hit has been seen, and never after a miss. */
  estimate(bytes: number): InputTokens {
    const cached = this.cacheWorks ? this.expected(Date.now()) : 0
    return { cached, fresh: this.tokens - cached + (bytes - this.bytes) / BYTES_PER_TOKEN }
  }

  note(bytes: number, sentAt: number, usage: Usage): void {
    const read = usage.cache_read_input_tokens ?? 0
    const expected = this.expected(sentAt)
    if (expected > 0) this.cacheWorks = this.cacheWorks !== false && read >= expected
    this.cached = read + (usage.cache_creation_input_tokens ?? 0)
    this.tokens = this.cached + usage.input_tokens + usage.output_tokens
    this.bytes = bytes
    this.sentAt = sentAt
  }

  private expected(at: number): number {
    return at - this.sentAt < SURELY_CACHED_MS ? this.cached : 0
  }
}

/**
 * A copy of the messages with `cache_control` on the last block, so that all of them are cached. It is not set on the
 * request itself, which Bedrock, Vertex and their gateways refuse. The user turn before is marked too, as the API looks
 * back only 20 blocks for a cache entry, and one turn can add more.
 */
export function withCacheMarks(messages: MessageParam[]): MessageParam[] {
  const ends = messages.filter(({ role }) => role === 'user').slice(-2)
  return messages.map((message) => {
    if (message.role !== 'user' || !ends.includes(message)) return message
    const blocks = typeof message.content === 'string' ? [{ type: 'text', text: message.content }] : message.content
    const marked = { ...blocks.at(-1), cache_control: { type: 'ephemeral' } }
    return { ...message, content: [...blocks.slice(0, -1), marked] as ContentBlockParam[] }
  })
}
