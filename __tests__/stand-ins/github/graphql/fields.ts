import { asListed, cursorAt, type Ordered, seek } from '../keyset.js'
import { isBot } from '../state/values.js'

const PAGING = ['first', 'last', 'after', 'before']

/** Fields that are properties of the same name. */
export const plain = (names: string) =>
  Object.fromEntries(names.split(' ').map((name) => [name, (source) => source[name] ?? null]))

/** Names the arguments that a resolver honours. Any other is a violation. */
export const takes = (names: string, resolve) => Object.assign(resolve, { takes: names.split(' ') })

export function needs(permission: string, resolve) {
  const guarded = (source, args, context) => {
    context.token.require(source.repo ?? source, permission)
    return resolve(source, args, context)
  }
  return Object.assign(guarded, { takes: resolve.takes })
}

/** A connection over an array or an ordered list. `present` maps each item of the page. */
export const paged = (names: string, list, present = (item, _context) => item) =>
  takes([...PAGING, names].join(' '), (source, args, context) => {
    const items = list(source, args, context)
    return page(Array.isArray(items) ? asListed(items) : items, args, context, present)
  })

function page(list: Ordered, { first, last, after, before }, context, present) {
  const { items } = list
  let start = after ? seek(list, after, 'after') : 0
  let end = Math.max(before ? seek(list, before, 'before') : items.length, start)
  if (last) start = Math.max(start, end - last)
  else end = Math.min(end, start + (first ?? 0))
  const nodes = items.slice(start, end).map((item) => present(item, context))
  context.items += nodes.length
  return {
    nodes,
    totalCount: items.length,
    pageInfo: () => ({
      hasNextPage: end < items.length,
      hasPreviousPage: start > 0,
      startCursor: nodes.length > 0 ? cursorAt(list, start) : null,
      endCursor: nodes.length > 0 ? cursorAt(list, end - 1) : null,
    }),
  }
}

/** GraphQL leaves `[bot]` off an App's login. */
export const actor = (login?: string | null) =>
  login ? { type: isBot(login) ? 'Bot' : 'User', login: login.replace(/\[bot]$/, '') } : null

export const nodeId = { id: (node) => node.nodeId }

export const ownerOf = ({ owner, world }) => ({
  type: world.isOrganization(owner) ? 'Organization' : 'User',
  login: owner,
})
