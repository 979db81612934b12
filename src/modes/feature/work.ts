import type { Halted, Outcome } from '../../change/outcome.js'
import type { ChangeRequest } from '../../change/request.js'
import type { Failure } from '../../core/errors.js'
import type { Repo } from '../../core/repo.js'
import type { Survey } from '../../github/repos/overview.js'
import type { Context } from '../mode.js'
import type { Settings } from './inputs.js'
import type { CommentState } from './issue/comment.js'
import type { Memory, Tally } from './state.js'
import type { Branch, BuildTarget } from './target.js'

export const MODE = 'feature'
export const LABEL = 'agent-feature'

export const BRANCH_FOLDERS: Record<Branch, string> = { watched: 'feat/', external: 'ai/', dormant: 'chore/' }

export interface FeatureContext extends Context {
  settings: Settings
  target: BuildTarget
  /** The cache is restored while GitHub is being read. */
  memory: Promise<Memory>
  isWriter(repo: Repo, login: string): Promise<boolean>
}

/** A repo that could be read and may be shown. `note` is its description in `repos`. */
export interface SurveyedRepo extends Survey {
  note: string | undefined
}

/** Something that could be built. Its keys are known before anything more is read. */
export interface Candidate {
  /** For people: "Issue 42". */
  name: string
  /** The first names the branch, and the last says most exactly what the work is. */
  keys: [string, ...string[]]
  kind: string
  issue?: number
  selfPicked: boolean
  /** Someone asked for just this, so it is tried whatever came of it before, and nothing else is built in its place. */
  asked?: boolean
  open(): Promise<Brief | Halted>
}

export interface Brief extends Pick<ChangeRequest, 'instruction' | 'evidence' | 'openEnded'> {
  /** Markdown: what set this work off. */
  why: string
  /** Changes whenever another try could end differently. */
  fingerprint: string
  /** Someone with write access vouched for the issue. */
  approved?: boolean
  /** Its label turned out to be an outsider's, so it is the action's own pick after all. */
  selfPicked?: boolean
  /** For an issue that may be told what came of it. */
  commentState?: CommentState
  /** What only the clone can tell, looked up once the build is due. */
  findLeads?(): Promise<Pick<ChangeRequest, 'evidence' | 'cited'>>
}

export interface Attempt {
  name: string
  issue?: number
  outcome: Outcome
  /** Whether the model was asked. */
  paid: boolean
  brief?: Brief
  tally?: Tally
  /** Why its issue could not be told the outcome. */
  untold?: Failure
}

export interface RepoRun {
  repo: Repo
  attempts: Attempt[]
  /** Why nothing was built, for when no attempt says more. */
  idle: string
  /** The run's time or money was gone before this repo's turn. */
  unreached?: boolean
}
