/** US dollars per million tokens. */
interface Price {
  input: number
  output: number
  cacheRead: number
}

export const CACHE_WRITE_FACTOR = 1.25

const DEAREST: Price = { input: 10, output: 50, cacheRead: 1 }

/**
 * The first key that the model's id contains is used, so `claude-opus-5-6` must come before `claude-opus-5`. Fable and
 * Mythos 5 and 5.1 are not listed, as `DEAREST` is their price.
 */
const PRICES: Record<string, Price> = {
  'claude-fable-5-2': { input: 8, output: 40, cacheRead: 0.8 },
  'claude-opus-5-6': { input: 4, output: 20, cacheRead: 0.2 },
  'claude-opus-5-5': { input: 4, output: 20, cacheRead: 0.2 },
  'claude-opus-5': { input: 5, output: 25, cacheRead: 0.5 },
  ...Object.fromEntries([5, 6, 7, 8].map((n) => [`claude-opus-4-${n}`, { input: 5, output: 25, cacheRead: 0.5 }])),
  'claude-sonnet-5-6': { input: 2, output: 10, cacheRead: 0.1 },
  'claude-sonnet-5': { input: 2, output: 10, cacheRead: 0.2 },
  'claude-sonnet-4-6': { input: 3, output: 15, cacheRead: 0.3 },
  'claude-haiku-5-5': { input: 0.1, output: 0.5, cacheRead: 0.01 },
  'claude-haiku-4-5': { input: 1, output: 5, cacheRead: 0.1 },
}

const LONG_HAIKU: Price = { input: 0.5, output: 2.5, cacheRead: 0.05 }

/** Providers wrap the id, as in `us.anthropic.claude-sonnet-5-6`. An unknown model is priced as the dearest known. */
export function priceOf(model: string, inputTokens: number): Price {
  if (model.includes('claude-haiku-5-5') && inputTokens > 100_000) return LONG_HAIKU
  return Object.entries(PRICES).find(([id]) => model.includes(id))?.[1] ?? DEAREST
}

export function contextTokensOf(model: string): number {
  return /claude-\w+-4-5/.test(model) ? 200_000 : 1_000_000
}
