import { unprocessable } from '../errors.js'
import { cursorAt, type Ordered, seek } from '../keyset.js'

const DEEPEST_OFFSET = 1000
const sizeOf = (query) => Math.min(Math.max(query.per_page, 1), 100)

/** GitHub's links name a repo by its id. */
function linkHeader({ world, repo, path, request }, links: object) {
  const target = repo ? path.replace(/^\/repos\/[^/]+\/[^/]+/, `/repositories/${repo.id}`) : path
  const entries = Object.entries(links).filter(([, changes]) => changes)
  const link = entries.map(([rel, changes]) => {
    const query = new URLSearchParams({ ...Object.fromEntries(request.query), ...changes })
    return `<${world.apiUrl}${target}?${query}>; rel="${rel}"`
  })
  return link.length > 0 ? { link: link.join(', ') } : {}
}

export function numberedPage(call, items, shape = (item) => item) {
  const [page, size] = [Math.max(call.query.page, 1), sizeOf(call.query)]
  const last = Math.ceil(items.length / size)
  const headers = linkHeader(call, {
    prev: page > 1 && { page: page - 1 },
    next: page < last && { page: page + 1 },
    last: page < last && { page: last },
    first: page > 1 && { page: 1 },
  })
  return { headers, body: items.slice((page - 1) * size, page * size).map((item) => shape(item)) }
}

/** The issue list: deep pages can only be reached by following `next`, and there is no `last`. */
export function cursorPage(call, list: Ordered, shape) {
  if (call.world.offsetLinks) return numberedPage(call, list.items, shape)
  const { page, after } = call.query
  const size = sizeOf(call.query)
  const start = after ? seek(list, after, 'after') : Math.max(page - 1, 0) * size
  if (!after && start >= DEEPEST_OFFSET) {
    throw unprocessable(
      'Pagination with the page parameter is not supported for large datasets, please use cursor based pagination (after/before)',
    )
  }
  const end = start + size
  const next = end < list.items.length && { page: page + 1, after: cursorAt(list, end - 1) }
  return { headers: linkHeader(call, { next }), body: list.items.slice(start, end).map((item) => shape(item)) }
}
