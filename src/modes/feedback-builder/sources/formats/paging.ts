import { SourceError } from '../source.js'
import type { Envelope } from './envelope.js'
import { type Fields, fieldsOf, first } from './fields.js'

const HOLDERS = ['meta', 'links', 'pagination', 'paging', 'pageinfo', 'responsemetadata']
const NEXT = ['next', 'nexturl', 'nextpageurl', 'nextlink', 'odatanextlink', 'nextpage']
const HAS_MORE = ['hasmore', 'hasnext', 'hasnextpage']
const TOTAL = ['total', 'totalcount', 'totalitems', 'totalresults']
/** Fields that hold the next page's cursor or number, each with the parameter that takes it. */
const CURSORS = { nextcursor: 'cursor', nextpagetoken: 'nextPageToken', nextpage: 'page', offset: 'offset' }

/** What a body says of the pages after it. */
export interface More {
  /** Such as `"total" is 250`. */
  because: string
  /** A link to the next page, or the parameter that asks for it. Undefined if the body does not say. */
  next?: string | [name: string, value: string]
  /** Set if the only sign of more pages is a total, which may count reports that are never listed. */
  byTotal?: boolean
}

/** Undefined if this is the last page. `seen` counts the items so far, with this page's. */
export function morePages({ entries, around }: Envelope, seen: number): More | undefined {
  const fields = new Map(around.flatMap(withHolders))
  const hasMore = first(fields, HAS_MORE) ?? (fields.has('islast') ? !fields.get('islast') : undefined)
  if (hasMore === false || (entries.length === 0 && !hasMore)) return undefined
  const pointer = first(fields, NEXT)
  const link = fieldsOf(pointer).get('href') ?? pointer
  const because = 'it names a next page'
  if (typeof link === 'string' && /^(?:https?:|[/?])/.test(link)) return { because, next: link }
  for (const [field, parameter] of Object.entries(CURSORS)) {
    const cursor = fields.get(field)
    // An offset that is a number says where this page starts.
    const isCursor = cursor && (field !== 'offset' || Number.isNaN(Number(cursor)))
    if (isCursor) return { because, next: [parameter, String(cursor)] }
  }
  const page = Number(first(fields, ['page', 'currentpage']))
  const next = countedOn(fields, page, entries.length)
  if (link) return { because, next }
  if (hasMore || page < Number(first(fields, ['totalpages', 'lastpage']))) return { because: 'it has more', next }
  const total = Number(first(fields, TOTAL))
  return total > seen ? { because: `its total is ${total}`, next, byTotal: true } : undefined
}

export function incomplete({ because }: More, seen: number): SourceError {
  return new SourceError(
    'incomplete',
    `Only ${seen} of its items could be read, though ${because}. Serve them all at once, or give the next page's URL as "next" or in a Link header.`,
  )
}

function withHolders(fields: Fields): [string, unknown][] {
  return [...HOLDERS.flatMap((name) => (fields.has(name) ? withHolders(fieldsOf(fields.get(name))) : [])), ...fields]
}

function countedOn(fields: Fields, page: number, size: number): [string, string] | undefined {
  if (page >= 0) return ['page', String(page + 1)]
  const name = ['startAt', 'offset', 'skip'].find((candidate) => fields.has(candidate.toLowerCase()))
  return name ? [name, String(Number(fields.get(name.toLowerCase())) + size)] : undefined
}
