import type { GitHub } from '../client/client.js'
import { absentIfNotFound } from '../client/errors.js'

export const DOCUMENT_KINDS = ['code-of-conduct', 'license'] as const

/** GitHub's own copy of a standard text, or undefined if it has none under that key. */
export function readStandardDocument(
  github: GitHub,
  kind: (typeof DOCUMENT_KINDS)[number],
  key: string,
): Promise<{ name: string; body?: string } | undefined> {
  const reading =
    kind === 'license'
      ? github.rest('GET /licenses/{license}', { license: key })
      : github.rest('GET /codes_of_conduct/{key}', { key })
  return reading.catch(absentIfNotFound)
}
