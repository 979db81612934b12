import type { Reader } from '../../../agent/reader.js'
import { placesIn } from '../../../change/aim/rank.js'
import { definitionAround } from '../../../change/aim/sections.js'
import { type Citation, formatCitation } from '../../../core/citation.js'
import { clip, count } from '../../../core/text/text.js'
import { isCode, isTestFile } from '../../../proof/test-files.js'
import type { Head } from './head.js'
import type { Lines } from './patch.js'

// Follows the names in a review comment through the repo, as the model would in its first turn.

const MAX_NAMES = 8
const MAX_CALLS = 5
const USES_LISTED = 6
const FILES_OPENED = 6
const ROW_CHARS = 140
/** An excerpt cuts a long line, so a name further along was not shown. */
const SHOWN_CHARS = 350
const KEYWORDS = new Set(
  `and assert async await bool break case catch class const continue def elif else err error expect false finally float for
  func function import int len let new nil none not null number print range return self str string super switch this throw
  true try type typeof undefined var void while`.split(/\s+/),
)

export type FileLines = Lines & { path: string }

export interface Usage {
  name: string
  pattern: string
  /** Every line that has the name, those nearest to the comment's file first. */
  lines: (Citation & { text: string })[]
}

/** Made of several words, as `usageOf` or `max_age`, and so unlikely to turn up by chance. */
export function isCoined(name: string): boolean {
  return /[a-z][A-Z]|[A-Za-z][_.-][A-Za-z]/.test(name)
}

/** The words of a comment's prose that are written as code: in backticks, called, or with a capital or _ inside. */
export function namesInComment(comment: string): string[] {
  const prose = comment.replace(/^ *(`{3,}|~{3,})[\s\S]*?^ *\1/gm, '').replace(/https?:\/\/\S+/g, '')
  const spans = prose.match(/`[^`\n]{2,80}`|\b\w{1,40}(?:[a-z][A-Z]|_[A-Za-z])\w{1,40}|\b\w{3,60}(?=\()/g) ?? []
  const code = spans.filter((span) => !/\/|\.\w{2,3}`$/.test(span)).join(' ')
  // `Mode.Fast` can be rare where both of its parts are common.
  return identifiersIn(`${code}\n${code.replaceAll('.', ' ')}`, /[A-Za-z_]\w{2,}(?:\.[A-Za-z_]\w+)?/g)
}

export function namesCalledIn(code: string): string[] {
  return identifiersIn(code, /\b[A-Za-z_]\w{2,60}(?=\()/g).slice(0, MAX_CALLS)
}

function identifiersIn(text: string, pattern: RegExp): string[] {
  return [...new Set(text.match(pattern))].filter((name) => !KEYWORDS.has(name.toLowerCase())).slice(0, MAX_NAMES)
}

/** Undefined for a name that is too common, and for a `Class.method` that the code never spells that way. */
export async function usageOf(head: Head, name: string, near: string): Promise<Usage | undefined> {
  const pattern = `\\b${name.replace('.', '\\.')}\\b`
  const { lines } = await head.search({ pattern })
  if (!lines || (lines.length === 0 && name.includes('.'))) return undefined
  const distance = ({ path }: Citation): number => (path === near ? 0 : !isCode(path) ? 3 : isTestFile(path) ? 2 : 1)
  return { name, pattern, lines: lines.toSorted((a, b) => distance(a) - distance(b)) }
}

/** If several files define the name, it is found only when one of them is the comment's own. */
export async function definitionOf({ checkout }: Reader, { name, lines }: Usage, near: string): Promise<FileLines[]> {
  const paths = [...new Set(lines.map(({ path }) => path))].filter(isCode).slice(0, FILES_OPENED)
  const places = (await Promise.all(paths.map((path) => placesIn(checkout, path)))).flat()
  const inside = places.filter(({ names }) => names.includes(name))
  const [first] = inside
  if (!first || (first.path !== near && inside.some(({ path }) => path !== first.path))) return []
  const inFile = inside.filter(({ path }) => path === first.path)
  return [{ path: first.path, ...definitionAround(first, name, inFile) }]
}

/** Lists the uses that the model has not been shown, unless there are too many. That there are no others is often the answer. */
export function describeUsage(
  { name, lines }: Usage,
  reader: Reader,
): { text: string; listed: Citation[] } | undefined {
  const unseen = lines.filter((line) => !reader.saw(line) || line.text.indexOf(name) > SHOWN_CHARS)
  if (lines.length === 0) return { text: `${name}: nowhere in the repo.`, listed: [] }
  if (unseen.length === 0) return { text: `${name}: no line of the repo has it but those above.`, listed: [] }
  if (unseen.length > 3 * USES_LISTED) return undefined
  const listed = unseen.slice(0, USES_LISTED)
  const rows = listed.map(
    (line) => `${formatCitation(line)}: ${partWith(name, reader.secrets.scrub(line.text.trim()))}`,
  )
  const rest = unseen.slice(listed.length)
  const paths = [...new Set(rest.map(({ path }) => path))]
  const files = paths.length > USES_LISTED ? count(paths.length, 'file') : paths.join(', ')
  const more = rest.length > 0 ? `${count(rest.length, 'more line')}, in ${files}.` : 'Nowhere else.'
  return { text: [`${name}:`, ...rows, more].join('\n'), listed }
}

function partWith(name: string, line: string): string {
  const at = line.indexOf(name)
  return clip(at + name.length < ROW_CHARS ? line : `…${line.slice(Math.max(at - ROW_CHARS / 2, 0))}`, ROW_CHARS)
}
