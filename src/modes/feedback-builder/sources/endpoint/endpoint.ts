import { itemsIn } from '../formats/document.js'
import { issueOfTarget } from '../issues/listed.js'
import { mayHoldCredential } from '../query.js'
import type { SourceReader } from '../source.js'
import { pagesFrom } from './pages.js'

/** Any URL that serves a list of reports. */
export const endpoint: SourceReader = {
  isPrivate: ({ token, url }) => Boolean(token) || mayHoldCredential(url),
  async *read(source, context) {
    const { apiUrl, serverUrl } = context.runner
    const url = source.url ?? new URL(source.name)
    // Any other server could name an issue, and so have a pull request close it.
    const issueAt = url.href.startsWith(`${apiUrl}/`) ? issueOfTarget(source, serverUrl) : (): undefined => undefined
    for await (const page of pagesFrom(url, source.token, context)) {
      yield { status: page.status, items: itemsIn(page, issueAt) }
    }
  },
}
