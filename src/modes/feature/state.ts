import { z } from 'zod'
import type { Repo } from '../../core/repo.js'
import { digest } from '../../core/text/text.js'
import { Attempts } from '../../record/attempts.js'
import type { RunOptions } from '../../record/run-options.js'
import { noAttempts, storedState } from '../../record/state.js'
import { noteObstacles, type Obstacle, stuckSchema } from '../obstacles.js'

/** A stored format: later versions must go on reading what this one writes. It holds hashes and counts only. */
export const stateSchema = storedState({
  /** The repos that the last run did not reach. */
  waiting: z.array(z.string()),
  stuck: stuckSchema,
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

  /** Returns the new ones. */
  noteObstacles(tried: Repo[], obstacles: Obstacle[]): Obstacle[] {
    return noteObstacles(this.state, tried, obstacles)
  }

  noteWaiting(repos: Repo[]): void {
    this.state.waiting = repos.map((repo) => idOf(repo))
  }
}

/** Names work in the record of attempts. A new `fingerprint` gives a new name, and so fresh attempts. */
export function workName(repo: Repo, key: string, fingerprint: string): string {
  return `${idOf(repo, key)}-${fingerprint}`
}

function idOf(repo: Repo, key = ''): string {
  return digest(repo.toLowerCase(), key)
}
