import { Violation } from './errors.js'

/** A list in order. Its cursors hold a sort value and an id, so they stay valid when the list changes. */
export interface Ordered {
  items: unknown[]
  keyOf(item, index: number): [string | number, number]
  descending?: boolean
}

const PREFIX = 'cursor:v2:'
const compare = ([value, id], [otherValue, otherId]) =>
  value === otherValue ? id - otherId : value < otherValue ? -1 : 1

export const asListed = (items): Ordered => ({ items, keyOf: (_, index) => [index, 0] })

export function sorted(items, sortValue, direction = 'asc'): Ordered {
  const descending = direction.toLowerCase() === 'desc'
  const keyOf = (item) => [sortValue(item), item.id ?? 0] as [string, number]
  const keyed = items.map((item) => ({ item, key: keyOf(item) })).sort((a, b) => compare(a.key, b.key))
  return { items: (descending ? keyed.reverse() : keyed).map(({ item }) => item), keyOf, descending }
}

export const cursorAt = ({ items, keyOf }: Ordered, index: number) =>
  Buffer.from(PREFIX + JSON.stringify(keyOf(items[index], index))).toString('base64')

function decode(cursor: string) {
  const text = Buffer.from(cursor, 'base64').toString()
  if (text.startsWith(PREFIX) && text.endsWith(']')) return JSON.parse(text.slice(PREFIX.length))
  throw new Violation(422, `\`${cursor}\` does not appear to be a valid cursor.`, 'INVALID_CURSOR_ARGUMENTS')
}

/** The index of the first item after the cursor, or with `before` the count of those ahead of it. */
export function seek({ items, keyOf, descending }: Ordered, cursor: string, side: 'after' | 'before') {
  const key = decode(cursor)
  let [low, high] = [0, items.length]
  while (low < high) {
    const middle = (low + high) >> 1
    const order = compare(keyOf(items[middle], middle), key) * (descending ? -1 : 1)
    if (order < 0 || (order === 0 && side === 'after')) low = middle + 1
    else high = middle
  }
  return low
}
