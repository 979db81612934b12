import { setMaxListeners } from 'node:events'
import { Stopped, TimeUp } from '../core/errors.js'
import { MINUTE_MS } from '../core/time.js'

interface Clock {
  /** Aborts, with a `Stopped` as its reason, when the job is cancelled or the time is up. */
  signal: AbortSignal
  /** When the time is up, in epoch milliseconds. */
  deadline: number
}

export function startClock(maxMinutes: number): Clock {
  const controller = new AbortController()
  setMaxListeners(0, controller.signal)
  const stop = (reason: Stopped) => (): void => controller.abort(reason)
  const timeUp = stop(new TimeUp(`Stopped at max-minutes (${maxMinutes}). Raise it to let a run do more.`))
  setTimeout(timeUp, maxMinutes * MINUTE_MS).unref()
  for (const name of ['SIGINT', 'SIGTERM'])
    process.on(name, stop(new Stopped('Stopped because the job was cancelled.')))
  return { signal: controller.signal, deadline: Date.now() + maxMinutes * MINUTE_MS }
}
