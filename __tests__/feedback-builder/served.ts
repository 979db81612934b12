// Reads sources in this process, with no server and no run of the bundle.
import { Secrets } from '../../src/core/secrets/secrets.js'
import { feedbackInputs } from '../../src/modes/feedback-builder/inputs.js'
import { readFeed } from '../../src/modes/feedback-builder/sources/feed.js'

export const URL_OF_FEED = 'https://a.example/feedback'

/** `served` is a body, data to send as JSON, or a function from the URL to either or to a `Response`. */
export function readAllServed(served, lines = URL_OF_FEED, workspace = '/workspace') {
  const runner = {
    env: {},
    repo: 'acme/api',
    serverUrl: 'https://github.com',
    apiUrl: 'https://api.github.com',
    workspace,
  }
  const fetch = async (url) => {
    const body = typeof served === 'function' ? served(url) : served
    if (body instanceof Response) return body
    return typeof body === 'string' || Buffer.isBuffer(body) ? new Response(body) : Response.json(body)
  }
  const context = { runner, fetch, secrets: new Secrets(), signal: new AbortController().signal, log: { info() {} } }
  const { sources } = feedbackInputs(runner).parse({ 'feedback-sources': lines })
  return Promise.all(sources.map((source) => readFeed(source, context)))
}

export const readServed = async (...args: Parameters<typeof readAllServed>) => (await readAllServed(...args))[0]
