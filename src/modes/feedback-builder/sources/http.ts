import { messageOf } from '../../../core/errors.js'
import { nextPageUrl } from '../../../core/links.js'
import { retry } from '../../../core/retry.js'
import { pause } from '../../../core/time.js'
import type { Context } from '../../mode.js'
import { readText } from './formats/text.js'
import type { Allowance } from './limits.js'
import { SourceError } from './source.js'

const MAX_REDIRECTS = 5
const TIMEOUT_MS = 30_000
const RETRY_DELAY_MS = 500
const MAX_WAIT_MS = 30_000
/** Sentry links to a next page even after the last, and marks it as empty. */
const EMPTY_LINK = /<[^<>]*>[^<]*;\s*results="false"[^<]*/g

export interface Download {
  status: string
  text: string
  /** Where it came from, after any redirect. */
  url: URL
  /** The next page, as the `Link` header gives it. */
  next: string | undefined
}

/** One page, with one retry. */
export function download(
  url: URL,
  token: string | undefined,
  allowance: Allowance,
  context: Context,
): Promise<Download> {
  allowance.take('page')
  return retry(() => get(url, token, allowance, context), {
    delaysMs: [RETRY_DELAY_MS],
    when: (error) => error instanceof SourceError && error.worthRetrying,
    signal: context.signal,
  })
}

async function get(start: URL, token: string | undefined, allowance: Allowance, context: Context): Promise<Download> {
  const { fetch, signal } = context
  const timeout = AbortSignal.timeout(TIMEOUT_MS)
  const headers = { accept: 'application/json, */*;q=0.5', ...(token && { authorization: `Bearer ${token}` }) }
  try {
    for (let url = start, hops = 0; hops <= MAX_REDIRECTS; hops++) {
      const response = await fetch(url, { headers, redirect: 'manual', signal: AbortSignal.any([signal, timeout]) })
      if (response.ok) {
        const next = nextPageUrl((response.headers.get('link') ?? '').replace(EMPTY_LINK, ''))
        const text = response.body ? await readText(response.body, allowance) : '[]'
        return { status: `http-${response.status}`, text, url, next }
      }
      await response.body?.cancel()
      if (response.status === 429) await pause(askedWaitMs(response.headers), signal)
      const location = response.status < 400 ? response.headers.get('location') : null
      if (location === null) throw refusal(response.status, token)
      url = withinOrigin(location, url)
    }
    throw new SourceError('redirect', `It redirects more than ${MAX_REDIRECTS} times.`)
  } catch (error) {
    signal.throwIfAborted()
    if (error instanceof SourceError) throw error
    if (timeout.aborted) throw new SourceError('timeout', `It did not answer within ${TIMEOUT_MS / 1000} s.`, true)
    throw new SourceError('unreachable', `It could not be reached: ${messageOf(error)}.`, true)
  }
}

function askedWaitMs(headers: Headers): number {
  const untilReset = Number(headers.get('x-sentry-rate-limit-reset')) * 1000 - Date.now()
  return Math.min(Math.max(Number(headers.get('retry-after')) * 1000 || untilReset || 0, 0), MAX_WAIT_MS)
}

function refusal(status: number, token: string | undefined): SourceError {
  const denied = status === 401 || status === 403
  const advice = token ? 'Check its feedback-token.' : 'Pass its bearer token as feedback-token.'
  return new SourceError(`http-${status}`, `It answered ${status}.${denied ? ` ${advice}` : ''}`, !denied)
}

/** A source must not be able to send us, or its token, anywhere else. */
export function withinOrigin(reference: string, from: URL): URL {
  const url = new URL(reference, from)
  if (url.origin === from.origin) return url
  throw new SourceError(
    'redirect',
    `It points to ${url.origin}, another origin. If you trust that, list it as the source.`,
  )
}
