import pLimit from 'p-limit'
import { z } from 'zod'
import { messageOf, Problem } from '../../../../core/errors.js'
import { pagesFrom } from '../endpoint/pages.js'
import { download } from '../http.js'
import { Allowance } from '../limits.js'
import { type Item, SourceError, type SourceReader, type TraceReader } from '../source.js'
import { toCount, toTime } from '../values.js'
import { traceOf } from './event.js'

/** The path of an organisation's or a project's issue list: what stands before the API, and the organisation. */
export const SENTRY_LIST = /^(.*)\/api\/0\/(?:organizations\/([^/]+)|projects\/([^/]+)\/[^/]+)\/issues\/?$/

const FINISHED = ['resolved', 'ignored', 'pending_deletion', 'pending_merge']

const issueSchema = z.object({
  id: z.string().regex(/^\d+$/),
  title: z.string(),
  culprit: z.string().nullish(),
  status: z.string().optional(),
  count: z.coerce.string().default('1'),
  firstSeen: z.string().nullish(),
  issueCategory: z.string().nullish(),
})

/** Sentry's issue list, hosted or your own. */
export const sentry: SourceReader = {
  isPrivate: () => true,
  async *read({ name, url, token }, context) {
    // Sentry's paths end in a slash.
    const list = new URL(`${name}/${url?.search ?? ''}`)
    const [, root, organization, owner] = SENTRY_LIST.exec(list.pathname) ?? []
    // Sentry limits how many requests run at once, and how many come in a second.
    const inTurn = pLimit(1)
    const environments = new URLSearchParams([...list.searchParams].filter(([key]) => key === 'environment'))
    const traceReader =
      (issue: string): TraceReader =>
      async (event = 'latest') => {
        const path = `${root}/api/0/organizations/${organization ?? owner}/issues/${issue}/events/${event}/`
        const address = new URL(`${list.origin}${path}?${environments}`)
        try {
          const { text } = await inTurn(() => download(address, token, new Allowance(), context))
          return traceOf(text)
        } catch (error) {
          context.signal.throwIfAborted()
          // Events are kept for less time than their issues.
          if (error instanceof SourceError && error.status === 'http-404') return undefined
          throw new Problem(`An event of Sentry's issue ${issue} could not be read. ${messageOf(error)}`)
        }
      }
    for await (const { status, entries } of pagesFrom(list, token, context, withCursorOf)) {
      yield { status, items: entries.map((entry) => toItem(entry, traceReader)) }
    }
  },
}

/** Sentry answers under several host names, and its links may use another than ours. Only their cursor is needed. */
function withCursorOf(link: string, page: URL): URL {
  const next = new URL(page)
  next.searchParams.set('cursor', new URL(link, page).searchParams.get('cursor') ?? '')
  return next
}

function toItem(entry: unknown, traceReader: (issue: string) => TraceReader): Item {
  const issue = issueSchema.safeParse(entry).data
  if (!issue) throw new SourceError('bad-shape', "Its path is that of Sentry's issue list, but its items are not.")
  const { id, title, culprit, status, count, firstSeen, issueCategory } = issue
  return {
    id,
    identity: id,
    kind: issueCategory === 'feedback' ? 'other' : 'bug',
    count: toCount(count) ?? 1,
    reporters: [],
    createdAt: toTime(firstSeen ?? ''),
    text: { title, endpoint: culprit ?? undefined },
    readTrace: traceReader(id),
    skipped: FINISHED.includes(status ?? '') ? 'had a finished status' : undefined,
  }
}
