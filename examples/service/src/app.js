import { createServer } from 'node:http'
import { createFeedbackHandler } from './feedback.js'
import { createRateLimit } from './rate-limit.js'
import { cancelRun, getRun, listRuns, sampleRuns } from './runs.js'

export function createApp({ runs = sampleRuns(), feedbackToken, outcomesToken, requestsPerMinute = 120 } = {}) {
  const feedback = createFeedbackHandler({ token: feedbackToken, outcomesToken })
  const secondsToWait = createRateLimit(requestsPerMinute)

  function route(method, path, query) {
    const [, id, action] = /^\/runs\/(\d+)(\/cancel)?$/.exec(path) ?? []
    if (method === 'GET' && path === '/runs') return listRuns(runs, query)
    if (method === 'GET' && id && !action) return getRun(runs, Number(id))
    if (method === 'POST' && action) return cancelRun(runs, Number(id))
    return { status: 404, body: { error: 'No such route' } }
  }

  return createServer((request, response) => {
    const [path, search] = request.url.split('?')
    const wait = secondsToWait(request.socket.remoteAddress)
    if (!wait && /^\/feedback(\/|$)/.test(path)) return feedback(request, response)
    const { status, headers, body } = wait
      ? { status: 429, headers: { 'retry-after': wait }, body: { error: 'Too many requests' } }
      : route(request.method, path, new URLSearchParams(search))
    response.writeHead(status, { 'content-type': 'application/json', ...headers }).end(JSON.stringify(body))
  })
}
