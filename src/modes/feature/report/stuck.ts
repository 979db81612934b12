import { isHalted, meaningOf } from '../../../change/outcome.js'
import { causeOf, plainReason } from '../../../change/outcome-summary.js'
import type { Failure } from '../../../core/errors.js'
import type { RepoRun } from '../work.js'

/** Why a repo got no further. `cause` is the same each time that it happens, whatever the message says. */
export interface Obstacle extends Failure {
  cause: string
}

/** The problems of the repos for which the run made no change. A cancelled job is none: someone meant it. */
export function obstaclesIn(runs: RepoRun[], errors: Failure[] = []): Obstacle[] {
  const inRepos = runs.flatMap(({ repo, handled }) => {
    const halts = handled.map(({ outcome }) => outcome).filter(isHalted)
    if (halts.length < handled.length) return []
    return halts
      .filter((halt) => meaningOf(halt).is === 'problem' && causeOf(halt) !== 'cancelled')
      .map((halt) => ({ target: repo, message: plainReason(halt), cause: causeOf(halt) }))
  })
  return [...inRepos, ...errors.map((error) => ({ ...error, cause: 'unlisted' }))]
}
