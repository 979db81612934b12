import * as md from '../../core/text/markdown.js'
import { clip } from '../../core/text/text.js'
import { stampMarker } from '../../record/stamp.js'
import type { Proposal } from '../proposal.js'
import { withTemplate } from './template.js'
import { changedExpectations, verification } from './verification.js'

interface Framing {
  /** `Closes #N`, or why not. Written by code. */
  issueLine: string | undefined
  /** It should have been a draft, and the repo allows none. */
  draftRefused: boolean
  correlationId: string | undefined
}

export function pullBody(proposal: Proposal, framing: Framing): string {
  const { body, stamp, change: built } = proposal
  const changes = built?.writeUp.changes.map(({ path, change }) => `${md.code(path)}: ${md.prose(clip(change, 500))}`)
  const sections = [
    { heading: body.heading ?? 'Summary', body: md.blocks([md.paragraphs(body.summary), framing.issueLine]) },
    ...(body.sections ?? []),
    ...(changes ? [{ heading: 'Changes', body: md.bullets(changes) }] : []),
    { heading: 'Verification', body: verification(proposal) },
  ]
  const markers = [
    ...(body.markers ?? []),
    ...(framing.correlationId ? [`<!-- aeon-dispatch:${framing.correlationId} -->`] : []),
    stampMarker(stamp),
  ].join('\n')
  const visible = md.blocks([
    framing.draftRefused && '> [!NOTE]\n> Treat this as a draft. This repo does not allow draft pull requests.',
    changedExpectations(body),
    withTemplate(sections, body.template, built?.writeUp.template ?? []),
  ])
  return md.blocks([md.fit(visible, md.BODY_LIMIT - markers.length - 2), markers])
}
