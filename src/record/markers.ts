import type { z } from 'zod'
import { parseJson } from '../core/json.js'

/** A hidden line of data in a pull request body or comment: `<!-- aeon-<name>:<json> -->`. */
export function marker(name: string, data: unknown): string {
  const json = JSON.stringify(data).replaceAll('<', '\\u003c').replaceAll('>', '\\u003e')
  return `<!-- aeon-${name}:${json} -->`
}

/**
 * The last marker of that name that fills a line and fits the schema. A quoted or indented one does not count.
 * Anyone can type a marker, so the caller must first check who wrote the text.
 */
export function readMarker<T>(text: string, name: string, schema: z.ZodType<T>): T | undefined {
  const opening = `<!-- aeon-${name}:`
  return text
    .split('\n')
    .map((line) => line.trimEnd())
    .filter((line) => line.startsWith(opening) && line.endsWith(' -->'))
    .map((line) => parseJson(line.slice(opening.length, -' -->'.length), schema))
    .findLast((data) => data !== undefined)
}

/** Whether a text presents itself as one that the action wrote. */
export function hasMarker(text: string): boolean {
  return /^<!-- aeon-/m.test(text)
}
