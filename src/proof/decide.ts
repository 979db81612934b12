import type { Proof } from '../record/stamp.js'

/** What code saw. A run is true if it passed, and undefined if it has not been made. */
export interface Seen {
  /** `lint` is checks that run no tests. */
  checks: 'tests' | 'lint' | 'none'
  basePasses: boolean
  /** Whether the change adds or edits a test file. */
  bringsTests: boolean
  /** Whether it claims to fix a bug that a test must show. */
  mustReproduce: boolean
  changePasses?: boolean
  /** The base with only the change's test files applied. */
  testsAlonePass?: boolean
}

export type Decision = { proof: Proof } | { shortfall: 'checks-failed' | 'not-reproduced' }

/** What the runs so far prove, or the run that is needed next. */
export function decide(seen: Seen): Decision | { run: 'change' | 'tests-alone' } {
  if (seen.checks === 'none') return { proof: 'none' }
  if (seen.changePasses === undefined) return { run: 'change' }
  if (!seen.changePasses) return seen.basePasses ? { shortfall: 'checks-failed' } : { proof: 'base-red' }
  if (!seen.bringsTests || !seen.basePasses || seen.checks === 'lint') return { proof: 'checks' }
  if (seen.testsAlonePass === undefined) return { run: 'tests-alone' }
  if (!seen.testsAlonePass) return { proof: 'red-green' }
  return seen.mustReproduce ? { shortfall: 'not-reproduced' } : { proof: 'checks' }
}
