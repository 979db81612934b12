import { listOf, type Prompt, tokensIn } from './request.js'

const LOOK_BACK_BLOCKS = 20
const MIN_PREFIX_TOKENS = 512
const LIFETIME_MS = 300_000

/** Prompt caching. An entry lasts five minutes from its last use. */
export function createPromptCache() {
  const entries = new Map<string, number>()

  /** Looks the prompt up as the request arrives. `publish` makes its entries readable when the response starts. */
  return function consult(body, prompt: Prompt) {
    // Another model, effort or tool choice leaves the cached messages unusable.
    const keyOf = ({ hash, message }: Prompt[number]) =>
      JSON.stringify([body.model, hash, message >= 0 && [body.output_config?.effort, body.tool_choice, body.thinking]])
    const breakpoints = prompt.flatMap((part, index) => {
      const marked = [part.block, ...listOf(part.block.content)].some((block) => block.cache_control)
      return marked && tokensIn(part.bytes) >= MIN_PREFIX_TOKENS ? [{ ...part, index }] : []
    })
    const hits = breakpoints
      .flatMap(({ index }) => prompt.slice(Math.max(0, index + 1 - LOOK_BACK_BLOCKS), index + 1))
      .filter((part) => entries.get(keyOf(part)) > Date.now())
    const cachedBytes = Math.max(0, ...hits.map(({ bytes }) => bytes))
    const read = tokensIn(cachedBytes)
    const writtenUpTo = (part?: { bytes: number }) => Math.max(0, tokensIn(part?.bytes ?? 0) - read)
    const written = writtenUpTo(breakpoints.at(-1))
    return {
      cachedBytes,
      usage: {
        input_tokens: writtenUpTo(prompt.at(-1)) - written,
        cache_read_input_tokens: read,
        cache_creation_input_tokens: written,
        cache_creation: { ephemeral_5m_input_tokens: written, ephemeral_1h_input_tokens: 0 },
      },
      publish() {
        for (const part of [...hits, ...breakpoints]) entries.set(keyOf(part), Date.now() + LIFETIME_MS)
      },
    }
  }
}
