import { clip, count } from '../../../core/text/text.js'
import { SourceError } from './download.js'
import { fieldsOf } from './fields.js'

const MAX_DEPTH = 100
/** Each one takes far more memory than the two bytes that it can be written in. */
const MAX_VALUES = 2_000_000
const MAX_ITEMS = 100_000
const WRAPPERS = ['items', 'feedback', 'data', 'results']

/** What a source's pages have held so far. */
interface Totals {
  values: number
  items: number
}

/** The items of one page: a JSON array, bare or under one of the usual keys. */
export function itemsOf(text: string, totals: Totals = { values: 0, items: 0 }): unknown[] {
  if (!text.trim()) throw new SourceError('empty', 'Its body is empty. With no reports, it should answer [].')
  requireModestShape(text, totals)
  const items = unwrap(parse(text))
  totals.items += items.length
  if (totals.items > MAX_ITEMS) throw tooMany(MAX_ITEMS, 'item')
  return items
}

function tooMany(limit: number, noun: string): SourceError {
  return new SourceError('too-large', `It holds over ${count(limit, noun)}. Serve only open reports.`)
}

function unwrap(body: unknown): unknown[] {
  if (Array.isArray(body)) return body
  const fields = fieldsOf(body)
  const items = WRAPPERS.map((name) => fields?.get(name)).find(Array.isArray)
  if (items) return items
  const found = fields
    ? `an object with the keys: ${clip(Object.keys(body as object).join(', '), 200) || 'none'}`
    : 'a plain value'
  throw new SourceError(
    'bad-shape',
    `Expected an array, bare or under one of ${WRAPPERS.join(', ')}, but found ${found}.`,
  )
}

function parse(text: string): unknown {
  try {
    return JSON.parse(text)
  } catch (error) {
    // The parser's own message quotes the body, which may be private.
    const position = /position \d+/.exec(String(error))?.[0]
    const hint = text.trimStart().startsWith('<')
      ? 'It looks like a web page: check the URL.'
      : 'JSON allows no comment, trailing comma, NaN or code fence.'
    throw new SourceError(
      'not-json',
      `Its body is not one JSON value in UTF-8${position ? ` (see ${position})` : ''}. ${hint}`,
    )
  }
}

/** Looks before parsing, because the parser would spend the memory first. */
function requireModestShape(text: string, totals: Totals): void {
  for (let at = 0, depth = 0, quoted = false; at < text.length; at++) {
    const char = text[at]
    if (char === '"') quoted = !quoted
    else if (quoted) at += Number(char === '\\')
    else if (char === ']' || char === '}') depth--
    else if (char === '[' || char === '{' || char === ',') {
      if (char !== ',' && ++depth > MAX_DEPTH)
        throw new SourceError('too-deep', `It is nested past the limit of ${MAX_DEPTH} levels.`)
      if (++totals.values > MAX_VALUES) throw tooMany(MAX_VALUES, 'value')
    }
  }
}
