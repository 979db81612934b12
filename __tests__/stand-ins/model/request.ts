import { createHash } from 'node:crypto'
import type { Received } from '../loopback.js'

export const BYTES_PER_TOKEN = 4

/** The most that one costs, after the API has scaled it down. */
const IMAGE_TOKENS = 4784

export const tokensIn = (bytes: number) => Math.ceil(bytes / BYTES_PER_TOKEN)

export const listOf = (value) => (Array.isArray(value) ? value.filter(Boolean) : [])

export const blocksOf = (content) => (typeof content === 'string' ? [{ type: 'text', text: content }] : listOf(content))

export const textOf = (content): string =>
  blocksOf(content)
    .flatMap((block) => (block.type === 'tool_result' ? textOf(block.content) : (block.text ?? [])))
    .join('\n')

/** The prompt in the order that the API reads it, with the hash and size of the prefix that each block ends. */
export function promptBlocks(body) {
  const parts = [
    ...listOf(body.tools).map((block) => ({ block, role: 'tool', message: -1 })),
    ...blocksOf(body.system).map((block) => ({ block, role: 'system', message: -1 })),
    ...listOf(body.messages).flatMap(({ role, content }, message) =>
      blocksOf(content).map((block) => ({ block, role, message })),
    ),
  ]
  const prefix = createHash('sha256')
  let bytes = 0
  return parts.map((part) => {
    const json = JSON.stringify(part.block, (key, value) => (key === 'cache_control' ? undefined : value))
    bytes += part.block.type === 'image' ? IMAGE_TOKENS * BYTES_PER_TOKEN : Buffer.byteLength(json)
    return {
      ...part,
      bytes,
      hash: prefix
        .update(part.role + json)
        .copy()
        .digest('base64'),
    }
  })
}

export type Prompt = ReturnType<typeof promptBlocks>

function parseBody(raw: Buffer) {
  try {
    return JSON.parse(raw.toString()) ?? {}
  } catch {
    return {}
  }
}

/** What a script needs to choose its reply from the request alone. */
export function describeRequest(received: Received) {
  const body = parseBody(received.raw)
  const messages = listOf(body.messages)
  const system = textOf(body.system)
  const lastReply = messages.findLastIndex(({ role }) => role === 'assistant')
  const calls = blocksOf(messages[lastReply]?.content)
  const news = messages.slice(lastReply + 1).flatMap(({ content }) => blocksOf(content))
  return {
    ...received,
    body,
    system,
    tools: listOf(body.tools).map(({ name }) => name as string),
    firstUserText: textOf(messages.find(({ role }) => role === 'user')?.content),
    /** The text and tool results since the model last spoke. */
    lastUserText: textOf(news),
    /** The system prompt, every message and every tool result. */
    text: [system, ...messages.map(({ content }) => textOf(content))].join('\n'),
    /** 1 on a conversation's first request. */
    turn: messages.filter(({ role }) => role === 'assistant').length + 1,
    toolResults: news
      .filter(({ type }) => type === 'tool_result')
      .map(({ tool_use_id: id, content, is_error }) => {
        const { name, input } = calls.find((block) => block.id === id) ?? {}
        return { id, name, input, text: textOf(content), is_error: is_error === true }
      }),
    cachedBytes: 0,
    usage: undefined as Record<string, unknown> | undefined,
  }
}

export type ModelRequest = ReturnType<typeof describeRequest>
