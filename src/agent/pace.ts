import type { Log } from '../core/log.js'
import { duration, pause } from '../core/time.js'
import { type Busy, busyAnswer } from './errors.js'

const FIRST_WAIT_MS = 500
const LONGEST_WAIT_MS = 30_000
const FIRST_GAP_MS = 250
const LONGEST_GAP_MS = 15_000
const GAP_AFTER_REPLY = 0.9

/**
 * Waits out a busy service, for all of the run's conversations at once. A rate limit also spaces the requests that
 * follow: the gap doubles each time the limit is met and shrinks with each reply, so it settles at the account's rate.
 */
export class Pace {
  private resumeAt = 0
  private lastSentAt = 0
  private waitMs = 0
  private gapMs = 0

  constructor(
    /** No wait may end after this, in epoch milliseconds. */
    private readonly giveUpAt: number,
    private readonly log: Log,
  ) {}

  async send<T>(request: () => Promise<T>, signal: AbortSignal): Promise<T> {
    for (;;) {
      while (this.msToWait() > 0) await pause(this.msToWait(), signal)
      this.lastSentAt = Date.now()
      try {
        const reply = await request()
        this.waitMs = 0
        this.gapMs = Math.floor(this.gapMs * GAP_AFTER_REPLY)
        return reply
      } catch (error) {
        const busy = busyAnswer(error)
        if (!busy || !this.slowDown(busy)) throw error
      }
    }
  }

  private msToWait(): number {
    return Math.max(this.resumeAt, this.lastSentAt + this.gapMs) - Date.now()
  }

  /** False if the wait would be too long. */
  private slowDown({ rateLimit, retryAfterMs }: Busy): boolean {
    const now = Date.now()
    // Parallel requests are often all refused. Only the first refusal doubles the wait and is logged.
    const isFirst = now >= this.resumeAt
    if (rateLimit && this.waitMs === 0) this.gapMs = Math.min(Math.max(2 * this.gapMs, FIRST_GAP_MS), LONGEST_GAP_MS)
    if (isFirst) this.waitMs = Math.min(2 * this.waitMs || FIRST_WAIT_MS, LONGEST_WAIT_MS)
    const waitMs = Math.max(retryAfterMs, this.waitMs)
    if (now + waitMs > this.giveUpAt) return false
    this.resumeAt = Math.max(this.resumeAt, now + waitMs)
    const cause = rateLimit ? "The account's rate limit was reached" : 'The model is overloaded'
    if (isFirst) this.log.info(`${cause}. Waiting ${duration(waitMs)}.`)
    return true
  }
}
