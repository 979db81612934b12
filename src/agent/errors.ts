import { AnthropicError, APIConnectionError, APIError } from '@anthropic-ai/sdk/core/error'
import { WorkloadIdentityError } from '@anthropic-ai/sdk/lib/credentials/types'
import { messageOf, Problem, Stopped, TimeUp } from '../core/errors.js'
import type { ModelAccess } from '../core/model-access.js'
import { clip } from '../core/text/text.js'

const SIGN_IN_ADVICE: Record<ModelAccess['kind'], string> = {
  key: 'Check anthropic-api-key.',
  oidc: 'Check federation-rule-id and organization-id, and that the rule admits this repo and branch.',
  bedrock:
    'Sign in with aws-actions/configure-aws-credentials, to a role that allows bedrock:InvokeModelWithResponseStream, or set AWS_BEARER_TOKEN_BEDROCK.',
  vertex: 'Sign in with google-github-actions/auth, as an identity that has roles/aiplatform.user.',
  foundry: 'Check ANTHROPIC_FOUNDRY_API_KEY or ANTHROPIC_FOUNDRY_AUTH_TOKEN, and that it belongs to this resource.',
}

/** What was asked of which provider. */
interface Asked {
  id: string
  access: ModelAccess | undefined
}

export class ModelError extends Problem {
  constructor(
    message: string,
    /**
     * `budget`: the cost cap was reached. `service`: the API would not serve us.
     * `reply`: it did, but this conversation came to nothing, and another may still succeed.
     */
    readonly kind: 'budget' | 'service' | 'reply',
  ) {
    super(message)
  }
}

/** Whether the run was cancelled or reached a limit that the user set. Its status is then `partial`, never `failed`. */
export function hitLimit(error: unknown): boolean {
  return error instanceof Stopped || ranOut(error)
}

/** Whether the run reached `max-minutes` or `max-cost-usd`. */
export function ranOut(error: unknown): boolean {
  return error instanceof TimeUp || (error instanceof ModelError && error.kind === 'budget')
}

/** Whether the model or its service failed. That fails a run in which no work got done. */
export function isModelFailure(error: unknown): boolean {
  return error instanceof ModelError && !hitLimit(error)
}

/** Whether there is no point in asking the model anything more in this run. */
export function endsModelUse(error: unknown): boolean {
  return error instanceof Stopped || (error instanceof ModelError && error.kind !== 'reply')
}

/** The API's answer when it is overloaded or we met a rate limit. */
export interface Busy {
  /** Whether the account went too fast, rather than the service being overloaded. */
  rateLimit: boolean
  retryAfterMs: number
}

/**
 * Undefined unless waiting would help. It does not for a spend limit, which is a 429 too. An overload may come with no
 * status, as an event in the stream.
 */
export function busyAnswer(error: unknown): Busy | undefined {
  if (!(error instanceof APIError) || isSpendLimit(error)) return undefined
  const rateLimit = error.status === 429 || error.type === 'rate_limit_error'
  if (!rateLimit && error.status !== 529 && error.type !== 'overloaded_error') return undefined
  return { rateLimit, retryAfterMs: Number(error.headers?.get('retry-after')) * 1000 || 0 }
}

function isSpendLimit({ errorCode }: APIError): boolean {
  return errorCode?.endsWith('spend_limit_reached') ?? false
}

/** The SDK retries a request until its stream starts. A stream that then breaks is ours to retry. */
export function brokeMidStream(error: unknown): boolean {
  // A stream that went silent and a request that got no answer throw the same class, so only the message tells.
  if (error instanceof APIConnectionError) return error.message.includes('streamIdleTimeout')
  if (error instanceof APIError) return error.status === undefined && !busyAnswer(error)
  return (
    error instanceof AnthropicError && !(error instanceof WorkloadIdentityError || error.cause instanceof ModelError)
  )
}

export function signInFailed(kind: ModelAccess['kind'], said: string): ModelError {
  return new ModelError(
    `Signing in to the model failed: ${said.replace(/\.$/, '')}. ${SIGN_IN_ADVICE[kind]}`,
    'service',
  )
}

export function explainModelError(error: unknown, asked: Asked, scrub: (text: string) => string): ModelError {
  if (error instanceof AnthropicError && error.cause instanceof ModelError) return error.cause
  if (error instanceof WorkloadIdentityError) return signInFailed('oidc', error.message)
  // The SDK files a missing or refused AWS login under connection errors.
  if (error instanceof APIConnectionError && error.message.includes('AWS credentials')) {
    return signInFailed('bedrock', messageOf(error.cause ?? error))
  }
  if (!(error instanceof APIError) || error instanceof APIConnectionError) {
    return new ModelError(`The model could not be reached: ${messageOf(error)}`, 'service')
  }
  const said = clip(scrub(error.apiMessage ?? error.message), 400).replace(/\.$/, '')
  const tooLong = error.status === 413 || /(?:prompt|input) is too long|content filter/i.test(said)
  const message = `The model's API answered ${error.status ?? 'with an error'}: ${said}. ${adviceFor(error, said, asked)}`
  return new ModelError(message.trim(), tooLong ? 'reply' : 'service')
}

function adviceFor(error: APIError, said: string, { id: model, access }: Asked): string {
  const { status } = error
  const kind = access?.kind ?? 'key'
  if (status === 401) return SIGN_IN_ADVICE[kind]
  if (status === 402 || /credit balance/i.test(said)) return 'Add credit to the account that the key belongs to.'
  if (isSpendLimit(error)) return "Raise the organisation's spend limit, or wait for it to reset."
  if (/anthropic-workspace-id/i.test(said)) {
    return "Set ANTHROPIC_WORKSPACE_ID under env to the workspace's id, or use a key that belongs to one workspace."
  }
  const modelAdvice = `Check that "${model}" is ${kind === 'foundry' ? 'the name of a deployment' : 'a model id'} that this account can use.`
  // AWS and Google answer 403 for a bad login and for a model that is not enabled alike.
  if (status === 403 && (kind === 'bedrock' || kind === 'vertex')) return `${SIGN_IN_ADVICE[kind]} ${modelAdvice}`
  if (status === 403 || status === 404 || /model identifier|inference profile/i.test(said)) return modelAdvice
  if (/retention/i.test(said)) return 'Set model to one without that requirement, such as claude-sonnet-5-6.'
  if (busyAnswer(error)) return 'There was no time left to wait for it. The next run will try again.'
  if (status === undefined || status >= 500) return 'The next run will try again.'
  return ''
}
