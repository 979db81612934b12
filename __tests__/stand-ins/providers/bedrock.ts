import { createHash, createHmac, randomUUID } from 'node:crypto'
import { crc32 } from 'node:zlib'
import type { Received } from '../loopback.js'
import { askModel, bearerOf, formOf, jsonOf, type ModelStandIn, startFront } from './front.js'
import type { Identity } from './identity.js'

export const AWS_REGION = 'eu-west-1'
const ACCESS_KEY_ID = 'STANDINKEYID'
const ROUTE = /^\/model\/([^/]+)\/invoke-with-response-stream$/

const refuse = (status: number, message: string) => ({ status, body: { message } })
const sha256 = (data) => createHash('sha256').update(data).digest('hex')
const hmac = (key, data) => createHmac('sha256', key).update(data).digest()

function signedWith(secret: string, { method, path, headers, raw }: Received) {
  const [, id, scope = '', names = '', signature] =
    /^AWS4-HMAC-SHA256 Credential=(\w+)\/(\S+), SignedHeaders=(\S+), Signature=(\w+)$/.exec(headers.authorization) ?? []
  const lines = names.split(';').map((name) => `${name}:${headers[name]}\n`)
  const escapedAgain = path.split('/').map(encodeURIComponent).join('/')
  const canonical = [method, escapedAgain, '', lines.join(''), names, sha256(raw)].join('\n')
  const key = scope.split('/').reduce(hmac, `AWS4${secret}`)
  const expected = hmac(key, ['AWS4-HMAC-SHA256', headers['x-amz-date'], scope, sha256(canonical)].join('\n'))
  const inScope = scope.endsWith(`/${AWS_REGION}/bedrock/aws4_request`)
  return id === ACCESS_KEY_ID && inScope && signature === expected.toString('hex')
}

function uint32(value: number) {
  const bytes = Buffer.alloc(4)
  bytes.writeUInt32BE(value)
  return bytes
}

/** One message of AWS's binary event stream, holding one of the API's events. */
function frame(event: string) {
  const fields = { ':event-type': 'chunk', ':content-type': 'application/json', ':message-type': 'event' }
  const headers = Buffer.from(
    Object.entries(fields).flatMap(([name, value]) => {
      return [name.length, ...Buffer.from(name), 7, 0, value.length, ...Buffer.from(value)]
    }),
  )
  const payload = Buffer.from(JSON.stringify({ bytes: Buffer.from(event).toString('base64') }))
  const prelude = Buffer.concat([uint32(16 + headers.length + payload.length), uint32(headers.length)])
  const message = Buffer.concat([prelude, uint32(crc32(prelude)), headers, payload])
  return Buffer.concat([message, uint32(crc32(message))])
}

/** Bedrock's runtime API, and at `/` the STS call that turns an identity token into a session. */
export async function startBedrock(model: ModelStandIn, identity: Identity) {
  const [secretKey, sessionToken, apiKey] = ['secret', 'session', 'bedrock'].map((kind) => `${kind}-${randomUUID()}`)

  function assumeRole({ Action, WebIdentityToken }: Record<string, string>) {
    if (Action !== 'AssumeRoleWithWebIdentity' || !identity.spend(WebIdentityToken, 'sts.amazonaws.com')) {
      return { status: 403, body: '<ErrorResponse><Error><Code>AccessDenied</Code></Error></ErrorResponse>' }
    }
    const credentials = `<AccessKeyId>${ACCESS_KEY_ID}</AccessKeyId><SecretAccessKey>${secretKey}</SecretAccessKey>
      <SessionToken>${sessionToken}</SessionToken><Expiration>${new Date(Date.now() + 3_600_000).toISOString()}</Expiration>`
    const result = `<${Action}Result><Credentials>${credentials}</Credentials></${Action}Result>`
    return {
      status: 200,
      headers: { 'content-type': 'text/xml' },
      body: `<${Action}Response>${result}</${Action}Response>`,
    }
  }

  const server = await startFront(async (request) => {
    if (request.path === '/') return assumeRole(formOf(request))
    const id = decodeURIComponent(ROUTE.exec(request.path)?.[1] ?? '')
    if (!id) return refuse(404, 'Unknown operation')
    const signed = signedWith(secretKey, request) && request.headers['x-amz-security-token'] === sessionToken
    if (!signed && bearerOf(request) !== apiKey)
      return refuse(403, 'The security token included in the request is invalid.')
    if (!/^(?:global|us|eu)\.anthropic\.claude-/.test(id))
      return refuse(400, 'The provided model identifier is invalid.')
    const { anthropic_version: version, ...body } = jsonOf(request)
    const extra = ['model', 'stream', 'cache_control'].find((field) => field in body)
    if (extra) return refuse(400, `${extra}: Extra inputs are not permitted`)
    const reply = await askModel(model, { ...body, model: id, stream: true }, version)
    if (reply.status !== 200) return refuse(reply.status, JSON.parse(reply.body).error.message)
    const frames = [...reply.body.matchAll(/^data: (.*)$/gm)].map(([, event]) => frame(event))
    return {
      status: 200,
      headers: { 'content-type': 'application/vnd.amazon.eventstream' },
      body: Buffer.concat(frames),
    }
  })
  return Object.assign(server, { accessKeyId: ACCESS_KEY_ID, tokens: [secretKey, sessionToken, apiKey] })
}
