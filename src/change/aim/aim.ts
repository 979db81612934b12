import { tagged } from '../../agent/prompt-parts.js'
import type { Reader } from '../../agent/reader.js'
import type { Citation } from '../../core/citation.js'
import { uniqueBy } from '../../core/collections.js'
import { blocks } from '../../core/text/markdown.js'
import { isCode, isTestFile, testCasesIn } from '../../proof/test-files.js'
import type { Checkout } from '../../workspace/checkout.js'
import { framesIn } from './frames.js'
import type { Place } from './rank.js'
import { countTerms, placesIn, rankSections, titleOf } from './rank.js'
import { definitionAround } from './sections.js'
import type { Terms } from './terms.js'
import { TITLE_NAME, termsOf } from './terms.js'

const NOT_THE_PRODUCT =
  /(?:^|\/)(?:dist|build|vendor|third_party|node_modules|examples?|docs?|bench(?:marks?)?|\.\w+)\/|\.(?:d\.[cm]?ts|min\.js)$/
/** Less than this share of the best score is noise. */
const LEAST_SHARE = 0.4
const IMPORT_LINES = 20
const NEXT_BEST = { files: 5, perFile: 3 }

export interface Target {
  /** The report's own words, with its title first. */
  report: string
  /** Lines that are known to matter. They come before any guess. */
  cited?: Citation[]
  codeChars: number
  /** Room for the tests of that code. Left out, none are sent. */
  testChars?: number
}

/** The code that a report most likely means, counted as read. Sent with the first request, it saves the turns of a search. */
export async function aim(reader: Reader, { report, cited = [], codeChars, testChars }: Target): Promise<string> {
  const { checkout } = reader
  const terms = termsOf(report)
  const [files, counts] = await Promise.all([checkout.files(), countTerms(checkout, terms)])
  const ownCode = files.filter((path) => isCode(path) && !NOT_THE_PRODUCT.test(path))
  const product = ownCode.filter((path) => !isTestFile(path))
  const known = await placesAround(checkout, [...cited, ...framesIn(report, product)])
  const guessed = await rankSections(checkout, product, terms, counts)
  const likely = guessed.filter(({ score }) => score >= LEAST_SHARE * (guessed[0]?.score ?? 0))
  const code = thatFit([...known, ...definitionsNamed(terms, guessed), ...likely], codeChars)
  const subject = code.find(({ path }) => !isTestFile(path))
  const tests = testChars && subject ? await testsOf(checkout, subject, ownCode.filter(isTestFile), report) : []
  const excerpts = await show(reader, [...code, ...thatFit(tests, testChars ?? 0)])
  return tagged('code', blocks([...excerpts, code.length > 0 && listNextBest(reader, guessed)]))
}

/** Names the best definitions that were not shown whole, so that the model can ask for one and not for its file. */
function listNextBest(reader: Reader, ranked: Place[]): string | false {
  const isNew = ({ path, from, prose }: Place): boolean => prose < 0.5 && !reader.showed({ path, line: from })
  const rows = [...Map.groupBy(ranked, ({ path }) => path)].slice(0, NEXT_BEST.files).flatMap(([path, places]) => {
    const listed = uniqueBy(places.filter(isNew), ({ names }) => names[0])
      .flatMap((place) => {
        const [name] = place.names
        return name ? { name, ...definitionAround(place, name, places) } : []
      })
      .slice(0, NEXT_BEST.perFile)
      .map(({ name, from, to }) => `${name} ${from}-${to}`)
    return listed.length > 0 ? reader.secrets.scrub(`${path}: ${listed.join(', ')}`) : []
  })
  return rows.length > 0 && `Other definitions that may matter, with their lines:\n${rows.join('\n')}`
}

/** The code of what the title names, however well other places match the rest of the report. */
function definitionsNamed({ words }: Terms, ranked: Place[]): Place[] {
  const named = ranked.filter(
    ({ names: [name = ''], prose }) => words.get(name.toLowerCase()) === TITLE_NAME && prose < 0.5,
  )
  return [...Map.groupBy(named, ({ names }) => names[0]).values()].flatMap((places) => places.slice(0, 2))
}

/** The section of each line, and then the rest of its definition, the nearest first. */
async function placesAround(checkout: Checkout, lines: Citation[]): Promise<Place[]> {
  const found = await Promise.all(
    lines.map(async ({ path, line }) => {
      const distance = ({ from, to }: Place): number => Math.max(from - line, line - to, 0)
      const near = (await placesIn(checkout, path)).sort((a, b) => distance(a) - distance(b))
      const name = near[0]?.names[0]
      return near.filter((place) => distance(place) < (name && place.names.includes(name) ? 40 : 1))
    }),
  )
  return [...found.flatMap((places) => places.slice(0, 1)), ...found.flatMap((places) => places.slice(1))]
}

/** The imports of the test file that best covers a place, and then its nearest tests. */
async function testsOf(checkout: Checkout, subject: Place, testFiles: string[], report: string): Promise<Place[]> {
  const names = [titleOf(subject.path), ...subject.names].map((name) => `\`${name}\``)
  const terms = termsOf(`${names.join(' ')} ${report}`)
  const ranked = await rankSections(checkout, testFiles, terms, await countTerms(checkout, terms))
  const isTest = ({ text }: Place): boolean => testCasesIn(text) > 0
  const path = ranked.find(isTest)?.path
  if (!path) return []
  const inFile = ranked.filter((place) => place.path === path)
  const lines = inFile.toSorted((a, b) => a.from - b.from).flatMap(({ text }) => text.split('\n'))
  const to =
    lines.slice(0, IMPORT_LINES).findLastIndex((line) => /\b(?:import|from|require|use|using)\b/.test(line)) + 1
  const imports = { path, from: 1, to, names: [], text: lines.slice(0, to).join('\n'), prose: 0 }
  return [...(to > 0 ? [imports] : []), ...inFile.filter(isTest).slice(0, 3)]
}

function thatFit(places: Place[], maxChars: number): Place[] {
  let room = maxChars
  return uniqueBy(places, ({ path, from, to }) => `${path}:${from}-${to}`).filter(({ from, to, text }) => {
    // Each line gets its number, and each place a heading.
    const size = text.length + 4 * (to - from) + 40
    if (size <= room) room -= size
    else return false
    return true
  })
}

/** File by file, with places that touch joined into one. */
function show(reader: Reader, places: Place[]): Promise<string[]> {
  const joined: Place[] = []
  for (const inFile of Map.groupBy(places, ({ path }) => path).values()) {
    for (const place of inFile.toSorted((a, b) => a.from - b.from)) {
      const last = joined.at(-1)
      if (last?.path === place.path && place.from <= last.to + 3) last.to = Math.max(last.to, place.to)
      else joined.push({ ...place })
    }
  }
  return Promise.all(joined.map(({ path, from, to }) => reader.excerpt(path, from, to).catch(() => '')))
}
