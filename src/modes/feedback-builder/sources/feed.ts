import { messageOf } from '../../../core/errors.js'
import type { Context } from '../../mode.js'
import { Collector } from './collector.js'
import { endpoint } from './endpoint/endpoint.js'
import { file } from './file/file.js'
import { issues } from './issues/issues.js'
import { secretsIn } from './query.js'
import type { Report } from './reports.js'
import { sentry } from './sentry/sentry.js'
import { type Source, SourceError, type SourceReader } from './source.js'

const READERS: Record<Source['kind'], SourceReader> = { endpoint, file, issues, sentry }

/** What one source gave this run. */
export interface Feed {
  source: Source
  /** Whether its reports are cited but never quoted. */
  confidential: boolean
  status: string
  reports: Report[]
  notes: string[]
  /** Set when the source could not be read whole. Nothing is then known about its reports. */
  error?: string
  /** What was thrown, which may say that a permission is missing. */
  cause?: unknown
}

export async function readFeed(source: Source, context: Context): Promise<Feed> {
  const { secrets, log } = context
  for (const secret of secretsIn(source.url)) secrets.add(secret)
  const reader = READERS[source.kind]
  const confidential = await reader.isPrivate(source, context)
  try {
    const collector = new Collector(source, secrets)
    let status = ''
    for await (const page of reader.read(source, context)) {
      for (const item of page.items) collector.add(item)
      status = page.status
    }
    const { reports, notes } = collector.finish()
    log.info(`${source.name}: ${status}, ${reports.length} open. ${notes.join(' ')}`)
    return { source, confidential, status, reports, notes }
  } catch (error) {
    context.signal.throwIfAborted()
    const status = error instanceof SourceError ? error.status : 'unreachable'
    log.info(`${source.name}: ${status}.`)
    return { source, confidential, status, reports: [], notes: [], error: messageOf(error), cause: error }
  }
}
