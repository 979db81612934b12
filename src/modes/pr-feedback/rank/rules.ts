import type { CheckedClaim } from '../judge/claims.js'
import { isRare } from '../judge/data.js'

export const PRIORITIES = ['P1', 'P2', 'Nit'] as const
export type Priority = (typeof PRIORITIES)[number]
export type Disposition = 'fix' | 'reply' | 'decline' | 'defer'

const REAL_HARM: CheckedClaim['kind'][] = ['bug', 'security', 'data-shape']
const SLIGHT: CheckedClaim['kind'][] = ['taste', 'cosmetic']

interface Stance {
  /** The reviewer requested changes with it. */
  blocking: boolean
  calledNit: boolean
}

/** A claim that may be more serious than its kind goes up one level, and `rounded` then says why. */
export function priorityOf(
  claim: CheckedClaim,
  { blocking, calledNit }: Stance,
): { priority: Priority; rounded?: string } {
  const { kind, verdict, close_call: doubt } = claim
  const blocksIfTrue = REAL_HARM.includes(kind) || (kind === 'missing-test' && !calledNit)
  if (verdict === 'confirmed' && blocksIfTrue) return { priority: 'P1' }
  if (verdict === 'refuted') return { priority: blocking && !calledNit ? 'P1' : 'Nit' }
  // Never a nit, as `select: confirmed` acts on nits.
  if (verdict === 'unclear') return { priority: 'P2' }
  if (blocking && !calledNit) return { priority: 'P1' }
  if (SLIGHT.includes(kind) || calledNit) return doubt ? { priority: 'P2', rounded: doubt } : { priority: 'Nit' }
  return doubt && verdict === 'confirmed' ? { priority: 'P1', rounded: doubt } : { priority: 'P2' }
}

/** `question` is what the author has to answer. A reply that ends in one leaves its thread open. */
export function dispositionOf(claim: CheckedClaim): { disposition: Disposition; question?: string } {
  const { kind, verdict, fix, pass, count } = claim
  const ask = (question: string): { disposition: Disposition; question: string } => ({ disposition: 'reply', question })
  if (verdict === 'refuted') return { disposition: pass === 'decline' ? 'decline' : 'reply' }
  if (verdict === 'unclear' || claim.parent || (count && isRare(count))) return { disposition: 'reply' }
  if (claim.ask_author) return ask(claim.ask_author)
  if (kind === 'question' || claim.deliberate) return { disposition: 'reply' }
  // Only the author may decide to leave a confirmed fault in.
  if (verdict === 'confirmed' && pass !== 'defer' && (pass || !fix)) return ask('Should this be fixed here?')
  if (pass) return { disposition: pass }
  if (!fix) return { disposition: 'reply' }
  if (claim.patches_a_fix) return ask('This line answers an earlier review comment. Should that change be rethought?')
  if (claim.large) return ask('The smallest fix is not small. Is it wanted in this pull request?')
  return { disposition: 'fix' }
}
