import { z } from 'zod'
import { groupBy } from '../../core/collections.js'
import type { Repo } from '../../core/repo.js'
import { digest } from '../../core/text/text.js'
import { Attempts } from '../../record/attempts.js'
import type { RunOptions } from '../../record/run-options.js'
import { noAttempts, storedState } from '../../record/state.js'

/** A stored format: later versions must go on reading what this one writes. It holds hashes and counts only. */
export const stateSchema = storedState({
  /** The repos that the last run did not reach. */
  waiting: z.array(z.string()),
  /** For each repo that made no progress, the causes that a person has been told of. */
  stuck: z.record(z.string(), z.array(z.string())).optional(),
})

type State = z.infer<typeof stateSchema>

export function emptyState(): State {
  return { ...noAttempts(), waiting: [] }
}

/** What one run leaves for the next. */
export class Memory {
  readonly attempts: Attempts

  constructor(
    private readonly state: State,
    options: RunOptions,
  ) {
    this.attempts = new Attempts(state, options)
  }

  /** The repos that have waited come first, and the rest keep their order. */
  inTurn<T extends { repo: Repo }>(items: T[]): T[] {
    const { waiting } = this.state
    const place = ({ repo }: T): number => waiting.indexOf(idOf(repo)) + 1 || waiting.length + 1
    return items.toSorted((a, b) => place(a) - place(b))
  }

  /** Returns those that were not met last time. A repo that this run did not try keeps what it had. */
  noteObstacles<T extends { target: string; cause: string }>(tried: Repo[], obstacles: T[]): T[] {
    const before = this.state.stuck ?? {}
    const stuck = { ...before }
    for (const repo of tried) delete stuck[idOf(repo)]
    for (const [id, met] of groupBy(obstacles, ({ target }) => idOf(target))) stuck[id] = met.map(({ cause }) => cause)
    this.state.stuck = Object.keys(stuck).length > 0 ? stuck : undefined
    return obstacles.filter(({ target, cause }) => !before[idOf(target)]?.includes(cause))
  }

  noteWaiting(repos: Repo[]): void {
    this.state.waiting = repos.map((repo) => idOf(repo))
  }
}

/** Names work in the record of attempts. `fingerprint` stands for its words, or for the code that it was sought in. */
export function workName(repo: Repo, key: string, fingerprint: string): string {
  return `${idOf(repo, key)}-${fingerprint}`
}

function idOf(repo: Repo, key = ''): string {
  return digest(repo.toLowerCase(), key)
}
