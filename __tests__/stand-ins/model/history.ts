import type { Prompt } from './request.js'

/** Holds conversations to being append-only: a thinking block's signature is the hash of all that came before it. */
export function createHistory() {
  const answered = new Set<string>()
  const paused = new Set<string>()
  return {
    sign(prompt: Prompt, stopReason: string) {
      const { hash } = prompt[prompt.length - 1]
      answered.add(hash)
      if (stopReason === 'pause_turn') paused.add(hash)
      return hash
    },
    *problems(prompt: Prompt) {
      let signature = ''
      for (const [index, { block, role, message }] of prompt.entries()) {
        if (role !== 'assistant') continue
        const before = prompt[index - 1]
        if (block.type === 'thinking') {
          signature = block.signature
          if (signature !== before?.hash) yield `messages.${message}: thinking is bound to a different conversation`
        } else if (before?.message !== message && answered.has(before?.hash)) {
          yield `messages.${message}: a thinking block was removed`
        }
      }
      if (prompt.at(-1)?.role === 'assistant' && !paused.has(signature)) {
        yield 'This model does not support assistant message prefill'
      }
    },
  }
}
