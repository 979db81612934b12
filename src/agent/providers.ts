import type { Anthropic, ClientOptions } from '@anthropic-ai/sdk'
import { oidcFederationProvider } from '@anthropic-ai/sdk/lib/credentials/oidc-federation'
import { messageOf } from '../core/errors.js'
import type { Log } from '../core/log.js'
import type { ModelAccess } from '../core/model-access.js'
import type { Secrets } from '../core/secrets/secrets.js'
import { signInFailed } from './errors.js'

const OIDC_AUDIENCE = 'https://api.anthropic.com'

export interface Wiring {
  fetch: typeof fetch
  requestIdToken(audience: string): Promise<string>
  log: Log
}

export type Messages = Pick<Anthropic['messages'], 'stream'>

type Keyless = Extract<ModelAccess, { kind: 'oidc' }>

/** What Bedrock and Vertex add to the ids of some older models. */
const OLDER_IDS: Record<string, { bedrock: string; vertex: string }> = {
  'claude-haiku-4-5': { bedrock: '-20251001-v1:0', vertex: '@20251001' },
  'claude-opus-4-5': { bedrock: '-20251101-v1:0', vertex: '@20251101' },
  'claude-opus-4-6': { bedrock: '-v1', vertex: '' },
}

/**
 * The provider's id for a model. Bedrock serves current models only through inference profiles, so there
 * `claude-sonnet-5-6` becomes `global.anthropic.claude-sonnet-5-6`.
 */
export function providerModelId({ kind }: ModelAccess, id: string): string {
  if ((kind !== 'bedrock' && kind !== 'vertex') || !id.startsWith('claude-')) return id
  const undated = id.replace(/-\d{8}$/, '')
  const suffix = OLDER_IDS[undated]?.[kind]
  return (kind === 'bedrock' ? 'global.anthropic.' : '') + (suffix === undefined ? id : undated + suffix)
}

/** The chosen provider's client. An SDK is loaded only here, so a run that asks the model nothing starts without one. */
export async function connect(access: ModelAccess, wiring: Wiring, secrets: Secrets): Promise<Messages> {
  const fetch = unretriedWhenBusy(addingTokensToSecrets(wiring.fetch, secrets))
  const options = { fetch, logger: textOnlyLogger(wiring.log), maxRetries: 3 }
  switch (access.kind) {
    case 'key':
    case 'oidc': {
      const { Anthropic } = await import('@anthropic-ai/sdk/client')
      const auth =
        access.kind === 'key'
          ? {
              apiKey: access.key,
              defaultHeaders: access.workspaceId ? { 'anthropic-workspace-id': access.workspaceId } : {},
            }
          : { apiKey: null, credentials: federation(access, wiring, secrets) }
      return new Anthropic({ ...options, baseURL: access.baseUrl, authToken: null, ...auth }).messages
    }
    case 'bedrock': {
      const { AnthropicBedrock } = await import('@anthropic-ai/bedrock-sdk')
      return new AnthropicBedrock({ ...options, awsRegion: access.region }).messages
    }
    case 'vertex': {
      const { connectToVertex } = await import('./vertex.js')
      return (await connectToVertex({ ...options, region: access.region, projectId: access.projectId })).messages
    }
    case 'foundry': {
      const { AnthropicFoundry } = await import('@anthropic-ai/foundry-sdk')
      const { baseUrl, credential } = access
      const auth =
        'key' in credential ? { apiKey: credential.key } : { azureADTokenProvider: async () => credential.entraToken }
      return new AnthropicFoundry({ ...options, baseURL: baseUrl, resource: null, ...auth }).messages
    }
  }
}

function federation(access: Keyless, wiring: Wiring, secrets: Secrets): ClientOptions['credentials'] {
  return oidcFederationProvider({
    // An identity token is good for one exchange, so each refresh asks for a new one.
    identityTokenProvider: async () => {
      const token = await wiring.requestIdToken(OIDC_AUDIENCE).catch((error: unknown) => {
        throw signInFailed('oidc', messageOf(error))
      })
      secrets.add(token)
      return token
    },
    federationRuleId: access.ruleId,
    organizationId: access.organizationId,
    serviceAccountId: access.accountId,
    workspaceId: access.workspaceId,
    baseURL: access.baseUrl,
    fetch: wiring.fetch,
  })
}

/** A token that an SDK obtained becomes one of the run's secrets before it is sent, so no reply can echo it to a log. */
function addingTokensToSecrets(send: typeof fetch, secrets: Secrets): typeof fetch {
  return (url, init) => {
    const headers = new Headers(init?.headers)
    secrets.add(/^Bearer (.+)/i.exec(headers.get('authorization') ?? '')?.[1])
    secrets.add(headers.get('x-amz-security-token') ?? undefined)
    return send(url, init)
  }
}

/**
 * Stops the SDK from retrying a 429 or 529, which `Pace` does for all requests together. The SDK would also retry a
 * spend limit, and wait past the run's deadline.
 */
function unretriedWhenBusy(send: typeof fetch): typeof fetch {
  return async (url, init) => {
    const response = await send(url, init)
    if (response.status !== 429 && response.status !== 529) return response
    const headers = { ...Object.fromEntries(response.headers), 'x-should-retry': 'false' }
    return new Response(await response.arrayBuffer(), { status: response.status, headers })
  }
}

/** With ANTHROPIC_LOG set, the SDKs log whole requests and credentials as objects. Only their line of text is kept. */
function textOnlyLogger(log: Log): ClientOptions['logger'] {
  const write = (line: unknown): void => {
    if (typeof line === 'string') log.info(line)
  }
  return { error: write, warn: write, info: write, debug: write }
}
