import { digest } from '../../../../core/text/text.js'
import type { Context } from '../../../mode.js'
import { readDocument } from '../formats/document.js'
import type { Envelope } from '../formats/envelope.js'
import { incomplete, type More, morePages } from '../formats/paging.js'
import { type Download, download, withinOrigin } from '../http.js'
import { Allowance } from '../limits.js'

type Page = Envelope & Omit<Download, 'text'>

/** Every page from `start` on, by the `Link` header or else by what the body says. `follow` turns a link into a URL. */
export async function* pagesFrom(
  start: URL,
  token: string | undefined,
  context: Context,
  follow = withinOrigin,
): AsyncGenerator<Page> {
  const allowance = new Allowance()
  const read = async (url: URL): Promise<Page> => {
    const { text, ...page } = await download(url, token, allowance, context)
    return { ...page, ...(await readDocument(text, url.pathname, allowance)) }
  }
  const visited = new Set<string>()
  const contents = new Set<string>()
  let [seen, linked] = [0, false]
  let more: More | undefined
  for (let url: URL | undefined = start; url && !visited.has(url.href);) {
    visited.add(url.href)
    const page: Page = await read(url)
    const { entries } = page
    // A server that does not know the parameter we chose serves the same page again.
    const content = digest(JSON.stringify([entries[0], entries.at(-1)]))
    if (more && entries.length > 0 && contents.has(content)) throw incomplete(more, seen)
    contents.add(content)
    seen += entries.length
    more = page.next ? undefined : morePages(page, seen)
    // If the pages were linked and the links have ended, that is the end. The total may have changed on the way.
    if (more?.byTotal && linked) more = undefined
    linked ||= Boolean(page.next) || typeof more?.next === 'string'
    url = page.next ? follow(page.next, page.url) : more && nextUrl(more, page.url)
    if (more && (!url || visited.has(url.href))) throw incomplete(more, seen)
    yield page
  }
}

function nextUrl({ next }: More, from: URL): URL | undefined {
  if (!Array.isArray(next)) return next === undefined ? undefined : withinOrigin(next, from)
  const url = new URL(from)
  url.searchParams.set(...next)
  return url
}
