import { type Answer, type Received, serve } from '../loopback.js'
import type { startModel } from '../model/index.js'

export type ModelStandIn = Awaited<ReturnType<typeof startModel>>

/** A provider's server. Every answer from 400 up is listed in `refusals`. */
export async function startFront(handle: (request: Received) => Answer | Promise<Answer>) {
  const refusals: string[] = []
  const server = await serve(async (request) => {
    const answer = await handle(request)
    if (answer.status >= 400) refusals.push(`${answer.status} ${request.path} ${JSON.stringify(answer.body)}`)
    return answer
  })
  return Object.assign(server, { refusals })
}

export const jsonOf = ({ raw }: Received) => JSON.parse(raw.toString())
export const formOf = ({ raw }: Received) => Object.fromEntries(new URLSearchParams(raw.toString()))
export const bearerOf = ({ headers }: Received) => /^Bearer (.+)/.exec(headers.authorization ?? '')?.[1]

/** Hands a request to the model stand-in, whose own rules then apply. */
export async function askModel(model: ModelStandIn, body: object, version: unknown) {
  const reply = await fetch(`${model.url}/v1/messages`, {
    method: 'POST',
    headers: { authorization: `Bearer ${model.apiKey}`, 'anthropic-version': String(version) },
    body: JSON.stringify(body),
  })
  const headers = { 'content-type': reply.headers.get('content-type') ?? '' }
  return { status: reply.status, headers, body: await reply.text() }
}

export const passOn = (model: ModelStandIn, request: Received) =>
  askModel(model, jsonOf(request), request.headers['anthropic-version'])
