import { randomUUID } from 'node:crypto'
import type { Answer } from '../loopback.js'
import { type Message, overloaded } from './replies.js'
import { BYTES_PER_TOKEN, type ModelRequest, tokensIn } from './request.js'

const newId = (prefix: string) => `${prefix}_${randomUUID().replaceAll('-', '').slice(0, 24)}`

/** The reply's blocks, each with the text or JSON that is streamed for it, cut where max_tokens runs out. */
function generate(reply: Message, maxTokens: number) {
  const parts: { block: Message['content'][number]; payload: string; whole: boolean }[] = []
  let bytes = 0
  for (const block of reply.content) {
    const full = Buffer.from(block.type === 'text' ? block.text : JSON.stringify(block.input))
    const wanted = reply.cut && block === reply.content.at(-1) ? Math.ceil(full.length / 2) : full.length
    const size = Math.min(wanted, maxTokens * BYTES_PER_TOKEN - bytes)
    if (size > 0 || wanted === 0)
      parts.push({ block, payload: full.toString('utf8', 0, size), whole: size === full.length })
    bytes += size
    if (size < wanted) return { parts, tokens: maxTokens, stopReason: 'max_tokens' }
  }
  return { parts, tokens: Math.max(1, tokensIn(bytes)), stopReason: reply.stopReason }
}

function render({ block, payload, whole }: ReturnType<typeof generate>['parts'][number]) {
  const pieces = payload.match(/.{1,200}/gsu) ?? []
  if (block.type === 'text') {
    const deltas = pieces.map((text) => ({ type: 'text_delta', text }))
    return { start: { type: 'text', text: '' }, deltas, end: { text: payload } }
  }
  return {
    start: { type: 'tool_use', id: newId('toolu'), name: block.name, input: {}, caller: { type: 'direct' } },
    deltas: ['', ...pieces].map((partial_json) => ({ type: 'input_json_delta', partial_json })),
    end: { input: whole ? block.input : {} },
  }
}

/** The scripted reply on the wire: server-sent events, or one JSON message. Records the usage on the request. */
export function respond(request: ModelRequest, reply: Message, signature: string, inputUsage: object): Answer {
  const { model, max_tokens, stream } = request.body
  const { parts, tokens, stopReason } = generate(reply, max_tokens)
  const output_tokens = Math.min(reply.usage?.output_tokens ?? tokens, max_tokens)
  // The split by lifetime would contradict an overridden total.
  const split = reply.usage?.cache_creation_input_tokens === undefined ? {} : { cache_creation: null }
  const usage = { ...inputUsage, ...split, service_tier: 'standard', ...reply.usage, output_tokens }
  request.usage = usage

  const thinking = {
    start: { type: 'thinking', thinking: '', signature: '' },
    deltas: [{ type: 'signature_delta', signature }],
    end: { signature },
  }
  const blocks = max_tokens === 0 ? [] : [thinking, ...parts.map(render)]
  const head = { id: newId('msg'), type: 'message', role: 'assistant', model, container: null, diagnostics: null }
  const ending = { stop_reason: stopReason, stop_sequence: null, stop_details: reply.stopDetails ?? null }
  if (!stream) {
    const content = blocks.map(({ start, end }) => ({ ...start, ...end }))
    return reply.overloaded ? overloaded() : { status: 200, body: { ...head, content, ...ending, usage } }
  }

  const unfinished = { content: [], stop_reason: null, stop_sequence: null, stop_details: null }
  const opening = [
    { type: 'message_start', message: { ...head, ...unfinished, usage: { ...usage, output_tokens: 1 } } },
    { type: 'ping' },
    ...blocks.flatMap(({ start, deltas }, index) => [
      { type: 'content_block_start', index, content_block: start },
      ...deltas.map((delta) => ({ type: 'content_block_delta', index, delta })),
      { type: 'content_block_stop', index },
    ]),
  ]
  const events = reply.overloaded
    ? [...opening.slice(0, -1), overloaded().body as { type: string }]
    : [...opening, { type: 'message_delta', delta: ending, usage: { output_tokens } }, { type: 'message_stop' }]
  return {
    status: 200,
    headers: { 'content-type': 'text/event-stream; charset=utf-8', 'request-id': newId('req') },
    body: events.map((event) => `event: ${event.type}\ndata: ${JSON.stringify(event)}\n\n`).join(''),
  }
}
