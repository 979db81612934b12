import type { Repo } from '../stand-ins/github/state/repo.js'

export const DAY = 86_400_000
export const daysAgo = (days: number) => Date.now() - days * DAY

/** Repeatable numbers between 0 and 1. */
export function seeded(seed: number) {
  let state = 1 + ((seed * 7_654_321) % 2_147_483_646)
  return () => {
    state = (state * 48_271) % 2_147_483_647
    return state / 2_147_483_647
  }
}

/** Days since an update, log-normal: half within five months, one in twenty over five years, none over twelve. */
export function skewedAge(random: () => number): number {
  const normal = Math.sqrt(-2 * Math.log(random())) * Math.cos(2 * Math.PI * random())
  const days = Math.exp(5 + 1.5 * normal)
  return days > 12 * 365 ? skewedAge(random) : days
}

const LABELS = ['bug', 'enhancement', 'needs triage', 'documentation', 'help wanted', 'area: api', 'good first issue']
const VERBS = ['Retry', 'Validate', 'Document', 'Paginate', 'Cache', 'Stop logging']
const THINGS = ['failed webhooks', 'the export endpoint', 'expired sessions', 'large uploads', 'search results']
const BODY = 'Steps to reproduce, what was expected and what happened instead.\n'.repeat(20)

/** Fills a repo with open items, every fifth a pull request. Those of pull requests are updated more recently. */
export function addBacklog(repo: Repo, size: number, seed = 1) {
  const random = seeded(seed)
  const pick = (words: string[]) => words[Math.floor(random() ** 2 * words.length)]
  return Array.from({ length: size }, (_, index) => {
    const isPull = index % 5 === 4
    const age = skewedAge(random) / (isPull ? 4 : 1)
    const fields = {
      title: `${pick(VERBS)} ${pick(THINGS)} in region ${seed}-${index}`,
      body: BODY,
      labels: Array.from({ length: Math.floor(random() * 4) }, () => pick(LABELS)),
      createdAt: daysAgo(age + 30 * random()),
      updatedAt: daysAgo(age),
    }
    return isPull ? repo.addPull(fields) : repo.addIssue(fields)
  })
}
