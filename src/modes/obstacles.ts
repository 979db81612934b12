import { z } from 'zod'
import { isHalted, meaningOf, type Outcome } from '../change/outcome.js'
import { causeOf, plainReason } from '../change/outcome-summary.js'
import type { Failure } from '../core/errors.js'
import { digest } from '../core/text/text.js'

// A run that nobody watches sets `notify` when something new holds it up, and not again while that lasts.

/** What held up work on a target, which is a repo or a source. */
export interface Obstacle extends Failure {
  /** One word, such as `budget` or `base-red`. Unlike the message, it is the same in every run. */
  cause: string
}

/** A stored format: for the hash of each target that is held up, the causes that a person has been told of. */
export const stuckSchema = z.record(z.string(), z.array(z.string())).optional()

/** The problems among a repo's outcomes, even if other work there succeeded. Cancelling a job is not a problem. */
export function obstaclesAmong(repo: string, outcomes: Outcome[]): Obstacle[] {
  return outcomes
    .filter(isHalted)
    .filter((halt) => meaningOf(halt).is === 'problem')
    .map((halt) => ({ target: repo, message: plainReason(halt), cause: causeOf(halt) }))
    .filter(({ cause }) => cause !== 'cancelled')
}

/** Saves this run's obstacles, and returns the new ones. A target that was not `tried` keeps its saved causes. */
export function noteObstacles(
  state: { stuck?: z.infer<typeof stuckSchema> },
  tried: string[],
  obstacles: Obstacle[],
): Obstacle[] {
  const before = state.stuck ?? {}
  const stuck = { ...before }
  for (const target of tried) delete stuck[idOf(target)]
  for (const [id, met] of Map.groupBy(obstacles, ({ target }) => idOf(target))) {
    stuck[id] = [...new Set(met.map(({ cause }) => cause))]
  }
  state.stuck = Object.keys(stuck).length > 0 ? stuck : undefined
  return obstacles.filter(({ target, cause }) => !before[idOf(target)]?.includes(cause))
}

/** It is stored, so it must not change. */
function idOf(target: string): string {
  return digest(target.toLowerCase(), '')
}
