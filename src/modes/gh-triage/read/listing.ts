import { MINUTE_MS } from '../../../core/time.js'
import { MAX_CONCURRENT_REQUESTS } from '../../../github/client/transport.js'
import { ITEMS_PER_PAGE, type OpenItem } from '../../../github/issues/open-items.js'

/** A repo's open items, least recently updated first, from a time on. */
type PageSource = (since?: number) => AsyncIterable<OpenItem[]>

const PAGES_PER_RANGE = 2
const MAX_CUTS_AT_ONCE = 7
/** Each cut can cost one extra request. This keeps a repo within 1.4 times the requests of reading page by page. */
const CUTS_PER_PAGE = 0.4
/** How far the runner's clock may be ahead of GitHub's. */
const CLOCK_SKEW_MS = 5 * MINUTE_MS

/**
 * Lists open items. A cursor gives one page at a time, so a long list is cut into ranges of update time that are read
 * side by side. That costs extra requests, so it is done only while some connections are idle.
 */
export class Lister {
  private readers = 0

  /** `now` is from before the first request. */
  constructor(private readonly now: number) {}

  /** Every item once. `expected` is roughly how many there are. */
  async list(source: PageSource, expected: number): Promise<OpenItem[]> {
    const items = new Map<number, OpenItem>()
    const pages = Math.ceil(expected / ITEMS_PER_PAGE)
    const allowedCuts = Math.floor(pages * CUTS_PER_PAGE) - 1
    const ranges: Promise<unknown>[] = []
    const errors: unknown[] = []

    const read = async (from: number | undefined, until: number): Promise<void> => {
      let pagesLeft = from === undefined ? pages - 1 : undefined
      for await (const page of source(from)) {
        for (const item of page) {
          if (item.updatedAt >= (items.get(item.number)?.updatedAt ?? -Infinity)) items.set(item.number, item)
        }
        const [first, last] = [page[0]?.updatedAt ?? 0, page.at(-1)?.updatedAt ?? 0]
        if (last > until || errors.length > 0) return
        if (page.length < ITEMS_PER_PAGE) continue
        pagesLeft ??= this.distance(last, until) / this.distance(first, last)
        for (const cut of this.cuts(last, until, pagesLeft, allowedCuts - (ranges.length - 1))) {
          start(cut, until)
          until = cut
        }
        pagesLeft = undefined
      }
    }
    const start = (from: number | undefined, until: number): void => {
      this.readers++
      ranges.push(
        read(from, until)
          .catch((error) => errors.push(error))
          .finally(() => this.readers--),
      )
    }

    start(undefined, Infinity)
    // The array grows while it is walked.
    for (const range of ranges) await range
    if (errors.length > 0) throw errors[0]
    // An item that is updated meanwhile jumps to the end of the list, whose reader may have finished by then.
    if (ranges.length > 1) await read(this.now - CLOCK_SKEW_MS, Infinity)
    return [...items.values()]
  }

  /** Where to cut what is left of a range into equal parts, latest first. */
  private cuts(from: number, until: number, pages: number, allowed: number): number[] {
    const idle = MAX_CONCURRENT_REQUESTS - this.readers
    const length = Math.min(Math.floor(pages / PAGES_PER_RANGE) - 1, MAX_CUTS_AT_ONCE, idle, allowed)
    const step = this.distance(from, until) / (length + 1)
    if (!(length > 0 && step > 0)) return []
    return Array.from({ length }, (_, index) => this.now - (this.depth(until) + step * (index + 1)) ** 3)
  }

  private distance(from: number, until: number): number {
    return this.depth(from) - this.depth(until)
  }

  /** Most items are recent. Cutting by the cube root of age gives ranges with about as many items each. */
  private depth(time: number): number {
    return Math.cbrt(Math.max(this.now - time, 0))
  }
}
