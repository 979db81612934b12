import { randomUUID } from 'node:crypto'
import { httpError, unauthorized } from '../model/index.js'
import { bearerOf, jsonOf, type ModelStandIn, passOn, startFront } from './front.js'
import type { Identity } from './identity.js'

const notFound = () => httpError(404, 'not_found_error', 'Not found')

export const FEDERATION = { federation_rule_id: 'fdrl_01', organization_id: 'org-01', workspace_id: 'wrkspc_01' }

/** Anthropic's API with keyless sign-in. Its tokens last a second, so that a client has to renew them. */
export async function startFederation(model: ModelStandIn, identity: Identity) {
  const tokens: string[] = []
  const server = await startFront((request) => {
    if (request.path === '/v1/messages')
      return tokens.includes(bearerOf(request)) ? passOn(model, request) : unauthorized()
    if (request.path !== '/v1/oauth/token') return notFound()
    const body = jsonOf(request)
    const granted =
      body.grant_type === 'urn:ietf:params:oauth:grant-type:jwt-bearer' &&
      Object.entries(FEDERATION).every(([name, value]) => body[name] === value) &&
      identity.spend(body.assertion, 'https://api.anthropic.com')
    if (!granted) return { status: 401, body: { error: 'invalid_grant', error_description: `no: ${body.assertion}` } }
    tokens.push(`access-${randomUUID()}`)
    return { status: 200, body: { access_token: tokens.at(-1), token_type: 'Bearer', expires_in: 1 } }
  })
  return Object.assign(server, { tokens })
}

/** A company's gateway: the API under a prefix, behind a token and headers of its own. */
export async function startGateway(model: ModelStandIn) {
  const [token, tenant] = [`gateway-${randomUUID()}`, 'tenant7']
  const server = await startFront((request) => {
    if (request.path !== '/llm/v1/messages') return notFound()
    const { 'x-tenant-key': tenantKey, 'x-team': team } = request.headers
    return bearerOf(request) === token && tenantKey === tenant && team ? passOn(model, request) : unauthorized()
  })
  return Object.assign(server, { tokens: [token, tenant] })
}

/** Microsoft Foundry: the API under `/anthropic`, with a key or an Entra token. */
export async function startFoundry(model: ModelStandIn) {
  const [key, entraToken] = [`foundry-${randomUUID()}`, `entra-${randomUUID()}`]
  const server = await startFront((request) => {
    if (request.path !== '/anthropic/v1/messages') return notFound()
    const { 'x-api-key': givenKey, authorization } = request.headers
    if (authorization ? bearerOf(request) === entraToken : givenKey === key) return passOn(model, request)
    return { status: 401, body: { error: { code: '401', message: 'Access denied due to invalid subscription key' } } }
  })
  return Object.assign(server, { tokens: [key, entraToken] })
}
