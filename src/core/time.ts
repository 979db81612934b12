import { setTimeout } from 'node:timers/promises'

export const MINUTE_MS = 60_000
export const DAY_MS = 86_400_000

/** Waits, or throws the signal's reason as soon as the run stops. */
export async function pause(ms: number, signal: AbortSignal): Promise<void> {
  await setTimeout(ms, undefined, { signal }).catch(() => signal.throwIfAborted())
}

/** `YYYY-MM-DD` in UTC. */
export function isoDate(time: number): string {
  return new Date(time).toISOString().slice(0, 10)
}

/** `0.4 s`, `12 s` or `3 min 5 s`. */
export function duration(ms: number): string {
  if (ms < 9950) return `${(ms / 1000).toFixed(1)} s`
  const seconds = Math.round(ms / 1000)
  return seconds < 60 ? `${seconds} s` : `${Math.floor(seconds / 60)} min ${seconds % 60} s`
}
