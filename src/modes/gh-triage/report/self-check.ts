import { z } from 'zod'
import { Problem } from '../../../core/errors.js'
import type { Digest, RepoItems } from './digest.js'

const entry = z.strictObject({
  repo: z.string().regex(/^[^/]+\/[^/]+$/),
  number: z.int().positive(),
  title: z.string(),
  kind: z.enum(['issue', 'pr']),
  days_since_update: z.number(),
  html_url: z.string().regex(/^https?:\/\//),
  labels: z.array(z.string()),
})
const shape = z.strictObject({ total_open: z.int(), by_label: z.object(), stale: z.array(z.unknown()) })

/** Counts the items again in another way, and throws if the digest disagrees. */
export function requireSoundDigest(digest: Digest, repoItems: RepoItems[], staleDays: number): void {
  const mismatch = mismatchIn(digest, repoItems, staleDays)
  if (mismatch) throw new Problem(`The result failed its own check (${mismatch}) and was withheld. Please report this.`)
}

function mismatchIn(digest: Digest, repoItems: RepoItems[], staleDays: number): string | undefined {
  // One entry at a time, as parsing makes a copy.
  const fits = shape.safeParse(digest).success && digest.stale.every((stale) => entry.safeParse(stale).success)
  if (!fits) return 'shape-mismatch'
  const distinct = new Set(repoItems.flatMap(({ repo, items }) => items.map(({ number }) => `${repo}#${number}`)))
  if (distinct.size !== digest.total_open) return 'total-mismatch'

  const labels = repoItems.flatMap(({ items }) => items.flatMap((item) => item.labels))
  const recount = Map.groupBy(labels, (label) => label)
  const counts = Object.entries(digest.by_label)
  if (counts.length !== recount.size || counts.some(([label, count]) => recount.get(label)?.length !== count)) {
    return 'cluster-missing'
  }

  const days = digest.stale.map((stale) => stale.days_since_update)
  if (days.some((age) => age <= staleDays)) return 'not-stale'
  return days.some((age, index) => age > (days[index - 1] ?? Infinity)) ? 'stale-unsorted' : undefined
}
