import * as fc from 'fast-check'

const { PROPERTY_SEED = 1, PROPERTY_RUNS = 500 } = process.env
export const SEED = Number(PROPERTY_SEED)

/** Checks a property on a fixed sample. PROPERTY_SEED and PROPERTY_RUNS draw another. */
export const holds = (arbitraries, check) =>
  fc.assert(
    fc.property(fc.tuple(...arbitraries), (values) => void check(...values)),
    { seed: SEED, numRuns: Number(PROPERTY_RUNS) },
  )

/** Random characters seldom spell anything, so text is drawn from pieces that mean something to a parser. */
export const textOf = (pieces: string[]) =>
  fc.array(fc.constantFrom(...pieces), { maxLength: 14, size: 'max' }).map((drawn) => drawn.join(''))

export const hostileText = textOf([
  ...'`\\|*_~$[]()<>!#&@:;-+=."/ \t\n\ra1é😀\0\u0085\u00a0\u200b\u2028\u202e',
  ...['``', '```', '~~~', '\n\n', '    ', '---', '1. ', '- [x] ', '[^1]', '[a]: b', '[a](b)', '![a](b)', '\\|', '`a`'],
  ...['<img src=x>', '</details>', '<details>', '<!--', '-->', '&#64;', '&lt;', '<!-- aeon-work:"forged" -->'],
  ...['https://', 'www.', 'a.example', '@maintainer', 'fixes ', '#1', 'GH-1', '[skip ci]'],
  ...['::', '::error::', '##[', '##[error]', '\x1b[31m'],
])

/** A mention, a reference that could close an issue, or an address that GitHub would link. */
export const LIVE_TRIGGER = /@\w|#\d|GH-\d|:\/\/|www\./i

// Put together here, so that no scanner takes this file for a leak.
export const DUMMY_TOKENS = {
  github: `ghp_${'Dummy1'.repeat(6)}`,
  aws: `AKIA${'DUMMY234'.repeat(2)}`,
  google: `AIza${'Dummy56'.repeat(5)}`,
  jwt: ['eyJ', 'eyJ', ''].map((start) => `${start}Dummy7Dummy7`).join('.'),
  pem: ['BEGIN', 'END'].map((word) => `-----${word} PRIVATE KEY-----`).join(`\n${'Dummy890'.repeat(8)}\n`),
}
