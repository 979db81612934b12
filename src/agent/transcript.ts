import { appendFileSync } from 'node:fs'
import { remember } from '../core/collections.js'
import type { Secrets } from '../core/secrets/secrets.js'

/** One conversation's part of the transcript. */
export interface ConversationRecord {
  /** Such as `build 3`. Conversations run side by side, so their lines are mixed. */
  name: string
  add(type: 'start' | 'user' | 'assistant' | 'error', fields: object): void
}

/** Every conversation of the run as JSON Lines. Each line is written at once, so a killed run loses none. */
export class Transcript {
  private conversations = 0
  /** Each text is redacted only once, as parallel conversations open with the same long texts. */
  private readonly redacted = new Map<string, string>()

  constructor(
    private readonly path: string,
    private readonly secrets: Secrets,
  ) {}

  /** Undefined while the model has not been asked. */
  get file(): string | undefined {
    return this.conversations > 0 ? this.path : undefined
  }

  begin(purpose: string): ConversationRecord {
    const name = `${purpose} ${++this.conversations}`
    return {
      name,
      add: (type, fields) => this.write({ conversation: name, time: new Date().toISOString(), type, ...fields }),
    }
  }

  private write(entry: object): void {
    const redact = (text: string): string => remember(this.redacted, text, () => this.secrets.redact(text))
    // Keys are redacted too, as the model writes those of a tool's input.
    const line = JSON.stringify(entry, (_, value: unknown) => {
      if (typeof value === 'string') return redact(value)
      if (typeof value !== 'object' || value === null || Array.isArray(value)) return value
      return Object.fromEntries(Object.entries(value).map(([key, item]) => [redact(key), item]))
    })
    try {
      appendFileSync(this.path, `${line}\n`, { mode: 0o600 })
    } catch {
      // A full disk must not cost the work that is being recorded.
    }
  }
}
