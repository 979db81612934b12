import { placesIn } from '../../../change/aim/rank.js'
import { groupBy, sum } from '../../../core/collections.js'
import { isCode, isTestFile } from '../../../proof/test-files.js'
import type { Checkout } from '../../../workspace/checkout.js'
import type { Changes } from './changes.js'
import { type FileLines, isCoined } from './names.js'

const MAX_FILES = 40
const NEARBY_WEIGHT = 0.3
const MIN_SCORE = 0.15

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
  const holders = groupBy(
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

function namesIn(text: string): Set<string> {
  return new Set(text.match(/\w{4,60}/g)?.filter(isCoined))
}
