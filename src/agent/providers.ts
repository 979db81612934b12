import Anthropic from '@anthropic-ai/sdk'
import { oidcFederationProvider } from '@anthropic-ai/sdk/lib/credentials/oidc-federation'
import type { Log } from '../core/log.js'
import type { ModelAccess } from '../core/model-access.js'

const OIDC_AUDIENCE = 'https://api.anthropic.com'

export interface Wiring {
  fetch: typeof fetch
  requestIdToken(audience: string): Promise<string>
  log: Log
}

export type Messages = Pick<Anthropic['messages'], 'stream'>

/** The chosen provider's client. The other providers' SDKs are never loaded. */
export async function connect(access: ModelAccess, { fetch, requestIdToken, log }: Wiring): Promise<Messages> {
  // The SDK's own logger would print whole requests, unredacted, when ANTHROPIC_LOG is set.
  const logger = { error: log.info, warn: log.info, info: log.info, debug: log.info }
  const options = { fetch, logger, maxRetries: 3 }
  switch (access.kind) {
    case 'key':
      return new Anthropic({ ...options, apiKey: access.key, authToken: null }).messages
    case 'oidc': {
      const credentials = oidcFederationProvider({
        // An identity token is good for one exchange, so each refresh asks for a new one.
        identityTokenProvider: () => requestIdToken(OIDC_AUDIENCE),
        federationRuleId: access.ruleId,
        organizationId: access.organizationId,
        baseURL: access.baseUrl,
        fetch,
      })
      return new Anthropic({ ...options, credentials }).messages
    }
    case 'bedrock':
      return new (await import('@anthropic-ai/bedrock-sdk')).AnthropicBedrock(options).messages
    case 'vertex':
      return new (await import('@anthropic-ai/vertex-sdk')).AnthropicVertex(options).messages
    case 'foundry':
      return new (await import('@anthropic-ai/foundry-sdk')).AnthropicFoundry(options).messages
  }
}
