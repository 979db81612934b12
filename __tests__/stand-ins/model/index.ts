import { setTimeout as sleep } from 'node:timers/promises'
import { type Answer, hasBearer, serve } from '../loopback.js'
import { createHistory } from './history.js'
import { createPromptCache } from './prompt-cache.js'
import { httpError, invalidRequest, type Script, unauthorized } from './replies.js'
import { describeRequest, type ModelRequest, promptBlocks } from './request.js'
import { respond } from './response.js'
import { requestProblems } from './rules.js'

export { relay } from './relay.js'
export * from './replies.js'
export type { ModelRequest } from './request.js'

const MAX_REQUEST_BYTES = 32 * 1024 * 1024

/** A Messages API that plays a script, and refuses what the real one refuses. */
export async function startModel(
  script: Script,
  { latencyMs = 0, contextTokens = 1_000_000, apiKey = 'sk-ant-api03-stand-in-key', workspace = '' } = {},
) {
  const violations: string[] = []
  const history = createHistory()
  const consultCache = createPromptCache()

  function refuse(violation: string, answer = invalidRequest(violation)) {
    violations.push(violation)
    return answer
  }

  async function handle(request: ModelRequest): Promise<Answer> {
    const route = `${request.method} ${request.path}`
    if (route !== 'POST /v1/messages')
      return refuse(`no route ${route}`, httpError(404, 'not_found_error', 'Not found'))
    if (!hasBearer(request, apiKey)) return refuse('authorization: wrong or missing key', unauthorized())
    // With `workspace`, the key belongs to none and each request must name one.
    const named = request.headers['anthropic-workspace-id']
    if (named === '') return refuse('anthropic-workspace-id header must be a valid workspace ID.')
    if (workspace && named !== workspace) return invalidRequest('anthropic-workspace-id is required for this API key.')
    if (request.bytes > MAX_REQUEST_BYTES) {
      return refuse('request too large', httpError(413, 'request_too_large', 'Request exceeds the maximum size'))
    }
    const prompt = promptBlocks(request.body)
    const problems = [...requestProblems(request, prompt, contextTokens), ...history.problems(prompt)]
    if (problems.length > 0) return refuse(problems.join('; '))

    const cache = consultCache(request.body, prompt)
    const [reply] = await Promise.all([model.script(request), latencyMs && sleep(latencyMs)])
    if (!reply) throw new Error(`no reply for turn ${request.turn}`)
    if ('status' in reply) return reply
    cache.publish()
    request.cachedBytes = cache.cachedBytes
    return respond(request, reply, history.sign(prompt, reply.stopReason), cache.usage)
  }

  const server = await serve<ModelRequest>(
    (request) => handle(request).catch((error) => refuse(`the script failed: ${error}`)),
    describeRequest,
  )
  const model = Object.assign(server, { script, apiKey, violations, env: { ANTHROPIC_BASE_URL: server.url } })
  return model
}
