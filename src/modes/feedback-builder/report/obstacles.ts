import { haltOnError, isHalted, meaningOf } from '../../../change/outcome.js'
import { causeOf } from '../../../change/outcome-summary.js'
import { uniqueBy } from '../../../core/collections.js'
import { digest } from '../../../core/text/text.js'
import type { Build } from '../build/queue.js'
import type { Feed } from '../sources/feed.js'
import type { State } from '../state.js'
import type { Obstacle, TriagedRepo } from './finished-run.js'

/** A cancelled job is no obstacle: someone meant it. */
export function obstaclesIn(repos: TriagedRepo[], builds: Build[]): Obstacle[] {
  const all = repos.flatMap(({ repo, backlog, errors }) => {
    const halts = builds.flatMap((build) => (build.backlog === backlog && isHalted(build.outcome) ? build.outcome : []))
    const problems = halts.filter((halt) => meaningOf(halt).is === 'problem')
    return [...errors.map(haltOnError), ...problems].map((halt) => ({ repo, cause: causeOf(halt) }))
  })
  return uniqueBy(all, ({ repo, cause }) => `${repo} ${cause}`).filter(({ cause }) => cause !== 'cancelled')
}

/** Saves this run's failing sources and obstacles. True if the last run did not have them all. */
export function noteTrouble(feeds: Feed[], obstacles: Obstacle[], state: State): boolean {
  const before = state.failing
  state.failing = [
    ...feeds.filter(({ error }) => error).map(({ source }) => digest(source.name)),
    ...obstacles.map(({ repo, cause }) => digest(repo, cause)),
  ]
  return state.failing.some((trouble) => !before.includes(trouble))
}
