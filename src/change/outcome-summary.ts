import { hitLimit, ModelError } from '../agent/errors.js'
import type { Failure } from '../core/errors.js'
import { failure, Stopped, TimeUp } from '../core/errors.js'
import type { ModeOutputs } from '../core/run-report.js'
import { failingPart } from '../core/text/failing-part.js'
import * as md from '../core/text/markdown.js'
import { PROOF_MEANINGS } from '../record/stamp.js'
import type { Halted } from './outcome.js'
import { isHalted, isPublished, meaningOf, type Outcome } from './outcome.js'

/** One outcome as Markdown for the job summary. */
export function describeOutcome(outcome: Outcome): string {
  if (isHalted(outcome)) {
    const { reason, compareUrl, pull, output, patchFile } = outcome
    return md.blocks([
      [
        md.prose(reason),
        compareUrl && md.link('compare and open', compareUrl),
        pull && md.link('See it.', pull.url),
        patchFile && !compareUrl && 'The work is kept in the `patch-file` output.',
      ]
        .filter(Boolean)
        .join(' '),
      output && md.details('Output', md.codeBlock(failingPart(output))),
    ])
  }
  const tests = outcome.tests.length > 0 ? ` Tests: ${outcome.tests.map(md.code).join(', ')}.` : ''
  const title = md.prose(outcome.title)
  const what = isPublished(outcome)
    ? `${outcome.kind === 'opened' ? 'Opened' : 'Pushed to'} ${md.link(`#${outcome.pull.number} ${title}`, outcome.pull.url)}.`
    : `Dry run, not published: ${title}.`
  return `${what} Proof is **${outcome.proof}**: ${PROOF_MEANINGS[outcome.proof]}${tests}`
}

/** Why there is no pull request, as plain text. */
export function plainReason({ reason, compareUrl }: Halted): string {
  return compareUrl ? `${reason} ${compareUrl}` : reason
}

/** What belongs in the `errors` output. The other halts are ordinary answers. */
export function failuresOf(outcome: Outcome, target: string): Failure[] {
  if (isPublished(outcome)) return outcome.warnings.map((warning) => failure(target, warning))
  if (!isHalted(outcome) || meaningOf(outcome).is !== 'problem') return []
  return [{ target, message: plainReason(outcome), error: outcome.error }]
}

/** Whether the work could not be tried, or broke off for any reason but the user's own limits. A run of only these fails. */
export function couldNotRun(outcome: Outcome): boolean {
  return outcome.kind === 'blocked' || (outcome.kind === 'failed' && !hitLimit(outcome.error))
}

/** One word for why work stopped. It is the same each time that it happens, whatever the message says. */
export function causeOf({ kind, error }: Halted): string {
  if (error instanceof Stopped) return error instanceof TimeUp ? 'time' : 'cancelled'
  return error instanceof ModelError ? error.kind : kind
}

/** `pr-url`, `pr-number` and `patch-file`, for the first pull request, or else the first patch. */
export function changeOutputs(outcomes: Outcome[]): ModeOutputs {
  const first = outcomes.find(isPublished)
  const patchFile = (first ?? outcomes.find((outcome) => outcome.patchFile))?.patchFile
  return { 'pr-url': first?.pull.url, 'pr-number': first?.pull.number, 'patch-file': patchFile }
}
