import { type Answer, hasBearer, type Received, serve } from './loopback.js'

const LIST = /^\/api\/0\/(?:organizations\/([^/]+)|projects\/([^/]+)\/[^/]+)\/issues\/$/
const EVENT = /^\/api\/0\/organizations\/([^/]+)\/issues\/(\d+)\/events\/(latest|[\da-f]{32})\/$/
const NOT_FOUND = { status: 404, body: { detail: 'The requested resource does not exist' } }

export interface SentryIssue {
  id: number
  title: string
  count?: number
  status?: string
  /** Oldest first. Each is the `values` of an exception entry. */
  events?: object[][]
}

/** Sentry's issue lists and events, for the organisation `acme`. */
export async function startSentry(issues: SentryIssue[], { token = 'dummy-sentry-token', pageSize = 100 } = {}) {
  function list({ path, query }: Received): Answer {
    const [, offset] = /^\d+:(\d+):[01]$/.exec(query.get('cursor') ?? '0:0:0') ?? []
    if (offset === undefined) return { status: 400, body: { detail: 'Invalid cursor parameter.' } }
    const unresolved = (query.get('query') ?? 'is:unresolved').includes('is:unresolved')
    const all = issues.filter(({ status = 'unresolved' }) => !unresolved || status === 'unresolved')
    const [start, end] = [Number(offset), Number(offset) + pageSize]
    // Both links are always there, and only `results` says whether one leads anywhere.
    const link = (rel: string, cursor: string, results: boolean) =>
      `<${server.url}${path}?${new URLSearchParams({ ...Object.fromEntries(query), cursor })}>; rel="${rel}"; results="${results}"; cursor="${cursor}"`
    const links = [link('previous', `0:${start}:1`, start > 0), link('next', `0:${end}:0`, end < all.length)]
    return { status: 200, headers: { link: links.join(', ') }, body: all.slice(start, end).map(issueShape) }
  }

  function event(issueId: string, wanted: string): Answer {
    const issue = issues.find(({ id }) => String(id) === issueId)
    const events = issue?.events?.map((values, index) => eventShape(issue, values, index)) ?? []
    const body = wanted === 'latest' ? events.at(-1) : events.find(({ eventID }) => eventID === wanted)
    return body ? { status: 200, body } : NOT_FOUND
  }

  const server = await serve((request) => {
    if (!hasBearer(request, token)) return { status: 401, body: { detail: 'Invalid token' } }
    if (request.method !== 'GET') return { status: 403, body: { detail: 'You do not have permission' } }
    const [listed, asked] = [LIST.exec(request.path), EVENT.exec(request.path)]
    if ((listed?.[1] ?? listed?.[2] ?? asked?.[1]) !== 'acme') return NOT_FOUND
    return asked ? event(asked[2], asked[3]) : list(request)
  })
  return Object.assign(server, { token, listUrl: `${server.url}/api/0/projects/acme/api/issues/` })
}

const issueShape = ({ id, title, count = 1, status = 'unresolved' }: SentryIssue) => ({
  id: String(id),
  shortId: `API-${id}`,
  title,
  culprit: 'GET /runs',
  level: 'error',
  type: 'error',
  issueCategory: 'error',
  status,
  assignedTo: null,
  count: String(count),
  userCount: 1,
  firstSeen: '2026-12-01T10:00:00.120000Z',
  lastSeen: '2026-12-20T10:00:00Z',
})

const eventShape = ({ id }: SentryIssue, values: { type?: string; value?: string }[], index: number) => ({
  eventID: `${id}e${index}`.padStart(32, '0'),
  groupID: String(id),
  title: `${values.at(-1)?.type}: ${values.at(-1)?.value}`,
  message: '',
  user: { id: 'user-of-the-event', ip_address: '192.0.2.1' },
  entries: [
    { type: 'exception', data: { values, hasSystemFrames: true, excOmitted: null } },
    { type: 'request', data: { url: 'https://api.example.com/runs', cookies: [['session', 'cookie-of-the-event']] } },
  ],
})
