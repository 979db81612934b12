import * as md from '../core/text/markdown.js'
import { lowerCaseTitle, parseCommitMessage } from '../record/commit-message.js'
import { hasMarker } from '../record/markers.js'
import type { Proof } from '../record/stamp.js'
import type { Body } from './proposal.js'
import { summaryOf } from './publish/pull-body.js'
import { changedExpectations, verification } from './publish/verification.js'

/** For a comment on a pull request: what a commit of ours changed, and its proof. GitHub links the SHA. */
export function commitNote(sha: string, proof: Proof, { title, body }: { title: string; body: Body }): string {
  return md.blocks([
    `Pushed ${sha}: **${md.prose(lowerCaseTitle(title))}**`,
    summaryOf(body),
    changedExpectations(body.evidence?.changedExpectations),
    verification(proof, body).replace('check out this branch', 'check out that commit'),
  ])
}

/** `commitNote` from the commit message alone, for when a run was killed between pushing and commenting. */
export function noteFromMessage(sha: string, proof: Proof, message: string): string {
  const body = parseCommitMessage(message)
  return commitNote(sha, proof, { title: body.title, body })
}

/**
 * Cuts the proof off a comment of ours: it shows failures of earlier commits, which would mislead the model. Anyone
 * else's comment is returned whole.
 */
export function withoutProof(comment: string): string {
  return hasMarker(comment) ? comment.replace(/^(?:> \[!WARNING\]|\*\*Proof: |<details>|<sub>)[\s\S]*/m, '') : comment
}
