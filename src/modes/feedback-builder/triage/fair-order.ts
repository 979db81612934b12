import { oldestFirst, type Report, weightOf } from '../sources/reports.js'

interface Ranked<T> {
  item: T
  /** Its oldest report, whose source and reporter it is counted against. */
  lead: Report
  source: string
  score: number
}

/**
 * The order in which reports, or groups of them, get the model's attention: by weight, then by age. So that no flood
 * hides the rest, each further item from one reporter counts half as much as the one before, and sources take turns.
 */
export function inFairOrder<T>(items: T[], describe: (item: T) => { repo: string; reports: Report[] }): T[] {
  const ranked = items.map((item): Ranked<T> => {
    const { repo, reports } = describe(item)
    const lead = reports.reduce((a, b) => (oldestFirst(a, b) <= 0 ? a : b))
    // As a logarithm, a weight can be halved any number of times.
    return { item, lead, source: `${repo} ${lead.source}`, score: Math.log2(weightOf(reports)) }
  })
  const best = (a: Ranked<T>, b: Ranked<T>): number => b.score - a.score || oldestFirst(a.lead, b.lead)
  const turnOfReporter = counter()
  for (const entry of ranked.sort(best)) {
    entry.score -= turnOfReporter(`${entry.source} ${entry.lead.reporters[0]?.toLowerCase()}`)
  }
  const turnOfSource = counter()
  return ranked
    .sort(best)
    .map(({ item, source }) => ({ item, turn: turnOfSource(source) }))
    .sort((a, b) => a.turn - b.turn)
    .map(({ item }) => item)
}

/** Each call of the result says how often it has had that name before. */
function counter(): (name: string) => number {
  const times = new Map<string, number>()
  return (name) => {
    const before = times.get(name) ?? 0
    times.set(name, before + 1)
    return before
  }
}
