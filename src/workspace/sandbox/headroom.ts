import { readFileSync, statfsSync } from 'node:fs'
import { freemem, totalmem } from 'node:os'
import { figure } from '../../core/text/text.js'

// Any fixed limit on memory or disk would be too low for some real test suite. So a command may use all that the runner
// can spare, and is stopped just before it would crash the runner and lose the run's work.

const POLL_MS = 200
const MB = 1024 * 1024
const SPARE_MEMORY_SHARE = 0.04
const SPARE_DISK_BYTES = 300 * MB
const MAX_NEW_THREADS = 8000

export interface Headroom {
  freeMemory: number
  freeDisk: number
  threads: number
}

/** Calls `stop` with the reason once a limit is met. Returns a function that ends the watch. */
export function watchHeadroom(folder: string, stop: (reason: string) => void): () => void {
  const start = measure(folder)
  const timer = setInterval(() => {
    const reason = limitMet(start, measure(folder), totalmem())
    if (reason) stop(reason)
  }, POLL_MS)
  return () => clearInterval(timer)
}

/** Why a command must stop, if it must. On a runner that starts with little free, it may still use half of that. */
export function limitMet(start: Headroom, now: Headroom, totalMemory: number): string | undefined {
  if (now.freeMemory < Math.min(totalMemory * SPARE_MEMORY_SHARE, start.freeMemory / 2)) {
    return "stopped as the runner's memory was nearly used up (files in /tmp count too)"
  }
  if (now.freeDisk < Math.min(SPARE_DISK_BYTES, start.freeDisk / 2))
    return "stopped as the runner's disk was nearly full"
  if (now.threads - start.threads > MAX_NEW_THREADS) {
    return `stopped for starting more than ${figure(MAX_NEW_THREADS)} processes and threads`
  }
  return undefined
}

function measure(folder: string): Headroom {
  const { bavail, bsize } = statfsSync(folder)
  // The fourth field of /proc/loadavg is "running/total" threads, such as `2/431`.
  const threads = Number(/\/(\d+)/.exec(readFileSync('/proc/loadavg', 'utf8'))?.[1])
  return { freeMemory: freemem(), freeDisk: bavail * bsize, threads }
}
