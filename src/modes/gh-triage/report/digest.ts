import type { Repo } from '../../../core/repo.js'

export interface Item {
  number: number
  title: string
  kind: 'issue' | 'pr'
  url: string
  labels: string[]
  exempt: boolean
  daysSinceUpdate: number
  /** The age that decides whether it is stale. It exceeds `daysSinceUpdate` where a bot's activity is ignored. */
  daysIdle: number
}

/** All that one repo has open. */
export interface RepoItems {
  repo: Repo
  url: string
  items: Item[]
}

export interface StaleEntry {
  repo: Repo
  number: number
  title: string
  kind: 'issue' | 'pr'
  days_since_update: number
  html_url: string
  labels: string[]
}

/** The `result` output. */
export interface Digest {
  total_open: number
  by_label: Record<string, number>
  stale: StaleEntry[]
}

export function digestOf(repoItems: RepoItems[], staleDays: number): Digest {
  const items = repoItems.flatMap((repo) => repo.items)
  const stale = repoItems.flatMap(({ repo, items }) =>
    items
      .filter(({ exempt, daysIdle }) => !exempt && daysIdle > staleDays)
      .sort((a, b) => a.number - b.number)
      .map(({ number, title, kind, daysIdle, url, labels }) => {
        return { repo, number, title, kind, days_since_update: daysIdle, html_url: url, labels }
      }),
  )
  return {
    total_open: items.length,
    // Unlike an assignment, fromEntries treats `__proto__` as any other key.
    by_label: Object.fromEntries(countLabels(items)),
    stale: stale.sort((a, b) => b.days_since_update - a.days_since_update),
  }
}

/** Most used first. */
export function countLabels(items: Item[]): [string, number][] {
  const counts = new Map<string, number>()
  for (const label of items.flatMap(({ labels }) => labels)) counts.set(label, (counts.get(label) ?? 0) + 1)
  return [...counts].sort(([aName, a], [bName, b]) => b - a || (aName < bName ? -1 : 1))
}
