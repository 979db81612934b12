import * as md from '../../core/text/markdown.js'
import { bodyPart, type PartName, readPart } from '../../record/body-parts.js'
import { splitAtHeadings } from './sections.js'

export const CLOSING_MARKER = /^<!-- aeon-(?!part:|end ).*$/gm
const UNMARKED_PARTS: Record<string, PartName> = {
  What: 'summary',
  Summary: 'summary',
  Changes: 'changes',
  Verification: 'proof',
}

/** Version 1 marked no parts, so there they are found by their headings. */
export function withPartsMarked(body: string): string {
  if (readPart(body, 'proof') !== undefined) return body
  const sections = splitAtHeadings(body).map(({ line, heading, text }) => {
    const name = UNMARKED_PARTS[heading.replace(/^#+ /, '')]
    if (!name || readPart(body, name) !== undefined) return md.blocks([line, text])
    // The issue line and the template's boxes are not ours to rewrite.
    const end = text.search(/^(?:(?:Closes|Relates to) #|[-*] \[[ x]\])|(?![\s\S])/im)
    return md.blocks([line, bodyPart(name, text.slice(0, end).trim()), text.slice(end)])
  })
  return md.blocks(sections)
}

/** The body without the markers at its end, and with LF for the CRLF that GitHub's editor saves. */
export function visiblePart(body: string): string {
  return body.replaceAll('\r\n', '\n').replace(CLOSING_MARKER, '').trim()
}
