import { AnthropicError, APIConnectionError, APIError } from '@anthropic-ai/sdk'
import { messageOf, Problem, Stopped } from '../core/errors.js'
import { clip } from '../core/text.js'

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

/** Whether the run hit a limit that the user set, which is `partial` and never a failure. */
export function hitLimit(error: unknown): boolean {
  return error instanceof Stopped || (error instanceof ModelError && error.kind === 'budget')
}

/** Whether there is no point in asking the model anything more in this run. */
export function endsModelUse(error: unknown): boolean {
  return error instanceof Stopped || (error instanceof ModelError && error.kind !== 'reply')
}

/** The SDK retries a request until its stream starts. A stream that then breaks is ours to retry. */
export function brokeMidStream(error: unknown): boolean {
  if (error instanceof APIError) return error.status === undefined && !(error instanceof APIConnectionError)
  return error instanceof AnthropicError
}

export function explainModelError(error: unknown, model: string): ModelError {
  if (!(error instanceof APIError) || error instanceof APIConnectionError) {
    return new ModelError(`The model could not be reached: ${messageOf(error)}`, 'service')
  }
  const said = clip(error.apiMessage ?? error.message, 400).replace(/\.$/, '')
  const tooLong = error.status === 413 || /prompt is too long|content filter/i.test(said)
  const message = `The model's API answered ${error.status ?? 'with an error'}: ${said}. ${adviceFor(error, said, model)}`
  return new ModelError(message.trim(), tooLong ? 'reply' : 'service')
}

function adviceFor({ status, errorCode }: APIError, said: string, model: string): string {
  if (status === 401) return 'Check anthropic-api-key, or the credentials of the chosen provider.'
  if (status === 402 || /credit balance/i.test(said)) return 'Add credit to the account that the key belongs to.'
  if (errorCode?.endsWith('spend_limit_reached'))
    return "Raise the organisation's spend limit, or wait for it to reset."
  if (status === 403 || status === 404) return `Check that "${model}" is a model id that this account can use.`
  if (/retention/i.test(said)) return 'Set model to one without that requirement, such as claude-sonnet-5-6.'
  if (status === undefined || status === 429 || status >= 500) return 'The next run will try again.'
  return ''
}
