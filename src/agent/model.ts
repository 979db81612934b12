import type { Message, MessageParam, OutputConfig, Tool } from '@anthropic-ai/sdk/resources/messages'
import type { ModelAccess } from '../core/model-access.js'
import { retry } from '../core/retry.js'
import type { Secrets } from '../core/secrets/secrets.js'
import { timed } from '../core/stopwatch.js'
import { digest } from '../core/text/text.js'
import { Budget } from './budget.js'
import { brokeMidStream, explainModelError, ModelError } from './errors.js'
import { Pace } from './pace.js'
import { contextTokensOf } from './prices.js'
import { bytesToCount, type PromptSize, withCacheMarks } from './prompt-cache.js'
import { connect, type Messages, providerModelId, type Wiring } from './providers.js'
import type { Transcript } from './transcript.js'

const BROKEN_STREAM_DELAYS_MS = [500, 2000, 8000]
/** The least `max_tokens` at the efforts `xhigh` and `max`, where thinking alone can use up a smaller allowance. */
const DEEP_EFFORT_TOKENS = 64_000
/** The share of the run's time in which a busy service is waited for. The rest is kept for the report. */
const SHARE_TO_WAIT = 0.9

interface ModelSettings {
  access: ModelAccess | undefined
  id: string
  effort: OutputConfig['effort']
  maxCostUsd: number
  /** When the run's time is up, in epoch milliseconds. */
  deadline: number
}

interface Prompt {
  system: string
  tools: Tool[]
  messages: MessageParam[]
  maxTokens: number
  /** The opening text that other prompts have too, and that is cached once for all of them. */
  shared: string
  size: PromptSize
  keepUsd?: number
}

/** The run's one way to the model: streamed, cached, and inside the cost and time caps. */
export class Model {
  readonly budget: Budget
  readonly deadline: number
  readonly contextTokens: number
  private readonly pace: Pace
  private client: Promise<Messages> | undefined
  private broken: ModelError | undefined
  private readonly warmed = new Map<string, Promise<void>>()

  constructor(
    private readonly settings: ModelSettings,
    readonly wiring: Wiring,
    readonly secrets: Secrets,
    readonly transcript: Transcript,
    private readonly signal: AbortSignal,
  ) {
    this.budget = new Budget(settings.maxCostUsd, settings.id)
    this.deadline = settings.deadline
    this.contextTokens = contextTokensOf(settings.id)
    this.pace = new Pace(Date.now() + SHARE_TO_WAIT * (settings.deadline - Date.now()), wiring.log)
  }

  /** False when the step was given no credentials. */
  get available(): boolean {
    return this.settings.access !== undefined
  }

  /** Prompts with the same opening wait until the reply to the first has begun, as only then is that opening cached. */
  async reply(prompt: Prompt, stop: AbortSignal): Promise<Message> {
    const prefix = digest(prompt.system, prompt.shared)
    let onStart = (): void => {}
    const warming = this.warmed.get(prefix)
    if (warming) await warming
    else
      this.warmed.set(
        prefix,
        new Promise((resolve) => {
          onStart = resolve
        }),
      )
    try {
      return await timed('the model', () =>
        this.replyWithRetries(prompt, AbortSignal.any([this.signal, stop]), onStart),
      )
    } finally {
      onStart()
    }
  }

  private async replyWithRetries(prompt: Prompt, signal: AbortSignal, onStart: () => void): Promise<Message> {
    const policy = { delaysMs: BROKEN_STREAM_DELAYS_MS, when: brokeMidStream, signal }
    try {
      return await retry(() => this.pace.send(() => this.stream(prompt, signal, onStart), signal), policy)
    } catch (error) {
      signal.throwIfAborted()
      throw error instanceof ModelError
        ? error
        : this.rememberIfFatal(explainModelError(error, this.settings, this.secrets.scrub))
    }
  }

  private async stream(prompt: Prompt, signal: AbortSignal, onStart: () => void): Promise<Message> {
    const { system, tools, messages, size, keepUsd } = prompt
    const { access, id, effort } = this.settings
    const maxTokens = Math.max(prompt.maxTokens, effort === 'xhigh' || effort === 'max' ? DEEP_EFFORT_TOKENS : 0)
    if (!access) throw new ModelError('The model is needed for this. Set anthropic-api-key.', 'service')
    this.client ??= connect(access, this.wiring, this.secrets)
    const client = await this.client
    const params = {
      model: providerModelId(access, id),
      ...(effort && { output_config: { effort } }),
      tools,
      system,
      messages,
    }
    const bytes = bytesToCount(params)
    const reservation = await this.budget.reserve(() => size.estimate(bytes), maxTokens, keepUsd)
    const sentAt = Date.now()
    let seen: Message | undefined
    try {
      signal.throwIfAborted()
      if (this.broken) throw this.broken
      const request = { ...params, max_tokens: reservation.maxTokens, messages: withCacheMarks(messages) }
      const stream = client.stream(request, { signal }).on('streamEvent', (_, snapshot) => {
        seen = snapshot
        onStart()
      })
      const message = await stream.finalMessage()
      size.note(bytes, sentAt, message.usage)
      if (message.stop_reason === 'max_tokens' && reservation.maxTokens < maxTokens) throw this.budget.exhausted()
      return message
    } finally {
      reservation.settle(seen?.usage)
    }
  }

  /** Remembers that the API will not serve us, so that other conversations fail at once and send no request. */
  private rememberIfFatal(error: ModelError): ModelError {
    if (error.kind === 'service') this.broken = error
    return error
  }
}
