import { createReadStream } from 'node:fs'
import { realpath } from 'node:fs/promises'
import { messageOf, Problem } from '../../../core/errors.js'
import { nextPageUrl } from '../../../core/links.js'
import { retry } from '../../../core/retry.js'
import { locate } from '../../../workspace/files.js'
import type { Context } from '../../mode.js'
import type { Source } from '../inputs.js'

const MAX_BYTES = 50 * 1024 * 1024
const MAX_PAGES = 1000
const MAX_REDIRECTS = 5
const TIMEOUT_MS = 30_000
const RETRY_DELAY_MS = 500

export class SourceError extends Problem {
  constructor(
    /** One word for the result, such as `http-401` or `timeout`. */
    readonly status: string,
    message: string,
    readonly worthRetrying = false,
  ) {
    super(message)
  }
}

interface Page {
  status: string
  text: string
}

/** Each page of a source, as text. */
export async function* pagesOf(source: Source, context: Context): AsyncGenerator<Page> {
  const allowance = { bytes: MAX_BYTES }
  if (!source.url) {
    yield { status: 'file', text: await readWorkspaceFile(source.name, context.runner.workspace, allowance) }
    return
  }
  const visited = new Set<string>()
  for (let url: URL | undefined = source.url; url && !visited.has(url.href); ) {
    if (visited.add(url.href).size > MAX_PAGES) throw new SourceError('too-large', `It has over ${MAX_PAGES} pages.`)
    const target: URL = url
    const get = (): Promise<Page & { next: URL | undefined }> => getPage(target, source.token, allowance, context)
    const page = await retry(get, {
      delaysMs: [RETRY_DELAY_MS],
      when: (error) => error instanceof SourceError && error.worthRetrying,
      signal: context.signal,
    })
    yield page
    url = page.next
  }
}

async function getPage(
  start: URL,
  token: string | undefined,
  allowance: { bytes: number },
  { fetch, signal }: Context,
): Promise<Page & { next: URL | undefined }> {
  const timeout = AbortSignal.timeout(TIMEOUT_MS)
  const headers = { accept: 'application/json', ...(token && { authorization: `Bearer ${token}` }) }
  try {
    for (let url = start, hops = 0; hops <= MAX_REDIRECTS; hops++) {
      const response = await fetch(url, { headers, redirect: 'manual', signal: AbortSignal.any([signal, timeout]) })
      const status = `http-${response.status}`
      if (response.ok) {
        const next = nextPageUrl(response.headers.get('link') ?? '')
        const text = response.body ? await readText(response.body, allowance) : '[]'
        return { status, text, next: next === undefined ? undefined : withinOrigin(next, url) }
      }
      await response.body?.cancel()
      const location = response.status < 400 ? response.headers.get('location') : null
      if (location === null) throw refusal(response.status, token)
      url = withinOrigin(location, url)
    }
    throw new SourceError('redirect', `It redirects more than ${MAX_REDIRECTS} times.`)
  } catch (error) {
    signal.throwIfAborted()
    if (error instanceof SourceError) throw error
    if (timeout.aborted) throw new SourceError('timeout', `It did not answer within ${TIMEOUT_MS / 1000} s.`, true)
    throw new SourceError('unreachable', `It could not be reached: ${messageOf(error)}.`, true)
  }
}

function refusal(status: number, token: string | undefined): SourceError {
  const denied = status === 401 || status === 403
  const advice = token ? 'Check its feedback-token.' : 'Pass its bearer token as feedback-token.'
  return new SourceError(`http-${status}`, `It answered ${status}.${denied ? ` ${advice}` : ''}`, !denied)
}

/** A source must not be able to send us, or its token, anywhere else. */
function withinOrigin(reference: string, from: URL): URL {
  const url = new URL(reference, from)
  if (url.origin === from.origin) return url
  throw new SourceError(
    'redirect',
    `It points to ${url.origin}, another origin. If you trust that, list it as the source.`,
  )
}

async function readWorkspaceFile(path: string, workspace: string, allowance: { bytes: number }): Promise<string> {
  try {
    return await readText(createReadStream((await locate(await realpath(workspace), path)).absolute), allowance)
  } catch (error) {
    if (error instanceof SourceError) throw error
    const advice = 'There is no such file in the workspace. Check out the repo first, or start a URL with https://.'
    throw new SourceError('missing', error instanceof Problem ? error.message : advice)
  }
}

async function readText(stream: AsyncIterable<Uint8Array>, allowance: { bytes: number }): Promise<string> {
  const chunks: Uint8Array[] = []
  let size = 0
  for await (const chunk of stream) {
    size += chunk.length
    if (size > allowance.bytes)
      throw new SourceError('too-large', 'It is over the limit of 50 MB. Serve only open reports.')
    chunks.push(chunk)
  }
  allowance.bytes -= size
  return new TextDecoder().decode(Buffer.concat(chunks))
}
