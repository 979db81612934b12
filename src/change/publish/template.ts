import { stripHidden } from '../../core/text/hidden.js'
import * as md from '../../core/text/markdown.js'
import { clip, oneLine } from '../../core/text/text.js'
import type { Section, WriteUp } from '../proposal.js'

const HEADING = /^#{1,6} +(.+)/
const PLACEHOLDER_CLOSER = /\b(?:close[sd]?|fix(?:e[sd])?|resolve[sd]?):? +#\d*/gi

/**
 * Our sections, then the rest of the repo's template with the model's answers under its headings. A heading that both
 * have appears once. No box is ticked: each is a promise that only a person can make.
 */
export function withTemplate(ours: Section[], template: string | undefined, answers: WriteUp['template']): string {
  const same = (a: string, b: string): boolean => bare(a) === bare(b)
  const parts = stripHidden(template ?? '')
    .replace(/^([ \t]*(?:[-*+]|\d+\.) +)\[x\]/gim, '$1[ ]')
    .replace(PLACEHOLDER_CLOSER, '')
    .split(/^(?=#{1,6} +\S)/m)
    .map((part) => ({
      line: HEADING.exec(part)?.[0],
      heading: HEADING.exec(part)?.[1] ?? '',
      rest: part.replace(HEADING, '').trim(),
    }))
  const merged = ours.map(({ heading, body }) => {
    const twin = parts.find((part) => same(part.heading, heading))
    return md.blocks([twin?.line ?? `## ${heading}`, body, twin?.rest])
  })
  const remaining = parts
    .filter((part) => !ours.some(({ heading }) => same(part.heading, heading)))
    .map(({ line, heading, rest }) => {
      const answer = line && answers.find((candidate) => same(candidate.heading, heading))
      return md.blocks([line, answer && md.paragraphs(clip(answer.text, 2000)), rest])
    })
  return md.blocks([...merged, ...remaining])
}

function bare(heading: string): string {
  return oneLine(heading.replace(/[^\p{L}\p{N}]/gu, ' ')).toLowerCase()
}
