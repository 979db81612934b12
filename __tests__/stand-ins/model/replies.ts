import type { StopReason, Usage } from '@anthropic-ai/sdk/resources/messages'
import type { Answer } from '../loopback.js'
import type { ModelRequest } from './request.js'

export interface Message {
  content: ({ type: 'text'; text: string } | { type: 'tool_use'; name: string; input: unknown })[]
  stopReason: StopReason
  stopDetails?: object
  usage?: Partial<Usage>
  /** The last block stops half-way. */
  cut?: boolean
  /** The stream ends in an error event. */
  overloaded?: boolean
}

export type Reply = Message | Answer
export type Script = (request: ModelRequest) => Reply | Promise<Reply>
type Call = [name: string, input?: unknown] | { name: string; input?: unknown }

export const say = (text: string): Message => ({ content: [{ type: 'text', text }], stopReason: 'end_turn' })

export const calls = (list: (Call | Message)[]): Message => ({
  content: list.flatMap((item) => {
    if ('content' in item) return item.content
    const [name, input = {}] = Array.isArray(item) ? item : [item.name, item.input]
    return [{ type: 'tool_use' as const, name, input }]
  }),
  stopReason: 'tool_use',
})

export const call = (name: string, input: unknown = {}) => calls([[name, input]])

export const stop = (stopReason: StopReason, reply = say('Working on it.')): Message => ({ ...reply, stopReason })

export const refusal = (category: string | null = 'cyber', explanation: string | null = null): Message => ({
  content: [],
  stopReason: 'refusal',
  stopDetails: { type: 'refusal', category, explanation },
})

export const cutOff = (reply: Message, reason: StopReason = 'max_tokens') => ({ ...stop(reason, reply), cut: true })

export const overloadMidStream = (reply = say('Working on it.')) => ({ ...reply, cut: true, overloaded: true })

export const withUsage = (reply: Message, usage: Partial<Usage>): Message => ({ ...reply, usage })

export function httpError(status: number, type: string, message: string, { code = '', headers = {} } = {}): Answer {
  const error = { type, message, ...(code && { details: { error_code: code } }) }
  return { status, headers, body: { type: 'error', error, request_id: 'req_stand_in' } }
}

export const invalidRequest = (message: string) => httpError(400, 'invalid_request_error', message)

export const noCredit = () => invalidRequest('Your credit balance is too low to access the Anthropic API.')

export const unauthorized = () => httpError(401, 'authentication_error', 'Invalid bearer token')

export const unknownModel = (model = 'unknown') => httpError(404, 'not_found_error', `model: ${model}`)

// The SDK reads a wait of zero as none given and backs off by itself, so the default is one millisecond.
export const rateLimited = (seconds = 0.001) =>
  httpError(429, 'rate_limit_error', 'Rate limit exceeded', { headers: { 'retry-after': String(seconds) } })

export const spendLimit = (code = 'enforced_spend_limit_reached') =>
  httpError(429, 'rate_limit_error', 'Spend limit reached', { code })

export const overloaded = () => httpError(529, 'overloaded_error', 'Overloaded')

/** Picks by the conversation's own turn number. A turn past the last is a fault in the script. */
export const inTurn =
  (...steps: (Reply | Script)[]): Script =>
  (request) => {
    const step = steps[request.turn - 1]
    if (!step) throw new Error(`no reply for turn ${request.turn}, after: ${request.lastUserText.slice(0, 500)}`)
    return typeof step === 'function' ? step(request) : step
  }
