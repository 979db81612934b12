import pLimit from 'p-limit'
import { messageOf } from '../../core/errors.js'
import type { Log } from '../../core/log.js'
import { retry } from '../../core/retry.js'
import { timed } from '../../core/stopwatch.js'
import { MINUTE_MS, pause } from '../../core/time.js'
import { explain, GitHubError, type GraphqlError, isServerError } from './errors.js'

// Octokit's retry plugin re-sends writes, and its throttling plugin paces every GraphQL read at one a second,
// so the policy lives here.

export const MAX_CONCURRENT_REQUESTS = 16
export const RETRY_DELAYS_MS = [300, 1500]
const MAX_RATE_LIMIT_WAITS = 5
export const RATE_LIMITED = /rate limit|abuse detection|submitted too quickly/i
const GRAPHQL_FAILURE = /^(?:INTERNAL$|SERVICE_UNAVAILABLE$|Something went wrong)/

export interface Reply {
  status: number
  headers: Record<string, string | number | undefined>
  data: unknown
}

interface Call {
  /** Names the call in a message. */
  where: string
  write: boolean
  /** Whether sending it twice does no harm. */
  repeatable: boolean
  send(): Promise<Reply>
}

export interface TransportOptions {
  signal: AbortSignal
  deadline: number
  log: Log
}

/** Sends calls a few at a time, waits out rate limits, and retries what is safe to retry. */
export class Transport {
  private readonly limit = pLimit(MAX_CONCURRENT_REQUESTS)
  /** When the rate limit ends. It applies to the token, so every call waits until then. */
  private resumeAt = 0

  constructor(private readonly options: TransportOptions) {}

  send(call: Call): Promise<Reply> {
    const delaysMs = call.repeatable ? RETRY_DELAYS_MS : []
    return retry(() => this.sendWithinRateLimit(call), { delaysMs, when: isServerError, signal: this.options.signal })
  }

  private async sendWithinRateLimit(call: Call): Promise<Reply> {
    for (let waits = 0; waits <= MAX_RATE_LIMIT_WAITS; waits++) {
      const reply = await timed('GitHub', () => this.limit(() => this.attempt(call, waits)))
      if (reply === 'rate-limited') continue
      if (reply.status >= 400) throw explain(reply.status, String(reply.data), call.where, call.write)
      return reply
    }
    throw this.rateLimitError()
  }

  /** Sends the call once. An HTTP error is returned, not thrown, with its message as the reply's `data`. */
  private async attempt(call: Call, waits: number): Promise<Reply | 'rate-limited'> {
    const { signal, deadline, log } = this.options
    while (this.resumeAt > Date.now()) {
      if (this.resumeAt > deadline) throw this.rateLimitError()
      await pause(this.resumeAt - Date.now(), signal)
    }
    signal.throwIfAborted()
    const reply = await call.send().then(requireAnswer).catch(asReply)
    if (reply.status >= 400) signal.throwIfAborted()
    const wait = rateLimitWait(reply, waits)
    if (wait === undefined) return reply
    if (this.resumeAt <= Date.now()) log.info(`GitHub's rate limit asks for a wait of ${Math.ceil(wait / 1000)} s.`)
    this.resumeAt = Math.max(this.resumeAt, Date.now() + wait)
    return 'rate-limited'
  }

  private rateLimitError(): GitHubError {
    const until = new Date(this.resumeAt).toISOString()
    const advice = 'Raise max-minutes, cover fewer repos in one run, or use an App token, which has a higher limit.'
    return new GitHubError(`GitHub's rate limit holds until ${until}, longer than this run can wait. ${advice}`, 429)
  }
}

/**
 * Throws for two failures that have status 200: cut-off JSON, which Octokit returns as a string, and a GraphQL outage.
 */
function requireAnswer(reply: Reply): Reply {
  if (typeof reply.data === 'string' && reply.status !== 204) throw new Error('the reply was not complete JSON')
  const failure = errorsIn(reply).find(({ type, message }) => GRAPHQL_FAILURE.test(type ?? message))
  if (failure) throw new Error(failure.message)
  return reply
}

function errorsIn({ data }: Reply): GraphqlError[] {
  const errors = (data as { errors?: unknown } | null)?.errors
  return Array.isArray(errors) ? errors : []
}

function asReply(error: unknown): Reply {
  const response = (error as { response?: Reply }).response
  const data = error instanceof Error && response ? error.message : messageOf(error)
  return { status: response?.status ?? 500, headers: response?.headers ?? {}, data }
}

/**
 * How long to wait for a rate limit, trying the headers in the order that GitHub's docs give. Undefined if none was
 * met. GraphQL reports one with status 200.
 */
function rateLimitWait(reply: Reply, waits: number): number | undefined {
  const { status, headers, data } = reply
  const limited =
    status === 429 ||
    ((status === 403 || status === 422) && RATE_LIMITED.test(String(data))) ||
    errorsIn(reply).some(({ type, message }) => type?.startsWith('RATE_LIMIT') || RATE_LIMITED.test(message))
  if (!limited) return undefined
  if (Number(headers['retry-after']) >= 0) return Number(headers['retry-after']) * 1000
  const reset = Number(headers['x-ratelimit-reset']) * 1000
  if (headers['x-ratelimit-remaining'] === '0' && reset) return Math.max(reset - Date.now(), 0) + 1000
  return MINUTE_MS * 2 ** waits
}
