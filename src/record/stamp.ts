import { z } from 'zod'
import { parseJson } from '../core/json.js'
import { marker, readMarker } from './markers.js'

const PROOFS = ['red-green', 'checks', 'none', 'base-red'] as const
export type Proof = (typeof PROOFS)[number]

/** A stored format: later versions must go on reading what this one writes. */
const stampSchema = z.object({
  v: z.literal(1),
  mode: z.string(),
  name: z.string(),
  keys: z.array(z.string()),
  proof: z.enum(PROOFS),
  /** The mode's own word for the work, such as `bug`. */
  kind: z.string().optional(),
  issue: z.number().optional(),
})

/** What a commit or pull request of ours was for. It is how GitHub serves as the record. */
export type Stamp = z.infer<typeof stampSchema>

/** A piece of work. Two pieces that share a key are the same work, whatever they are named. */
export type Work = Omit<Stamp, 'v' | 'proof'>

const TRAILER = 'Aeon-Work: '

export function stamp(work: Work, proof: Proof): Stamp {
  return { v: 1, ...work, proof }
}

export function stampMarker(data: Stamp): string {
  return marker('work', data)
}

export function stampOfPull(body: string): Stamp | undefined {
  return readMarker(body, 'work', stampSchema)
}

export function stampTrailer(data: Stamp): string {
  return TRAILER + JSON.stringify(data)
}

/** Only the last line counts, as the lines above it are the model's words. */
export function stampOfCommit(message: string): Stamp | undefined {
  const last = message.trimEnd().split('\n').at(-1) ?? ''
  return last.startsWith(TRAILER) ? parseJson(last.slice(TRAILER.length), stampSchema) : undefined
}

export function sharesKey(a: string[], b: string[]): boolean {
  const keys = new Set(a)
  return b.some((key) => keys.has(key))
}

export const PROOF_MEANINGS: Record<Proof, string> = {
  'red-green': 'a test of this change fails without it and passes with it.',
  checks: 'this change breaks none of the checks. No test shows that it is needed.',
  none: 'no checks were run, so nothing has tested this change.',
  'base-red': 'the checks fail both before and after this change and name no test, so they say nothing about it.',
}
