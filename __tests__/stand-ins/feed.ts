import { type Answer, hasBearer, type Received, serve } from './loopback.js'

type Handler = (request: Received) => Answer | Promise<Answer>

/** A /feedback endpoint. A handler answers every authorised request itself, on any path. */
export async function startFeed(source: unknown[] | Handler, options: { token?: string; pageSize?: number } = {}) {
  const { token, pageSize } = options

  function list({ method, path, query }: Received): Answer {
    if (path !== '/feedback') return { status: 404, body: { error: 'Not found' } }
    if (method !== 'GET') return { status: 405, headers: { allow: 'GET' }, body: { error: 'Method not allowed' } }
    if (!pageSize) return { status: 200, body: feed.items }
    const page = Number(query.get('page') ?? 1)
    const next = new URLSearchParams({ ...Object.fromEntries(query), page: String(page + 1) })
    return {
      status: 200,
      headers: page * pageSize < feed.items.length ? { link: `<${feed.url}?${next}>; rel="next"` } : {},
      body: feed.items.slice((page - 1) * pageSize, page * pageSize),
    }
  }

  const server = await serve((request) => {
    if (token && !hasBearer(request, token)) {
      return { status: 401, headers: { 'www-authenticate': 'Bearer' }, body: { error: 'Unauthorized' } }
    }
    return typeof source === 'function' ? source(request) : list(request)
  })
  const feed = Object.assign(server, {
    url: `${server.url}/feedback`,
    items: Array.isArray(source) ? source : [],
  })
  return feed
}
