import { AnthropicVertex, type ClientOptions } from '@anthropic-ai/vertex-sdk'
import { GoogleAuth } from 'google-auth-library'
import { messageOf } from '../core/errors.js'
import { signInFailed } from './errors.js'

const SCOPE = 'https://www.googleapis.com/auth/cloud-platform'

/** Signs in first, as the SDK would take missing credentials for a network fault and retry. */
export async function connectToVertex(options: ClientOptions & { projectId: string }): Promise<AnthropicVertex> {
  // Without `projectId` the library looks it up in Resource Manager, which a role that only calls models may not use.
  const googleAuth = new GoogleAuth({ scopes: SCOPE, projectId: options.projectId })
  await googleAuth.getAccessToken().catch((error: unknown) => {
    throw signInFailed('vertex', messageOf(error))
  })
  return new AnthropicVertex({ ...options, googleAuth })
}
