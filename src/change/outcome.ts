import { hitLimit, ModelError } from '../agent/errors.js'
import { messageOf, TimeUp } from '../core/errors.js'
import type { ModeOutputs } from '../core/run-report.js'
import { hasStatus } from '../github/client/errors.js'
import type { PastPull } from '../github/pulls/history.js'
import type { PullLink } from '../github/pulls/write.js'
import type { Proof } from '../record/stamp.js'
import type { CommitType } from './request.js'

/** The model's account of its change. The text is cleaned, but not yet inert. */
export interface WriteUp {
  type: CommitType
  title: string
  summary: string
  changes: { path: string; change: string }[]
  /** Answers to the headings of the repo's pull request template. */
  template: { heading: string; text: string }[]
  extra: unknown
}

export interface Published {
  kind: 'opened' | 'updated'
  pull: PullLink
  title: string
  proof: Proof
  /** Undefined when the commit was made by an earlier run. */
  commit?: { sha: string; writeUp: WriteUp }
  /** What went wrong after the work was safely published, such as a reviewer who cannot be asked. */
  warnings: string[]
}

/** A dry run's verified change. */
interface Previewed {
  kind: 'previewed'
  title: string
  proof: Proof
  writeUp: WriteUp | undefined
}

export interface Halted {
  kind: // Not admitted: nothing was spent, unless things changed during the build.
    | 'covered'
    | 'declined'
    | 'capped'
    | 'blocked'
    | 'base-red'
    // The model tried.
    | 'needs-info'
    | 'nothing-to-do'
    | 'not-reproduced'
    | 'refused'
    | 'checks-failed'
    // The branch is there, and the next run will open its pull request.
    | 'pull-refused'
    | 'failed'
  /** One or two sentences for the user, in plain text. For `needs-info`, the question to ask. */
  reason: string
  /** The pull request that covers or declined the work. */
  pull?: Pick<PastPull, 'number' | 'url' | 'state'>
  /** For `pull-refused`: where a person can open the pull request. */
  compareUrl?: string
  /** The output of the command that failed. */
  output?: string
  /** For `failed`: what was thrown. */
  error?: unknown
}

export type Outcome = (Published | Previewed | Halted) & { patchFile?: string }

export function halt(kind: Halted['kind'], reason: string, more: Partial<Halted> = {}): Halted {
  return { kind, reason, ...more }
}

export function haltOnError(error: unknown): Halted {
  return halt('failed', messageOf(error), { error })
}

export function isPublished(outcome: Outcome): outcome is Published & Outcome {
  return outcome.kind === 'opened' || outcome.kind === 'updated'
}

export function isHalted<T extends object>(value: T | Halted): value is Halted {
  return 'reason' in value
}

/** Whether the work could not be tried, or broke off for any reason but the user's own limits. */
export function isBreakdown(outcome: Outcome): boolean {
  return outcome.kind === 'blocked' || (outcome.kind === 'failed' && !hitLimit(outcome.error))
}

/** Undefined when this run made no change. */
export function writeUpOf(outcome: Outcome): WriteUp | undefined {
  if (isHalted(outcome)) return undefined
  return isPublished(outcome) ? outcome.commit?.writeUp : outcome.writeUp
}

/** What belongs in the `errors` output. The other halts are ordinary answers. */
export function problemsOf(outcome: Outcome): string[] {
  if (isPublished(outcome)) return outcome.warnings
  const troubles = ['blocked', 'base-red', 'refused', 'checks-failed', 'pull-refused', 'failed']
  return isHalted(outcome) && troubles.includes(outcome.kind) ? [outcome.reason] : []
}

/**
 * Whether a paid build failed in a way that would only repeat, and so uses up one of the work's tries.
 * `hadTheBudget` says that most of the run's spend went on this build, so that running out of money or time counts too.
 */
export function usedATry({ kind, error, patchFile }: Halted & Outcome, hadTheBudget: boolean): boolean {
  if (kind === 'refused' || kind === 'checks-failed') return true
  // Such as a ruleset that forbids the branch.
  if (kind === 'failed' && patchFile && hasStatus(error, 403, 422)) return true
  if (error instanceof TimeUp) return hadTheBudget
  return error instanceof ModelError && (error.kind === 'reply' || (error.kind === 'budget' && hadTheBudget))
}

/** `pr-url`, `pr-number` and `patch-file`, for the first pull request, or else the first patch. */
export function changeOutputs(outcomes: Outcome[]): ModeOutputs {
  const first = outcomes.find(isPublished)
  const patchFile = (first ?? outcomes.find((outcome) => outcome.patchFile))?.patchFile
  return { 'pr-url': first?.pull.url, 'pr-number': first?.pull.number, 'patch-file': patchFile }
}
