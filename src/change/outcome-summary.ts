import * as md from '../core/text/markdown.js'
import { failingPart } from '../proof/results/failing-part.js'
import { isHalted, isPublished, type Outcome } from './outcome.js'
import { PROOF_MEANINGS } from './publish/pull-body.js'

/** One outcome as Markdown for the job summary. */
export function describeOutcome(outcome: Outcome): string {
  if (isHalted(outcome)) {
    const { reason, compareUrl, pull, output, patchFile } = outcome
    return md.blocks([
      [
        md.prose(compareUrl ? reason.replace(compareUrl, '') : reason),
        compareUrl && md.link('compare and open', compareUrl),
        pull && md.link('See it.', pull.url),
        patchFile && !compareUrl && 'The work is kept in the `patch-file` output.',
      ]
        .filter(Boolean)
        .join(' '),
      output && md.details('Output', md.codeBlock(failingPart(output))),
    ])
  }
  const title = md.prose(outcome.title)
  const what = isPublished(outcome)
    ? `${outcome.kind === 'opened' ? 'Opened' : 'Pushed to'} ${md.link(`#${outcome.pull.number} ${title}`, outcome.pull.url)}.`
    : `Dry run, not published: ${title}.`
  return `${what} Proof is **${outcome.proof}**: ${PROOF_MEANINGS[outcome.proof]}`
}
