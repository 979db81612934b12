import { endsModelUse, ModelError, ranOut } from '../agent/errors.js'
import type { Citation } from '../core/citation.js'
import type { Problem } from '../core/errors.js'
import { messageOf } from '../core/errors.js'
import type { Repo } from '../core/repo.js'
import { hasStatus } from '../github/client/errors.js'
import type { PullLink } from '../github/pulls/pull.js'
import type { Attempts } from '../record/attempts.js'
import type { Proof } from '../record/stamp.js'
import type { WriteUp } from './proposal.js'

interface Ending {
  /** How much of the run's spend went on this work. Undefined if the model was not asked. */
  spent?: 'some' | 'most'
  patchFile?: string
}

/** A verified change. In a dry run it is `previewed`, and has no pull request. */
interface Built extends Ending {
  title: string
  proof: Proof
  /** The names of the tests behind `red-green`. */
  tests: string[]
  /** Undefined when the commit was made by an earlier run. */
  writeUp: WriteUp | undefined
}

export interface Published extends Built {
  kind: 'opened' | 'updated'
  pull: PullLink & { repo: Repo; branch: string }
  /** The commit that this run pushed. */
  sha: string | undefined
  /** What went wrong after the work was safely published, such as a reviewer who cannot be asked. */
  warnings: Problem[]
}

export interface Halted extends Ending {
  halted: true
  kind: Exclude<keyof typeof MEANINGS, 'opened' | 'updated' | 'previewed'>
  /** One or two sentences for the user, in plain text. For `needs-info`, the question to ask. */
  reason: string
  /** The pull request that covers or declined the work. */
  pull?: PullLink
  /** The model chose the work, and its choice repeats that of `pull`. */
  repeated?: boolean
  /** For `nothing-to-do`: lines that the model was shown, and which do what was asked already. */
  evidence?: { sha: string; lines: Citation[] }
  /** For `pull-refused`: where a person can open the pull request. */
  compareUrl?: string
  /** The output of the command that failed. */
  output?: string
  /** For the model, when the change goes back to it. */
  advice?: string
  /** Also for the model: all that the checks printed. */
  log?: string
  /** What was thrown. */
  error?: unknown
}

export type Outcome = Published | (Built & { kind: 'previewed' }) | Halted

export interface Meaning {
  /**
   * `unneeded` is covered, declined or capped. With a `question` or an `answer`, the model replied and made no change.
   */
  is: 'change' | 'unneeded' | 'question' | 'answer' | 'problem'
  /** If it was paid for: whether it uses up one of the work's attempts, or all of them. */
  uses?: 'one' | 'all'
  /**
   * Which queued work is dropped, as it would end the same way: the repo's self-picked work, all the repo's, or all.
   */
  stops?: 'own-picks' | 'repo' | 'run'
  /** Whether there is now a branch for a person to review, or in a dry run would be. */
  delivers?: true
}

/** What each outcome means to the queue, the record of attempts and the report. */
const MEANINGS = {
  opened: { is: 'change', delivers: true },
  updated: { is: 'change', delivers: true },
  previewed: { is: 'change', delivers: true },
  covered: { is: 'unneeded' },
  declined: { is: 'unneeded' },
  capped: { is: 'unneeded', stops: 'own-picks' },
  'needs-info': { is: 'question', uses: 'all' },
  'not-reproduced': { is: 'question', uses: 'all' },
  'nothing-to-do': { is: 'answer', uses: 'all' },
  refused: { is: 'problem', uses: 'one' },
  'checks-failed': { is: 'problem', uses: 'one' },
  'base-red': { is: 'problem', stops: 'own-picks' },
  blocked: { is: 'problem', stops: 'repo' },
  // The branch is there, and the next run will open its pull request.
  'pull-refused': { is: 'problem', stops: 'repo', delivers: true },
  // Something was thrown: see `meaningOfError`.
  failed: { is: 'problem', stops: 'repo' },
} as const satisfies Record<string, Meaning>

export function meaningOf(outcome: Outcome): Meaning {
  const meaning = MEANINGS[outcome.kind]
  if (!isHalted(outcome)) return meaning
  if (outcome.repeated) return { ...meaning, uses: 'all' }
  return outcome.kind === 'failed' ? { ...meaning, ...meaningOfError(outcome) } : meaning
}

function meaningOfError({ error, spent, patchFile }: Halted): Partial<Meaning> {
  // It counts as an attempt only if this work had most of the run's spend. Otherwise other work used up the run.
  if (ranOut(error)) return { stops: 'run', uses: spent === 'most' ? 'one' : undefined }
  if (endsModelUse(error)) return { stops: 'run' }
  if (error instanceof ModelError) return { stops: undefined, uses: 'one' }
  // A verified change was turned down, such as by a ruleset that forbids the branch.
  return patchFile && hasStatus(error, 403, 422) ? { uses: 'one' } : {}
}

/** Enters an outcome in the record of attempts. `reason` is what may be stored about it. */
export function noteAttempt(attempts: Attempts, work: string, outcome: Outcome, reason?: string): void {
  const { uses, delivers } = meaningOf(outcome)
  if (delivers) attempts.forget(work)
  else if (outcome.spent && uses) attempts.note(work, { reason, answered: uses === 'all' || undefined })
}

export function halt(kind: Halted['kind'], reason: string, more: Partial<Halted> = {}): Halted {
  return { halted: true, kind, reason, ...more }
}

export function haltOnError(error: unknown): Halted {
  return halt('failed', messageOf(error), { error })
}

export function isHalted<T extends object>(value: T | Halted): value is Halted {
  return 'halted' in value
}

export function isPublished(outcome: Outcome): outcome is Published {
  return outcome.kind === 'opened' || outcome.kind === 'updated'
}
