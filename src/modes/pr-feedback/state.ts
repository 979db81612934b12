import { deflateRawSync, inflateRawSync } from 'node:zlib'
import { z } from 'zod'
import { parseJson } from '../../core/json.js'
import type { Comment } from '../../github/issues/comments.js'
import type { Attempts } from '../../record/attempts.js'
import { marker, readMarker } from '../../record/markers.js'
import { noAttempts, storedState } from '../../record/state.js'
import { checkedClaimSchema } from './judge/claims.js'

// A stored format: later versions must go on reading what this one writes. It holds verdicts, never a comment's text.

const MAX_MARKER_CHARS = 30_000
const MAX_MARKER_ATTEMPTS = 100
const MAX_STATE_BYTES = 10_000_000

export const searchSchema = z.object({
  pattern: z.string(),
  path: z.string().optional(),
  ignore_case: z.boolean().optional(),
})

const judgementSchema = z.object({
  key: z.string(),
  /** A hash of the comments that were judged. */
  commentHash: z.string(),
  /** A hash of whatever else the claims turn on: the stack, the data, the other threads. */
  contextHash: z.string(),
  /** The last head at which it was known to hold. */
  sha: z.string(),
  /** What the model looked at, and a hash of what it found there. */
  paths: z.array(z.string()),
  searches: z.array(searchSchema),
  codeHash: z.string(),
  /** A hash of the lines that the thread is on. It stays the same when they move. */
  anchor: z.string().optional(),
  claims: z.array(checkedClaimSchema),
})

export const stateSchema = storedState({
  judgements: z.array(judgementSchema),
  /** Threads that we resolved. One that is open again was reopened on purpose. */
  resolved: z.array(z.string()),
})

export type Search = z.infer<typeof searchSchema>
export type Judgement = z.infer<typeof judgementSchema>
export type State = z.infer<typeof stateSchema>

export function emptyState(): State {
  return { ...noAttempts(), judgements: [], resolved: [] }
}

/** The state as a hidden line for our comment, with as many judgements as fit. */
export function stateMarker(state: State): string {
  const attempts = state.attempts.slice(-MAX_MARKER_ATTEMPTS)
  for (let kept = state.judgements.length; ; kept = Math.floor(kept * 0.8)) {
    const json = JSON.stringify(stateSchema.parse({ ...state, attempts, judgements: state.judgements.slice(0, kept) }))
    const line = marker('state', deflateRawSync(json).toString('base64'))
    if (line.length <= MAX_MARKER_CHARS || kept === 0) return line
  }
}

/** Adds what our own comment carries to what the cache had. An unreadable marker adds nothing. */
export function mergeCommentState(state: State, attempts: Attempts, ours: Comment): void {
  const carried = unpack(readMarker(ours.body, 'state', z.string()) ?? '')
  if (!carried) return
  state.judgements = [...carried.judgements, ...state.judgements]
  state.resolved = [...new Set([...carried.resolved, ...state.resolved])]
  for (const attempt of carried.attempts) attempts.merge(attempt)
}

function unpack(packed: string): State | undefined {
  try {
    const json = inflateRawSync(Buffer.from(packed, 'base64'), { maxOutputLength: MAX_STATE_BYTES })
    return parseJson(json.toString(), stateSchema)
  } catch {
    return undefined
  }
}
