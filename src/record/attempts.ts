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
  /**
   * Names the work and its version. After an edit to the issue or a new commit, it has another name and starts afresh.
   */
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
    const version1Hash = optionsHashOfVersion1(options)
    for (const attempt of state.attempts) {
      if ((attempt.options ?? version1Hash) === version1Hash) attempt.options = this.optionsHash
    }
  }

  last(work: string): Attempt | undefined {
    return this.state.attempts.find((attempt) => attempt.work === work && attempt.options === this.optionsHash)
  }

  isSpent(work: string, allowed = MAX_ATTEMPTS): boolean {
    const last = this.last(work)
    return last !== undefined && (last.answered === true || last.count >= allowed)
  }

  /** Counts one more attempt. `reason` goes into the Actions cache, so it must hold nothing private. */
  note(work: string, { reason, answered }: Pick<Attempt, 'reason' | 'answered'> = {}): void {
    const count = (this.last(work)?.count ?? 0) + 1
    this.put({ work, options: this.optionsHash, count, answered, reason: reason && clip(reason, REASON_CHARS) })
  }

  forget(work: string): void {
    this.state.attempts = this.state.attempts.filter((attempt) => attempt.work !== work)
  }

  /** Adds a record from elsewhere, such as one of our comments, unless the cache has counted as many attempts. */
  merge(attempt: Attempt): void {
    const { work, options, count } = attempt
    const known = this.state.attempts.some(
      (own) => own.work === work && (options === undefined || (own.options === options && own.count >= count)),
    )
    if (!known) this.put({ ...attempt, options: options ?? this.optionsHash })
  }

  /** Moves the records kept under this work's former names, such as those of version 1, to its present name. */
  inherit(work: string, formerNames: string[]): void {
    for (const name of formerNames) {
      const former = this.last(name)
      this.forget(name)
      if (former) this.merge({ ...former, work })
    }
  }

  private put(attempt: Attempt): void {
    const others = this.state.attempts.filter(
      ({ work, options }) => work !== attempt.work || options !== attempt.options,
    )
    this.state.attempts = [...others, attempt].slice(-MAX_RECORDS)
  }
}
