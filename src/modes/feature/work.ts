import type { Halted, Outcome } from '../../change/outcome.js'
import type { ChangeRequest } from '../../change/request.js'
import type { Failure } from '../../core/errors.js'
import type { Repo } from '../../core/repo.js'
import type { Survey } from '../../github/repos/overview.js'
import type { Attempt } from '../../record/attempts.js'
import type { Context } from '../mode.js'
import type { Pictures } from './build/images.js'
import type { Settings } from './inputs.js'
import type { CommentState } from './issue/comment-state.js'
import type { Memory } from './state.js'
import type { SteeringEvent } from './steer/event.js'
import type { BuildTarget } from './target.js'

export interface FeatureContext extends Context {
  settings: Settings
  target: BuildTarget
  /** The cache is restored while GitHub is being read. */
  memory: Promise<Memory>
  isWriter(repo: Repo, login: string): Promise<boolean>
  /** The writer's comment on an issue that started this run. */
  command: SteeringEvent | undefined
}

/** A repo that could be read and may be shown. `note` is its description in `repos`. */
export interface SurveyedRepo extends Survey {
  note: string | undefined
}

/** Something that could be built. Its keys are known before anything more is read. */
export interface Candidate {
  /** For people: "Issue 42". */
  name: string
  /** What identifies the work. The branch is named after the first key, and attempts are recorded under the last. */
  keys: [string, ...string[]]
  kind: string
  issue?: number
  selfPicked: boolean
  /** Someone asked for just this, so it is tried whatever came of it before, and nothing else is built in its place. */
  asked?: boolean
  open(): Promise<Brief | Halted>
}

export interface Brief extends Pick<ChangeRequest, 'instruction' | 'evidence' | 'report' | 'openEnded'> {
  /** Markdown: what set this work off. An issue needs none, as the pull request names it. */
  why?: string
  /** A hash of the work's words or code. When it changes, the work gets fresh attempts. */
  fingerprint: string
  /** Someone with write access vouched for the issue. */
  approved?: boolean
  /** Set if the action picked this issue and no writer approved it, even though it may have the label. */
  selfPicked?: boolean
  pictures?: Pictures
  /** What our comment on the issue says so far. Set only if we may comment there. */
  commentState?: CommentState
  /** Looks for a reason not to build. That costs requests, so it is called only if the work has attempts left. */
  lastCheck?(): Promise<Halted | undefined>
  /** Searches the clone for places to start from. It is called only when the build is about to begin. */
  findLeads?(): Promise<Pick<ChangeRequest, 'evidence' | 'cited'>>
}

/** A candidate that was built, or passed over. */
export interface Handled extends Pick<Candidate, 'name' | 'issue' | 'asked'> {
  outcome: Outcome
  brief?: Brief
  /** What is on record after this run, for our comment on its issue. */
  attempt?: Attempt
  /** Why its issue could not be told the outcome. */
  commentFailure?: Failure
}

export interface RepoRun {
  repo: Repo
  handled: Handled[]
  /** Why nothing was built, for when nothing in `handled` says more. */
  idle: string
  /** The run's time or money was gone before this repo's turn. */
  unreached?: boolean
}

/** A repo's run, with the one piece of work that its row in the result describes. */
export interface RepoResult extends RepoRun {
  main: Handled | undefined
}
