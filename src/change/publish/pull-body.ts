import * as md from '../../core/text/markdown.js'
import { clip } from '../../core/text/text.js'
import { failingPart } from '../../proof/results/failing-part.js'
import type { CommitText } from '../../record/commit-message.js'
import { type Proof, type Stamp, stampMarker } from '../../record/stamp.js'
import type { WriteUp } from '../outcome.js'
import type { NewPullDestination } from '../request.js'
import { withTemplate } from './template.js'

export const PROOF_MEANINGS: Record<Proof, string> = {
  'red-green': "the checks pass on the base, fail with only this change's tests added, and pass with the whole change.",
  checks: 'the checks pass with this change. No test was seen to fail without it.',
  none: 'this repo has no checks, so nothing has tested this change.',
  'base-red': 'the checks fail both before and after this change, so they say nothing about it.',
}

export interface PullContent extends CommitText {
  stamp: Stamp
  /** What only the run that built the change knows. */
  build?: {
    writeUp: WriteUp
    template: string | undefined
    check: string | undefined
    failingOutput: string | undefined
  }
}

interface Framing {
  /** `Closes #N`, or why not. Written by code. */
  issueLine: string | undefined
  /** It should have been a draft, and the repo allows none. */
  draftRefused: boolean
  correlationId: string | undefined
}

export function pullBody(content: PullContent, destination: NewPullDestination, framing: Framing): string {
  const { summary, stamp, build } = content
  const changes = build?.writeUp.changes.map(({ path, change }) => `${md.code(path)}: ${md.prose(clip(change, 500))}`)
  const sections = [
    { heading: destination.summaryHeading, body: md.blocks([md.paragraphs(summary), framing.issueLine]) },
    ...destination.sections(build?.writeUp.extra),
    ...(changes ? [{ heading: 'Changes', body: md.bullets(changes) }] : []),
    { heading: 'Verification', body: verification(content) },
  ]
  const markers = [
    ...(destination.markers ?? []),
    ...(framing.correlationId ? [`<!-- aeon-dispatch:${framing.correlationId} -->`] : []),
    stampMarker(stamp),
  ].join('\n')
  const visible = md.blocks([
    framing.draftRefused && '> [!NOTE]\n> Treat this as a draft. This repo does not allow draft pull requests.',
    withTemplate(sections, build?.template, build?.writeUp.template ?? []),
  ])
  return md.blocks([md.fit(visible, md.BODY_LIMIT - markers.length - 2), markers])
}

function verification({ stamp: { proof }, caveats, build }: PullContent): string {
  const title = proof === 'red-green' ? 'How the tests fail without the change' : 'How the checks fail'
  return md.blocks([
    `**Proof: ${proof}.** The action found that ${PROOF_MEANINGS[proof]}`,
    build?.check && `Checks: ${md.code(build.check)}`,
    caveats.length > 0 && `> [!WARNING]\n${caveats.map((caveat) => `> ${md.prose(caveat)}`).join('\n>\n')}`,
    build?.failingOutput && md.details(title, md.codeBlock(failingPart(build.failingOutput))),
  ])
}
