import type { Attempt, Attempts } from '../../record/attempts.js'
import type { Context } from '../mode.js'

export const HOW_TO_RETRY = 'Re-run this job to try again.'

/**
 * The attempt that stands in the way of trying this work now. Every review and check is an event, so work gets one.
 * Only someone with write access can re-run a job, and that asks for what failed to be tried again.
 */
export function earlierAttempt(attempts: Attempts, work: string, { runner }: Context): Attempt | undefined {
  if (runner.runAttempt !== '1') attempts.forget(work)
  return attempts.last(work)
}
