import { z } from 'zod'
import { parseJson } from '../core/json.js'
import { marker, readMarker } from './markers.js'

/** From the strongest down. */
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
  /** In a pull request's body: the last commit that the body describes. Left out, that is the first. */
  head: z.string().optional(),
  /** In a pull request's body: the base now passes its tests, so it no longer counts against the cap on open ones. */
  superseded: z.boolean().optional(),
})

/** Says what a commit or pull request of ours was for. Later runs read it from GitHub to learn what has been done. */
export type Stamp = z.infer<typeof stampSchema>

/** A piece of work. Two pieces that share a key are the same work, whatever they are named. */
export type Work = Omit<Stamp, 'v' | 'proof' | 'head' | 'superseded'>

const TRAILER = 'Aeon-Work: '
/** Our trailer at the end of a message, on one line (version 1) or on several. Only sign-offs may follow it. */
const LAST_TRAILER = /(?:^|\n)Aeon-Work: (.*(?:\n .*)*)(?:\nSigned-off-by: .*)*$/
/** Up to 98 characters, ending after a comma where there is one. commitlint allows lines of 100. */
const TRAILER_LINE = /.{1,98}$|.{1,97},|.{1,98}/g

export function stamp(work: Work, proof: Proof): Stamp {
  return { v: 1, ...work, proof }
}

export function stampMarker(data: Stamp): string {
  return marker('work', data)
}

export function stampOfPull(body: string): Stamp | undefined {
  return readMarker(body, 'work', stampSchema)
}

/** The stamp as a git trailer. A long one continues on indented lines, as git allows. */
export function stampTrailer(data: Stamp): string {
  const escaped = (character: string): string => `\\u${character.charCodeAt(0).toString(16).padStart(4, '0')}`
  // Spaces and non-ASCII characters are escaped: git drops a space at a line's end, and wrapping could split an emoji.
  const json = JSON.stringify(data).replace(/[^!-~]/g, escaped)
  return ((TRAILER + json).match(TRAILER_LINE) ?? []).join('\n ')
}

/** Only the trailer at the very end counts, as the lines above it are the model's words. */
export function stampOfCommit(message: string): Stamp | undefined {
  const json = LAST_TRAILER.exec(message.trimEnd())?.[1]
  return json ? parseJson(json.replaceAll('\n ', ''), stampSchema) : undefined
}

export function weakerProof(a: Proof, b: Proof): Proof {
  return PROOFS.indexOf(a) > PROOFS.indexOf(b) ? a : b
}

/** The `kind` of a commit that was added to an open pull request. */
export const FOLLOW_UPS = {
  /** From `target: repair:…`. */
  repair: 'repair',
  /** From a writer's comment or review. */
  request: 'request',
  /** A scheduled run's repair of a red check. */
  checkRepair: 'check-repair',
  merge: 'merge',
} as const

export function isFollowUp({ kind }: Stamp): boolean {
  return Object.values<string | undefined>(FOLLOW_UPS).includes(kind)
}

/** How many repairs a pull request gets that no person asked for. */
export const MAX_AUTOMATIC_REPAIRS = 2

/** Whether a commit counts against `MAX_AUTOMATIC_REPAIRS`. Every commit by pr-feedback does. */
export function isAutomaticRepair({ mode, kind }: Stamp): boolean {
  return mode === 'pr-feedback' || kind === FOLLOW_UPS.checkRepair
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
