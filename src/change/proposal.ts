import { clip } from '../core/text/text.js'
import type { Change } from '../github/git/commits.js'
import type { Evidence } from '../proof/evidence.js'
import type { CommitType } from '../record/commit-message.js'
import type { Proof, Stamp } from '../record/stamp.js'
import type { ChangeRequest } from './request.js'

/** The model's account of its change. Secrets are removed, but the text is not yet escaped for Markdown. */
export interface WriteUp {
  type: CommitType
  title: string
  summary: string
  changes: { path: string; change: string }[]
  /** Answers to the headings of the repo's pull request template. */
  template: { heading: string; text: string }[]
  /** What the request's `extra` asked for. */
  extra: unknown
}

export interface Section {
  heading: string
  /** Markdown, with any outside text already made inert. */
  body: string
}

/** What the commit and the pull request will say. A mode may add to it between `propose` and `publish`. */
export interface Body {
  summary: string
  /** Sentences that a reviewer must not miss. They go in the commit too, so that a recovered branch keeps them. */
  caveats: string[]
  /** The model's own warning. Unlike a caveat, it can be corrected when a later commit is added. */
  caution?: string
  /** The heading over the summary. */
  heading?: string
  /** The mode's own sections, which follow the summary. */
  sections?: Section[]
  /** Further hidden lines. */
  markers?: string[]
  /** The repo's pull request template. */
  template?: string
  check?: string
  evidence?: Evidence
  /** For a commit on an open pull request: those of the evidence's `changedExpectations` that the base branch has. */
  changedOnBase?: Evidence['changedExpectations']
  /** For `base-red`: what the checks printed. */
  failingOutput?: string
}

/** A verified change as plain data. Publishing it takes no model, no clone and none of the repo's code. */
export interface Proposal extends Pick<ChangeRequest, 'destination' | 'selfPicked' | 'openEnded'> {
  title: string
  /** The commit's title, where the pull request's has another form. */
  commitTitle?: string
  body: Body
  /** What the work is, and its proof. */
  stamp: Stamp
  /** Undefined when an earlier run pushed the commit, and only its pull request is missing. */
  change?: Change & { writeUp: WriteUp; patchFile: string }
  /** How much of the run's spend went on it. */
  spent?: 'some' | 'most'
}

/** What an outcome keeps of a proposal. */
export function gistOf({ title, stamp, body, change }: Proposal): {
  title: string
  proof: Proof
  tests: string[]
  writeUp: WriteUp | undefined
} {
  return {
    title,
    proof: stamp.proof,
    tests: body.evidence?.tests.map(({ name }) => name) ?? [],
    writeUp: change?.writeUp,
  }
}

/** The commit message's warning about rewritten tests. The pull request has a fuller one at its top. */
export function expectationsCaveat(evidence: Evidence | undefined): string | undefined {
  const names = evidence?.changedExpectations.map(({ name }) => `\`${name}\``) ?? []
  return names.length > 0 ? clip(`It changes what these existing tests expect: ${names.join(', ')}.`, 1000) : undefined
}
