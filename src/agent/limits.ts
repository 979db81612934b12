import { TimeUp } from '../core/errors.js'
import type { Model } from './model.js'
import type { PromptSize } from './prompt-cache.js'

const LOW_TURNS = 3
const LOW_SHARE = 0.15

/** What one conversation may use. */
export interface Limits {
  maxTurns: number
  /** For one reply, thinking included. */
  maxTokens: number
  /** When it must end, in epoch milliseconds. Past it `TimeUp` is thrown, although the run goes on. */
  stopBy?: () => number
  /** What it must leave unspent of `max-cost-usd`. */
  keepUsd?: number
}

/** Runs `work`, and throws `TimeUp` if it has not ended by `stopBy`. Its signal is then aborted. */
export async function runUntil<T>(stopBy: number | undefined, work: (signal: AbortSignal) => Promise<T>): Promise<T> {
  const controller = new AbortController()
  if (stopBy === undefined) return work(controller.signal)
  const timeUp = new TimeUp(
    'Stopped short of max-minutes, to leave time for the checks. Raise it to let a run do more.',
  )
  if (stopBy <= Date.now()) throw timeUp
  const { promise: stopped, reject } = Promise.withResolvers<never>()
  const timer = setTimeout(() => {
    reject(timeUp)
    controller.abort(timeUp)
  }, stopBy - Date.now())
  return Promise.race([stopped, work(controller.signal)]).finally(() => clearTimeout(timer))
}

/**
 * Returns a function to call on each turn. That gives a warning for each limit that has run low, and each only once.
 */
export function watchLimits(model: Model, limits: Limits, size: PromptSize): (turn: number) => string[] {
  const usdLeft = (): number => model.budget.leftUsd - (limits.keepUsd ?? 0)
  const msLeft = (): number => Math.min(limits.stopBy?.() ?? model.deadline, model.deadline) - Date.now()
  const atStart = { usd: usdLeft(), ms: msLeft() }
  const told = new Set<string>()
  return (turn) => {
    // Leaves enough to send the whole history uncached, as the prompt cache can expire during a long tool call.
    const lowUsd = LOW_SHARE * atStart.usd + model.budget.inputUsd({ cached: 0, fresh: size.tokens })
    const low = [
      usdLeft() < lowUsd && 'The money is nearly spent.',
      msLeft() < LOW_SHARE * atStart.ms && 'The time is nearly up.',
      limits.maxTurns - turn === LOW_TURNS && `${LOW_TURNS} turns are left.`,
      size.tokens + limits.maxTokens > (1 - LOW_SHARE) * model.contextTokens && 'Your context is nearly full.',
    ].filter((warning): warning is string => warning !== false && !told.has(warning))
    for (const warning of low) told.add(warning)
    return low
  }
}
