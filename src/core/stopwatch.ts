import { remember } from './collections.js'
import { duration } from './time.js'

export type Activity =
  'the model' | "the model's tools" | 'cloning' | 'setup' | 'checks' | 'sources' | 'GitHub' | 'the cache'

/** Adds up the time in which at least one of its tasks was running, so that tasks side by side count once. */
class Stopwatch {
  private running = 0
  private since = 0
  private stoppedMs = 0

  get ms(): number {
    return this.stoppedMs + (this.running > 0 ? performance.now() - this.since : 0)
  }

  async time<T>(task: () => Promise<T>): Promise<T> {
    if (this.running++ === 0) this.since = performance.now()
    try {
      return await task()
    } finally {
      if (--this.running === 0) this.stoppedMs += performance.now() - this.since
    }
  }
}

// These are global because one process is one run.
const byActivity = new Map<Activity, Stopwatch>()
const anyActivity = new Stopwatch()

export function timed<T>(activity: Activity, task: () => Promise<T>): Promise<T> {
  return anyActivity.time(() => remember(byActivity, activity, () => new Stopwatch()).time(task))
}

/** The run's time so far, and the longest activities first. They may overlap, and so add up to more. */
export function whereTimeWent(): string {
  const totalMs = performance.now()
  const parts = [...byActivity].map(([name, { ms }]) => ({ name, ms })).sort((a, b) => b.ms - a.ms)
  const shown = [...parts, { name: 'other', ms: totalMs - anyActivity.ms }].filter(({ ms }) => ms >= 50)
  return `Took ${duration(totalMs)}: ${shown.map(({ name, ms }) => `${name} ${duration(ms)}`).join(', ')}`
}
