import type { CheckedClaim } from '../judge/claims.js'
import { isRare } from '../judge/data.js'

export const PRIORITIES = ['P1', 'P2', 'Nit'] as const
export type Priority = (typeof PRIORITIES)[number]
export type Disposition = 'fix' | 'reply' | 'decline' | 'defer'

const BLOCKS_WHEN_TRUE: CheckedClaim['kind'][] = ['bug', 'security', 'missing-test', 'data-shape']
const CALLED_A_NIT = /^\W{0,8}(?:(?:nit(?:pick)?|optional|suggestion)\W{0,3}[:(]|consider\b)/i

interface Stance {
  /** The reviewer requested changes with it. */
  blocking: boolean
  /** The reviewer's own words, from where the claim starts. */
  wording: string
}

/** Doubt about severity rounds up, and `rounded` then says why. Doubt about truth rounds down. */
export function priorityOf(
  claim: CheckedClaim,
  { blocking, wording }: Stance,
): { priority: Priority; rounded?: string } {
  const { kind, verdict, close_call: doubt } = claim
  const calledNit = CALLED_A_NIT.test(wording)
  if (verdict === 'confirmed' && BLOCKS_WHEN_TRUE.includes(kind)) return { priority: 'P1' }
  if (verdict === 'refuted') return { priority: blocking && !calledNit ? 'P1' : 'Nit' }
  // Nit is what a policy acts on, and nothing is done on a maybe.
  if (verdict === 'unclear') return { priority: 'P2' }
  if (blocking && !calledNit) return { priority: 'P1' }
  if (kind === 'taste' || calledNit) return doubt ? { priority: 'P2', rounded: doubt } : { priority: 'Nit' }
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
  // Leaving a proven defect in is never ours to decide.
  if (verdict === 'confirmed' && pass !== 'defer' && (pass || !fix)) return ask('Should this be fixed here?')
  if (pass) return { disposition: pass }
  if (!fix) return { disposition: 'reply' }
  if (claim.patches_a_fix) return ask('This line answers an earlier review comment. Should that change be rethought?')
  if (claim.large) return ask(`The smallest fix is not small (${fix}). Is it wanted in this pull request?`)
  return { disposition: 'fix' }
}
