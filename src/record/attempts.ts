import { z } from 'zod'
import { clip } from '../core/text/text.js'
import type { RunOptions } from './run-options.js'
import { hashOfOptions } from './run-options.js'
import { optionsHashOfVersion1 } from './version-1.js'

const MAX_ATTEMPTS = 2
const MAX_RECORDS = 5000
const REASON_CHARS = 400

/** A stored format. What came of paying for one piece of work under one set of options. */
export const attemptSchema = z.object({
  /** Names the work as it stood, so that new words or a new commit make it other work. */
  work: z.string(),
  /** A hash of the options. Version 1 did not always keep one. */
  options: z.string().optional(),
  /** How many attempts came to nothing. */
  count: z.number(),
  /** The last one ended in an answer, such as a question, which asking again would not change. */
  answered: z.boolean().optional(),
  reason: z.string().optional(),
})

export type Attempt = z.infer<typeof attemptSchema>

/** The one record of attempts, for all modes. It keeps a run from paying for the same dead end again. */
export class Attempts {
  /** Attempts under any other options do not count, so changing one gives all work a fresh start. */
  readonly optionsHash: string

  /** Changes go straight into `state`. */
  constructor(
    private readonly state: { attempts: Attempt[] },
    options: RunOptions,
  ) {
    this.optionsHash = hashOfOptions(options)
    const released = optionsHashOfVersion1(options)
    for (const attempt of state.attempts) {
      if ((attempt.options ?? released) === released) attempt.options = this.optionsHash
    }
  }

  last(work: string): Attempt | undefined {
    return this.state.attempts.find((attempt) => attempt.work === work && attempt.options === this.optionsHash)
  }

  isSpent(work: string, allowed = MAX_ATTEMPTS): boolean {
    const last = this.last(work)
    return last !== undefined && (last.answered === true || last.count >= allowed)
  }

  /** `reason` is stored, so it must be fit for the cache. */
  note(work: string, { reason, answered }: Pick<Attempt, 'reason' | 'answered'> = {}): void {
    const count = (this.last(work)?.count ?? 0) + 1
    this.put({ work, options: this.optionsHash, count, answered, reason: reason && clip(reason, REASON_CHARS) })
  }

  forget(work: string): void {
    this.state.attempts = this.state.attempts.filter((attempt) => attempt.work !== work)
  }

  /** Takes in a record that was kept in one of our comments, unless the cache knows as much or more. */
  merge(attempt: Attempt): void {
    const { work, options, count } = attempt
    const known = this.state.attempts.some(
      (own) => own.work === work && (options === undefined || (own.options === options && own.count >= count)),
    )
    if (!known) this.put({ ...attempt, options: options ?? this.optionsHash })
  }

  /** Carries over what version 1 recorded about this work under another name. */
  inherit(work: string, releasedNames: string[]): void {
    for (const name of releasedNames) {
      const released = this.last(name)
      this.forget(name)
      if (released) this.merge({ ...released, work })
    }
  }

  private put(attempt: Attempt): void {
    const others = this.state.attempts.filter(
      ({ work, options }) => work !== attempt.work || options !== attempt.options,
    )
    this.state.attempts = [...others, attempt].slice(-MAX_RECORDS)
  }
}
