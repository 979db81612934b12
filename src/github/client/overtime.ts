import { TimeUp } from '../../core/errors.js'
import { GitHub } from './client.js'

const OVERTIME_MS = 20_000

/**
 * A client that still works for 20 seconds after `max-minutes`, so that we can comment on how the work ended.
 * Cancelling the job stops it at once.
 */
export function withOvertime({ options }: GitHub): GitHub {
  const { signal } = options
  const controller = new AbortController()
  const stop = (): void => controller.abort(signal.reason)
  const onStop = (): void => (signal.reason instanceof TimeUp ? void setTimeout(stop, OVERTIME_MS).unref() : stop())
  if (signal.aborted) onStop()
  else signal.addEventListener('abort', onStop, { once: true })
  return new GitHub({ ...options, signal: controller.signal })
}
