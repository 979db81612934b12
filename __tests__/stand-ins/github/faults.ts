import { Refusal } from './errors.js'

const SECONDARY = 'You have exceeded a secondary rate limit. Please wait a few minutes before you try again.'
const PRIMARY = 'API rate limit exceeded for installation ID 1.'

export const rateLimitHeaders = (resource: string, limit: number, used: number, resetAt: number) => ({
  'x-ratelimit-limit': String(limit),
  'x-ratelimit-used': String(used),
  'x-ratelimit-remaining': String(Math.max(limit - used, 0)),
  'x-ratelimit-reset': String(Math.floor(resetAt / 1000)),
  'x-ratelimit-resource': resource,
})

export function exhausted(kind: string, limit: number, resetAt: number) {
  const headers = rateLimitHeaders(kind === 'graphql' ? kind : 'core', limit, limit, resetAt)
  if (kind === 'graphql')
    return { status: 200, headers, body: { errors: [{ type: 'RATE_LIMITED', message: PRIMARY }] } }
  return { ...new Refusal(kind === 'git' ? 429 : 403, PRIMARY).answer, headers }
}

/** Gives an interceptor's short fault the headers and body that GitHub would send. */
export function spellOut(fault, request) {
  const { rateLimit, seconds = 0, status } = fault ?? {}
  if (rateLimit === 'primary') return exhausted(request.kind, 1000, Date.now() + seconds * 1000)
  if (rateLimit === 'secondary') {
    return { ...new Refusal(status ?? 403, SECONDARY).answer, headers: { 'retry-after': String(seconds) } }
  }
  if (typeof status !== 'number') return fault
  return { ...new Refusal(status, fault.message ?? 'Server Error').answer, ...fault }
}
