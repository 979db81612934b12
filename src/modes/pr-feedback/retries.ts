import type { Attempt, Attempts } from '../../record/attempts.js'
import type { Context } from '../mode.js'

export const HOW_TO_RETRY = 'Re-run this job to try again.'

/**
 * An earlier failed attempt at this work. It gets only one, as every review and check would start another.
 * Re-running the job, which needs write access, tries it again.
 */
export function earlierAttempt(attempts: Attempts, work: string, { runner }: Context): Attempt | undefined {
  if (runner.runAttempt !== '1') attempts.forget(work)
  return attempts.last(work)
}
