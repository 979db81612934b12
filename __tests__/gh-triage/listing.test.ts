import { describe, expect, it } from 'vitest'
import { Lister } from '../../src/modes/gh-triage/read/listing.js'
import { DAY, seeded, skewedAge } from './backlog.js'

const NOW = Date.UTC(2027, 0, 4)
const SHAPES = {
  skewed: skewedAge,
  even: (random) => 2000 * random(),
  young: (random) => -15 * Math.log(random()),
  abandoned: (random) => 1000 + 500 * random(),
  'a third in one second': (random) => (random() < 1 / 3 ? 200 : skewedAge(random)),
  'all in one second': () => 40,
  'all in the future': (random) => -random(),
}

/** A list with keyset cursors. Every reader gets one page a round, and `between` runs before each page. */
function fakeList(size, age, seed = 1) {
  const random = seeded(seed)
  const order = (a, b) => a.updatedAt - b.updatedAt || a.number - b.number
  const updatedAt = () => Math.floor((NOW - age(random) * DAY) / 1000) * 1000
  const list = {
    items: Array.from({ length: size }, (_, index) => ({ number: index + 1, updatedAt: updatedAt() })).sort(order),
    requests: 0,
    rounds: 0,
    between: () => {},
    async *source(since = -Infinity) {
      for (let cursor = { updatedAt: since, number: 0 }, more = true; more;) {
        const round = list.rounds + 1
        await new Promise(setImmediate)
        list.rounds = round
        list.requests++
        list.between()
        const rest = list.items.filter((item) => order(item, cursor) > 0)
        more = rest.length > 100
        cursor = rest[99]
        yield rest.slice(0, 100)
      }
    },
  }
  return list
}

describe('listing in ranges', () => {
  it.each(Object.entries(SHAPES))('finds each item once, within 1.4 times the requests: %s', async (_, age) => {
    for (const size of [1, 100, 101, 300, 500, 1000, 5000]) {
      const list = fakeList(size, age, size)
      const found = await new Lister(NOW).list(list.source, size)
      expect(found.sort((a, b) => a.number - b.number)).toEqual(list.items.toSorted((a, b) => a.number - b.number))
      expect(list.requests).toBeLessThanOrEqual(1.4 * Math.ceil(size / 100))
    }
  })

  it.each(['skewed', 'even', 'young', 'abandoned'])('reads 50 pages in at most 12 rounds: %s', async (shape) => {
    const list = fakeList(5000, SHAPES[shape])
    await new Lister(NOW).list(list.source, 5000)
    expect(list.rounds).toBeLessThanOrEqual(12)
  })

  it('makes no cut while other repos keep the connections busy', async () => {
    const lister = new Lister(NOW)
    const lists = Array.from({ length: 16 }, (_, seed) => fakeList(1000, skewedAge, seed))
    await Promise.all(lists.map((list) => lister.list(list.source, 1000)))
    expect(lists.map(({ requests }) => requests)).toEqual(Array(16).fill(10))
  })

  it('loses no item that stays open while others are updated and closed', async () => {
    for (let seed = 1; seed <= 20; seed++) {
      const list = fakeList(3000, skewedAge, seed)
      const random = seeded(seed + 100)
      const takeOne = () => list.items.splice(Math.floor(random() * list.items.length), 1)[0]
      list.between = () => {
        takeOne()
        for (let i = 0; i < 5; i++)
          list.items.push({ number: takeOne().number, updatedAt: NOW + list.requests * 10 + i })
      }
      const found = (await new Lister(NOW).list(list.source, 3000)).map(({ number }) => number)
      const distinct = new Set(found)
      expect(found).toHaveLength(distinct.size)
      expect(list.items.filter(({ number }) => !distinct.has(number))).toEqual([])
    }
  })

  it('fails as a whole, and stops reading, when one range fails', async () => {
    const list = fakeList(5000, skewedAge)
    list.between = () => {
      if (list.requests === 5) throw new Error('gone')
    }
    await expect(new Lister(NOW).list(list.source, 5000)).rejects.toThrow('gone')
    expect(list.requests).toBeLessThan(25)
  })
})
