import { messageOf } from '../../../core/errors.js'
import { sameName } from '../../../core/repo.js'
import type { Context } from '../../mode.js'
import type { Source } from '../inputs.js'
import { pagesOf, SourceError } from './download.js'
import { itemsOf } from './envelope.js'
import { type Report, toReports } from './reports.js'

const CREDENTIAL_PARAMETER = /token|key(?!word)|secret|(?<!as)sig|auth(?!or(?:s|_?id)?$)|pass|code|credential/i
/** The value of `sort_key=created_at` is no secret. As one, it would be blanked in reports and refused in patches. */
const PLAIN_VALUE = /^[a-z]{1,15}(?:[-_.,][a-z]{1,15})?$/i
const ALWAYS_SECRET = /token|secret|pass|api.?key/i

/** What one source gave this run. */
export interface Feed {
  source: Source
  status: string
  reports: Report[]
  notes: string[]
  /** Set when the source could not be read whole. Nothing is then known about its reports. */
  error?: string
}

export async function readFeed(source: Source, context: Context): Promise<Feed> {
  const { secrets, runner, log } = context
  const credentials = [...(source.url?.searchParams ?? [])].filter(([name]) => CREDENTIAL_PARAMETER.test(name))
  for (const [name, value] of credentials) {
    if (ALWAYS_SECRET.test(name) || !PLAIN_VALUE.test(value)) secrets.add(value)
  }
  // A file is as private as the repo that holds it, so it is not quoted in any other.
  const confidential = source.url
    ? Boolean(source.token) || credentials.length > 0
    : !sameName(source.repo, runner.repo)
  try {
    const pages: unknown[][] = []
    const totals = { values: 0, items: 0 }
    let status = ''
    for await (const page of pagesOf(source, context)) {
      pages.push(itemsOf(page.text, totals))
      status = page.status
    }
    const { reports, notes } = toReports(pages.flat(), { source: source.name, confidential }, secrets)
    log.info(`${source.name}: ${status}, ${reports.length} open. ${notes.join(' ')}`)
    return { source, status, reports, notes }
  } catch (error) {
    context.signal.throwIfAborted()
    const status = error instanceof SourceError ? error.status : 'unreachable'
    log.info(`${source.name}: ${status}.`)
    return { source, status, reports: [], notes: [], error: messageOf(error) }
  }
}
