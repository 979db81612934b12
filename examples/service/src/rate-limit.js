const WINDOW_MS = 60_000

/** Returns a function that counts a caller's request and gives the seconds it must wait, or 0. */
export function createRateLimit(requestsPerMinute) {
  const counts = new Map()
  let windowEnd = 0

  return (caller) => {
    const now = Date.now()
    if (now >= windowEnd) {
      counts.clear()
      windowEnd = now + WINDOW_MS
    }
    counts.set(caller, (counts.get(caller) ?? 0) + 1)
    return counts.get(caller) > requestsPerMinute ? Math.ceil((windowEnd - now) / 1000) : 0
  }
}
