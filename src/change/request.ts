import type { z } from 'zod'
import type { Citation } from '../core/citation.js'
import type { Image } from '../core/image.js'
import type { Repo } from '../core/repo.js'
import { blocks } from '../core/text/markdown.js'
import type { GivenCommands } from '../proof/toolchains/project.js'
import type { CommitType } from '../record/commit-message.js'
import type { Work } from '../record/stamp.js'
import type { SandboxSettings } from '../workspace/sandbox/sandbox.js'

/** What to build. The pipeline does not know which mode asks. */
export interface ChangeRequest {
  work: Work
  destination: Destination
  /** Trusted: what the maintainer, or the mode on their behalf, wants done. */
  instruction: string
  /** Untrusted, and cleaned already: the reports, issue or comments behind it. */
  evidence?: string
  /** Texts of which no long passage may appear in the patch or in what is published. */
  confidential?: string[]
  /** A git tree in the clone, which the work tree holds when the model starts. It counts as part of the change. */
  startTree?: string
  /** Pictures that belong to `instruction`. */
  images?: Image[]
  /** The report alone, with its title first. The code that it seems to mean is sent with the first request. */
  report?: string
  /** Lines that are known to matter. They are sent ahead of the code that was found from `report`. */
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
  /** Whether the builder may fetch a licence or a code of conduct from GitHub. */
  standardDocuments?: boolean
}

/** The request with more added. `instruction`, `evidence` and `cited` are appended, and other fields are replaced. */
export function addTo(request: ChangeRequest, more: Partial<ChangeRequest> = {}): ChangeRequest {
  return {
    ...request,
    ...more,
    instruction: blocks([request.instruction, more.instruction]),
    evidence: blocks([request.evidence, more.evidence]),
    cited: [...(request.cited ?? []), ...(more.cited ?? [])],
  }
}

export interface NewPullDestination {
  kind: 'new-pull'
  repo: Repo
  /** Made from the work's keys alone, so that racing runs ask for the same one. A retry gets a numbered suffix. */
  branch: string
  /** The label that this mode's pull requests carry and are found by. */
  label: string
  /** Only open the pull request for a branch that an earlier run left. Build nothing. */
  finishOnly?: boolean
}

export interface ExistingPullDestination {
  kind: 'existing-pull'
  repo: Repo
  number: number
  /** The head that the work was decided on. If it has moved, nothing is pushed. */
  sha: string
  /** A commit of the base to merge in. The change is then the whole pull request, made and proven on that commit. */
  merging?: string
}

export type Destination = NewPullDestination | ExistingPullDestination

export interface BuildSettings extends GivenCommands {
  allowedPaths: string[]
  protectedPaths: string[]
  sandbox: SandboxSettings
  baseBranch: string | undefined
  draft: boolean
  labels: string[]
  reviewers: string[]
  /** Who signs commits off, as `Name <address>`. `true` stands for their author. */
  signoff: string | boolean
  correlationId: string | undefined
  instructions: string | undefined
  dryRun: boolean
}
