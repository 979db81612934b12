import { listedIssue } from '../issues/listed.js'
import type { Allowance } from '../limits.js'
import { type Item, SourceError } from '../source.js'
import { type Envelope, unwrap } from './envelope.js'
import { reportFields, TEXT_NAMES } from './fields.js'
import { toItem } from './item.js'
import { jsonValues } from './json.js'

/** Reads a file or a page, as JSON, JSON Lines or CSV. */
export async function readDocument(text: string, name: string, allowance: Allowance): Promise<Envelope> {
  const opening = /\S/.exec(text)?.[0]
  const namedAsTable = /\.[ct]sv$/i.test(name)
  if (!opening) throw new SourceError('empty', 'Its body is empty. With no reports, it should answer [].')
  if (opening === '<') throw new SourceError('not-json', 'It looks like a web page or XML: check the URL.')
  if (text.slice(0, 2).includes('\0')) {
    throw new SourceError('bad-encoding', 'Its encoding looks like UTF-16 with no byte order mark. Save it as UTF-8.')
  }
  if ('[{'.includes(opening) && !namedAsTable) {
    const envelope = unwrap(jsonValues(text, allowance))
    allowance.take('item', envelope.entries.length)
    return envelope
  }
  const { csvRows } = await import('./csv.js')
  const entries = csvRows(text, allowance)
  if (entries) return { entries, around: [] }
  const header = `header with a column named one of: ${TEXT_NAMES.join(', ')}`
  if (namedAsTable) throw new SourceError('bad-csv', `It has no ${header}.`)
  throw new SourceError('not-json', `It does not start as JSON does, with [ or {. As CSV, it has no ${header}.`)
}

/**
 * Yields the entries as items, and frees each as it goes to save memory. `issueAt` gives the number of the target
 * repo's issue at a URL, if this source is trusted to name one.
 */
export function* itemsIn({ entries }: Envelope, issueAt: (url: string) => number | undefined): Generator<Item> {
  for (const [index, entry] of entries.entries()) {
    entries[index] = undefined
    const fields = reportFields(entry)
    yield { ...toItem(fields), ...listedIssue(fields, issueAt) }
  }
}
