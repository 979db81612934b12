import * as md from '../../core/text/markdown.js'
import { clip } from '../../core/text/text.js'
import { bodyPart } from '../../record/body-parts.js'
import { stampMarker } from '../../record/stamp.js'
import type { Body, Proposal, Section, WriteUp } from '../proposal.js'
import { withCautions } from './cautions.js'
import { bare } from './sections.js'
import { withTemplate } from './template.js'
import { changedExpectations, verification } from './verification.js'

interface Framing {
  /** `Closes #N`, or why not. Written by code. */
  issueLine: string | undefined
  /** It should have been a draft, and the repo allows none. */
  draftRefused: boolean
  correlationId: string | undefined
}

/** A shorter paragraph is never dropped as a repeat, as it could be in the summary by chance. */
const REPEAT_CHARS = 25

export function pullBody(proposal: Proposal, framing: Framing): string {
  const { body, stamp, change: built } = proposal
  const summary = summaryOf(body)
  const warnings = changedExpectations(body.evidence?.changedExpectations)
  const sections = [
    { heading: body.heading ?? 'Summary', body: bodyPart('summary', summary) },
    ...withoutRepeats(body.sections ?? [], summary),
    ...(built
      ? [{ heading: 'Changes', body: bodyPart('changes', md.bullets(built.writeUp.changes.map(changeLine))) }]
      : []),
    { heading: 'Verification', body: bodyPart('proof', verification(stamp.proof, body)) },
  ]
  const markers = [
    ...(body.markers ?? []),
    ...(framing.correlationId ? [`<!-- aeon-dispatch:${framing.correlationId} -->`] : []),
    stampMarker(stamp),
  ]
  const visible = md.blocks([
    framing.draftRefused && '> [!NOTE]\n> Treat this as a draft. This repo does not allow draft pull requests.',
    warnings && bodyPart('warnings', warnings),
    withTemplate(sections, body.template, built?.writeUp.template, framing.issueLine),
  ])
  return withMarkers(visible, markers)
}

export function summaryOf({ summary, caution = '' }: Body): string {
  return withCautions(md.paragraphs(summary), [md.prose(caution)])
}

/** Ends a body with its markers. If it is too long for GitHub, the visible text is cut and the markers never are. */
export function withMarkers(visible: string, markers: string[]): string {
  const hidden = markers.join('\n')
  return md.blocks([md.fit(visible, md.BODY_LIMIT - hidden.length - 2), hidden])
}

export function changeLine({ path, change }: WriteUp['changes'][number]): string {
  return `${md.code(path.replace(/^\.\//, ''))}: ${md.prose(clip(change, 500))}`
}

/** Leaves out each paragraph that the summary has said already, and a section that has nothing else. */
function withoutRepeats(sections: Section[], summary: string): Section[] {
  const isNew = (paragraph: string): boolean =>
    bare(paragraph).length < REPEAT_CHARS || !bare(summary).includes(bare(paragraph))
  return sections
    .map(({ heading, body }) => ({ heading, body: md.blocks(body.split('\n\n').filter(isNew)) }))
    .filter(({ body }) => body)
}
