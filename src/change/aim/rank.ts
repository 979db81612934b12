import { posix } from 'node:path'
import { remember, sum } from '../../core/collections.js'
import { subjectOf } from '../../proof/test-files.js'
import type { Checkout } from '../../workspace/checkout.js'
import { locate, readBytes } from '../../workspace/files.js'
import type { Section } from './sections.js'
import { sectionsOf } from './sections.js'
import type { Term, Terms } from './terms.js'
import { partsOf, stem } from './terms.js'

const FILES_READ = 12
const MAX_FILE_CHARS = 500_000

export interface Place extends Section {
  path: string
}

export interface RankedPlace extends Place {
  score: number
}

/** For each file, how often it holds each term. One pass over the repo. */
export type Counts = Map<string, Map<Term, number>>

export async function countTerms(checkout: Checkout, { terms }: Terms): Promise<Counts> {
  const counts: Counts = new Map()
  if (terms.length === 0) return counts
  const patterns = terms.flatMap(({ text }) => ['-e', text])
  const output = await checkout.git(['grep', '-z', '-I', '-i', '-o', '-F', ...patterns], {
    allow: [1],
    cutAtBytes: 20_000_000,
  })
  const termsIn = new Map<string, Term[]>()
  for (const row of output.split('\n')) {
    const [path = '', match = ''] = row.split('\0')
    const inFile = remember(counts, path, () => new Map<Term, number>())
    // git prints only the longest term that matches at a place.
    const found = remember(termsIn, match, () => terms.filter(({ text }) => match.toLowerCase().includes(text)))
    for (const term of found) inFile.set(term, (inFile.get(term) ?? 0) + 1)
  }
  return counts
}

/** The sections of these files that best match the terms, best first. A rare term counts for more than a common one. */
export async function rankSections(
  checkout: Checkout,
  files: string[],
  wanted: Terms,
  counts: Counts,
): Promise<RankedPlace[]> {
  const { terms } = wanted
  const fileRarity = rarities(terms, files, (term, path) => counts.get(path)?.has(term) ?? false)
  const fileScore = (path: string): number =>
    sum(
      terms.map((term) => {
        const inPath = path.toLowerCase().includes(term.text) ? 1 : 0
        return (fileRarity.get(term) ?? 0) * (levelled(counts.get(path)?.get(term) ?? 0) + inPath)
      }),
    ) +
    3 * nameMatch(titleOf(path), wanted)
  const best = files
    .map((path) => ({ path, score: fileScore(path) }))
    .filter(({ score }) => score > 0)
    .sort((a, b) => b.score - a.score)
    .slice(0, FILES_READ)
  const read = await Promise.all(
    best.map(async ({ path, score }) =>
      (await placesIn(checkout, path)).map((place) => ({ place, lower: place.text.toLowerCase(), score })),
    ),
  )
  const all = read.flat()
  const rarity = rarities(terms, all, ({ text }, { lower }) => lower.includes(text))
  return all
    .map(({ place, lower, score }) => {
      const own = sum(terms.map((term) => (rarity.get(term) ?? 0) * levelled(lower.split(term.text).length - 1)))
      const named = sum(place.names.map((name) => nameMatch(name, wanted)))
      // A comment matches a report's words better than code does, and seldom holds the fault.
      return { ...place, score: (own + 4 * named) * (1 - 0.6 * place.prose) + score }
    })
    .sort((a, b) => b.score - a.score)
}

/** A file's sections. It has none if it cannot be read as text. */
export async function placesIn({ tree }: Checkout, path: string): Promise<Place[]> {
  const content = await locate(tree, path)
    .then(readBytes)
    .then(String, () => '')
  return content ? sectionsOf(content.slice(0, MAX_FILE_CHARS)).map((section) => ({ ...section, path })) : []
}

/** What a file is called after: `utc` for both `utc.test.js` and `utc/index.js`. */
export function titleOf(path: string): string {
  const name = subjectOf(path).replace(/^(?:spec)_/, '')
  return /^(?:index|mod|__init__)$/.test(name) ? posix.basename(posix.dirname(path)) : name
}

/** How well the report names this: in full if it has the name, and in part if it has the words of the name. */
function nameMatch(name: string, { terms, words }: Terms): number {
  const whole = words.get(name.toLowerCase())
  if (whole) return whole
  const parts = partsOf(name).filter((part) => !/^tests?$/.test(part))
  const found = parts.map((part) => Math.min(terms.find(({ text }) => text === stem(part))?.weight ?? 0, 1))
  return parts.length === 0 ? 0 : (sum(found) / parts.length) ** 2
}

function rarities<T>(terms: Term[], all: T[], holds: (term: Term, one: T) => boolean): Map<Term, number> {
  return new Map(
    terms.map((term) => {
      const holders = all.filter((one) => holds(term, one)).length
      return [term, term.weight * Math.log(1 + (all.length - holders + 0.5) / (holders + 0.5))]
    }),
  )
}

/** The tenth mention says little more than the third. */
function levelled(times: number): number {
  return times / (times + 1)
}
