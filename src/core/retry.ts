import { pause } from './time.js'

interface RetryPolicy {
  /** The wait before each further attempt. */
  delaysMs: readonly number[]
  /** Whether an error is worth another try. Left out, every error is. */
  when?(error: unknown): boolean
  signal: AbortSignal
}

/** The one retry loop. The last error is thrown as it is, unless the run has been stopped. */
export async function retry<T>(attempt: () => Promise<T>, { delaysMs, when, signal }: RetryPolicy): Promise<T> {
  for (const delay of delaysMs) {
    try {
      return await attempt()
    } catch (error) {
      if (when && !when(error)) throw error
      await pause(delay, signal)
    }
  }
  return attempt()
}
