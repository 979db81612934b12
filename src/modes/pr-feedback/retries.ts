import { ModelError } from '../../agent/errors.js'
import { clip, digest } from '../../core/text/text.js'
import type { Context } from '../mode.js'
import type { State } from './state.js'

const MAX_REMEMBERED = 100
const REASON_CHARS = 200

export const HOW_TO_RETRY = 'Re-run this job to try again.'

/** Only someone with write access can re-run a job, and that asks for what failed to be tried again. */
export function isRerun({ runner }: Context): boolean {
  return runner.runAttempt !== '1'
}

/** The conversations that were paid for and came to nothing, so that each event does not pay for them again. */
export class Unanswered {
  private readonly reasons: Map<string, string>

  constructor(
    private readonly state: State,
    private readonly sha: string,
    private readonly context: Context,
  ) {
    this.reasons = new Map(state.unanswered?.map(({ attempt, reason }) => [attempt, reason]))
  }

  /** The error that an earlier run met with these words. */
  recall(key: string, words: string): ModelError | undefined {
    const reason = this.reasons.get(this.attempt(key, words))
    if (reason === undefined || isRerun(this.context)) return undefined
    return new ModelError(`An earlier run could not judge it at this commit. ${reason} ${HOW_TO_RETRY}`, 'reply')
  }

  note(key: string, words: string, error: unknown): void {
    if (!(error instanceof ModelError) || error.kind !== 'reply') return
    this.reasons.set(this.attempt(key, words), clip(error.message, REASON_CHARS))
  }

  save(): void {
    const kept = [...this.reasons].slice(-MAX_REMEMBERED)
    this.state.unanswered = kept.length > 0 ? kept.map(([attempt, reason]) => ({ attempt, reason })) : undefined
  }

  private attempt(key: string, words: string): string {
    return digest(key, words, this.sha, this.context.model.setup)
  }
}
