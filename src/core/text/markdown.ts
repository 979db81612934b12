import { redactShapes } from '../secrets/redact.js'
import { stripInvisible } from './hidden.js'
import { BREAK, inert, verbatim } from './inert.js'
import { count, oneLine } from './text.js'

/** GitHub's limit for a pull request body or a comment, in characters. */
export const BODY_LIMIT = 65_536

/** Outside text as one line of Markdown that shows just what was written. Safe in a table cell. */
export function text(raw: string): string {
  return escaped(flat(raw)).replace(/^(?=[#+=-])|^\d+(?=[.)])/, '$&\\')
}

/** Like `text`, but keeps `code spans`, which the model uses for names. */
export function prose(raw: string): string {
  const pieces = redactShapes(flat(raw)).split(/(?<!`)`([^`]+)`(?!`)/)
  const rest = pieces.slice(1).map((piece, index) => (index % 2 === 0 ? code(piece) : escaped(piece)))
  const lead = pieces[0] ?? ''
  return text(lead) + (lead.endsWith(' ') ? ' ' : '') + rest.join('')
}

/** `prose` with its paragraph breaks kept. */
export function paragraphs(raw: string): string {
  return blocks(raw.split(/\n[ \t]*\n/).map(prose))
}

/** Outside text as a code span. */
export function code(raw: string): string {
  const content = verbatim(flat(raw)) || ' '
  const fence = fenceFor(content, 1)
  return content.includes('`') ? `${fence} ${content} ${fence}` : fence + content + fence
}

export function codeBlock(raw: string, language = 'text'): string {
  const content = verbatim(raw).trimEnd()
  const fence = fenceFor(content, 3)
  return `${fence}${language}\n${content}\n${fence}`
}

/** `label` is Markdown already. */
export function link(label: string, url: string): string {
  return `[${label}](${url
    .replace(/[\s<>|\\`]/g, encodeURIComponent)
    .replaceAll('(', '%28')
    .replaceAll(')', '%29')})`
}

/** Cells are Markdown already. Their pipes are escaped here, as only a table needs that inside a code span. */
export function table(header: string[], rows: (string | number)[][]): string {
  // Parsers disagree on whether the pipe in `\\|` is escaped, so a `BREAK` follows a backslash that the cell had.
  const whole = (cell: string | number): string => String(cell).replaceAll('\\|', `\\${BREAK}|`).replaceAll('|', '\\|')
  const line = (cells: (string | number)[]): string => `| ${cells.map(whole).join(' | ')} |`
  return [line(header), line(header.map(() => '---')), ...rows.map(line)].join('\n')
}

export function bullets(items: string[]): string {
  return items.map((item) => `- ${item}`).join('\n')
}

/** A folded section. `title` is our own text. */
export function details(title: string, content: string): string {
  return `<details><summary>${title}</summary>\n\n${content}\n\n</details>`
}

/** Joins blocks of Markdown, leaving out the empty ones. */
export function blocks(parts: (string | false | undefined)[]): string {
  return parts.filter(Boolean).join('\n\n')
}

/** Cuts at a line end to at most `maxBytes`, closes what the cut left open, and says how much is missing. */
export function fit(markdown: string, maxBytes: number): string {
  if (Buffer.byteLength(markdown) <= maxBytes) return markdown
  const lines = markdown.split('\n')
  const kept: string[] = []
  let room = maxBytes - 200
  let fence = ''
  let folded = 0
  for (const line of lines) {
    room -= Buffer.byteLength(line) + 1
    const ticks = /^`{3,}(?=[^`]*$)/.exec(line)?.[0] ?? ''
    if (room < fence.length + ticks.length) break
    kept.push(line)
    if (fence) fence = line === fence ? '' : fence
    else if (ticks) fence = ticks
    else folded += Number(line.startsWith('<details>')) - Number(line === '</details>')
  }
  const note = `_${count(lines.length - kept.length, 'more line')} left out to fit GitHub's size limit._`
  return blocks([[...kept, fence].join('\n').trimEnd(), folded > 0 && '</details>'.repeat(folded), note])
}

function escaped(raw: string): string {
  return inert(raw)
    .replace(/[\\`*[\]~$]|(?<![A-Za-z\d])_|_(?![A-Za-z\d])|!$/g, '\\$&')
    .replaceAll('&', '&amp;')
    .replaceAll('<', '&lt;')
    .replaceAll('>', '&gt;')
}

function flat(raw: string): string {
  return oneLine(stripInvisible(raw))
}

function fenceFor(content: string, least: number): string {
  const longest = (content.match(/`+/g) ?? []).reduce((most, run) => Math.max(most, run.length), 0)
  return '`'.repeat(Math.max(least, longest + 1))
}
