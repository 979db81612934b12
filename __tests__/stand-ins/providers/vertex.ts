import { randomUUID } from 'node:crypto'
import { askModel, bearerOf, formOf, jsonOf, type ModelStandIn, startFront } from './front.js'
import type { Identity } from './identity.js'

export const GOOGLE_POOL = '//iam.googleapis.com/projects/1/locations/global/workloadIdentityPools/ci/providers/github'
const ROUTE =
  /^\/v1\/projects\/acme-ai\/locations\/europe-west1\/publishers\/anthropic\/models\/(claude-.+):streamRawPredict$/

const refuse = (code: number, message: string) => ({ status: code, body: { error: { code, message } } })

/** Vertex AI for the project `acme-ai` in `europe-west1`, and the token exchange of workload identity federation. */
export async function startVertex(model: ModelStandIn, identity: Identity) {
  const token = `google-${randomUUID()}`

  function exchange({ grant_type, audience, subject_token, scope }: Record<string, string>) {
    const granted =
      grant_type === 'urn:ietf:params:oauth:grant-type:token-exchange' &&
      scope === 'https://www.googleapis.com/auth/cloud-platform' &&
      identity.spend(subject_token, audience)
    if (!granted) return { status: 400, body: { error: 'invalid_grant', error_description: 'The token is not valid.' } }
    return { status: 200, body: { access_token: token, token_type: 'Bearer', expires_in: 3600 } }
  }

  const server = await startFront((request) => {
    if (request.path === '/v1/token') return exchange(formOf(request))
    if (bearerOf(request) !== token) return refuse(401, 'Request had invalid authentication credentials.')
    const id = ROUTE.exec(request.path)?.[1]
    if (!id) return refuse(403, `Permission denied on ${request.path}`)
    const { anthropic_version: version, ...body } = jsonOf(request)
    const extra = ['model', 'cache_control'].find((field) => field in body)
    if (extra) return refuse(400, `${extra}: Extra inputs are not permitted`)
    return askModel(model, { ...body, model: id }, version)
  })
  return Object.assign(server, { tokens: [token] })
}
