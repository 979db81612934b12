import type { z } from 'zod'
import type { FileWriter } from '../agent/edit-tools.js'
import type { Tool } from '../agent/tool.js'
import type { Citation } from '../core/citation.js'
import type { Repo } from '../core/repo.js'
import type { Work } from '../record/stamp.js'
import type { SandboxSettings } from '../workspace/sandbox/sandbox.js'

export const COMMIT_TYPES = ['fix', 'feat', 'docs', 'test', 'refactor', 'chore'] as const
export type CommitType = (typeof COMMIT_TYPES)[number]

/** What to build. The pipeline does not know which mode asks. */
export interface ChangeRequest {
  work: Work
  /** Trusted: what the maintainer, or the mode on their behalf, wants done. */
  instruction: string
  /** Untrusted, and cleaned already: the reports, issue or comments behind it. */
  evidence?: string
  /** Texts of which no long passage may appear in the patch or in what is published. */
  confidential?: string[]
  /** Code to send with the first request. */
  cited?: Citation[]
  /** The action picked this work itself, so a red base or too many open pull requests stop it. */
  selfPicked: boolean
  /** The model chooses what to do, so a title that is open or was declined counts as the same work. */
  openEnded?: boolean
  /** Left out, the model chooses. */
  type?: CommitType
  /** Whether a test must show the fault on the base. Left out, it must when the type is `fix`. */
  reproduce?: boolean
  /** More for the model to report when it is done. It comes back as the write-up's `extra`. */
  extra?: z.ZodObject
  /** For work that may be done in part: the keys of what `extra` says was done, which the commit then carries. */
  keysDone?(extra: unknown): string[]
  /** More tools for the builder. `write` is under the path policy. */
  tools?(write: FileWriter): Tool[]
}

export interface Section {
  heading: string
  /** Markdown, with any outside text already made inert. */
  body: string
}

export interface NewPullDestination {
  kind: 'new-pull'
  repo: Repo
  /** Made from the work's keys alone, so that racing runs ask for the same one. A retry gets a numbered suffix. */
  branch: string
  /** The label that this mode's pull requests carry and are found by. */
  label: string
  /** The heading over the model's summary. */
  summaryHeading: string
  /** The mode's own sections, which follow the summary. `extra` is undefined for a branch that an earlier run left. */
  sections(extra: unknown): Section[]
  /** Further hidden lines for the body. */
  markers?: string[]
  /** Only open the pull request for a branch that an earlier run left. Build nothing. */
  finishOnly?: boolean
}

export interface ExistingPullDestination {
  kind: 'existing-pull'
  repo: Repo
  number: number
  /** The head that the work was decided on. If it has moved, nothing is pushed. */
  sha: string
}

export type Destination = NewPullDestination | ExistingPullDestination

export interface BuildSettings {
  setupCommand: string | undefined
  checkCommand: string | undefined
  allowedPaths: string[]
  protectedPaths: string[]
  sandbox: SandboxSettings
  baseBranch: string | undefined
  draft: boolean
  labels: string[]
  reviewers: string[]
  correlationId: string | undefined
  instructions: string | undefined
  dryRun: boolean
}
