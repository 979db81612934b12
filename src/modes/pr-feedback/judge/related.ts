import { posix } from 'node:path'
import { placesIn } from '../../../change/aim/rank.js'
import { sum } from '../../../core/collections.js'
import { isCode, isTestFile, subjectOf } from '../../../proof/test-files.js'
import type { Checkout } from '../../../workspace/checkout.js'
import type { Changes } from './changes.js'
import { type FileLines, isCoined } from './names.js'

const MAX_FILES = 40
const NEARBY_WEIGHT = 0.3
const MIN_SCORE = 0.15
const MAX_COMPANIONS = 3

/**
 * The changes to other files that share rare names with the subject, or with the code near it, the closest first.
 * A new value is often set in one changed file, checked in a second and used in a third.
 */
export async function relatedChanges(
  checkout: Checkout,
  changes: Changes,
  subject: { path: string; text: string; nearby: string },
): Promise<FileLines[]> {
  const own = namesIn(subject.text)
  const wanted = [...namesIn(`${subject.text}\n${subject.nearby}`)]
  const files = changes
    .thatFit(Number.POSITIVE_INFINITY)
    .filter(({ path }) => path !== subject.path && isCode(path) && !isTestFile(path))
    .filter(({ patch }) => wanted.some((name) => patch.includes(name)))
  const places = (await Promise.all(files.slice(0, MAX_FILES).map(({ path }) => placesIn(checkout, path))))
    .flat()
    .filter(({ path, from, to }) => [...changes.patchOf(path).added.keys()].some((line) => from <= line && line <= to))
    .map((place) => {
      const names = namesIn(`${place.names[0]} ${place.text}`)
      return { ...place, shared: wanted.filter((name) => names.has(name)) }
    })
  const holders = Map.groupBy(
    places.flatMap(({ shared }) => shared),
    (name) => name,
  )
  const worth = (name: string): number =>
    (own.has(name) ? 1 : NEARBY_WEIGHT) / Math.sqrt(holders.get(name)?.length ?? 1)
  return places
    .map((place) => ({ ...place, score: sum(place.shared.map(worth)) }))
    .filter(({ score }) => score >= MIN_SCORE)
    .toSorted((a, b) => b.score - a.score)
}

/** What a file is read beside: a test's code, the code's test, or the code in the folder that a document describes. */
export function companionsOf(path: string, files: string[]): FileLines[] {
  const isBeside = (file: string): boolean => posix.dirname(file) === posix.dirname(path)
  const isCompanion = (file: string): boolean =>
    isCode(path)
      ? subjectOf(file) === subjectOf(path) && isTestFile(file) !== isTestFile(path)
      : /\/readme\.\w+$/i.test(path) && isBeside(file) && !isTestFile(file)
  const found = files.filter((file) => isCode(file) && isCompanion(file))
  const closest = found.some(isBeside) ? found.filter(isBeside) : found
  // More than a few means that the name is a common one, such as `index`.
  return closest.length > MAX_COMPANIONS ? [] : closest.map((file) => ({ path: file, from: 1, to: 200 }))
}

function namesIn(text: string): Set<string> {
  return new Set(text.match(/\w{4,60}/g)?.filter(isCoined))
}
