import { haltOnError } from '../../../change/outcome.js'
import { uniqueBy } from '../../../core/collections.js'
import { digest } from '../../../core/text/text.js'
import { noteObstacles, type Obstacle, obstaclesAmong } from '../../obstacles.js'
import type { Build } from '../build/queue.js'
import type { Feed } from '../sources/feed.js'
import type { State } from '../state.js'
import type { TriagedRepo } from './finished-run.js'

/** The one cause of every failing source, so that a source which fails in a new way each night notifies only once. */
const UNREAD = 'unread'

/** What held up triage or a build, once for each repo and cause. */
export function obstaclesIn(repos: TriagedRepo[], builds: Build[]): Obstacle[] {
  return repos.flatMap(({ repo, backlog, errors }) => {
    const outcomes = builds.filter((build) => build.backlog === backlog).map(({ outcome }) => outcome)
    return uniqueBy(obstaclesAmong(repo, [...errors.map(haltOnError), ...outcomes]), ({ cause }) => cause)
  })
}

/** Saves the failing sources and the repos' obstacles. True if any of them is new. */
export function noteTrouble(feeds: Feed[], inRepos: Obstacle[], state: State): boolean {
  const tried = feeds.flatMap(({ source }) => [source.name, source.repo])
  const inSources = feeds.flatMap(({ source, error }) =>
    error ? [{ target: source.name, message: error, cause: UNREAD }] : [],
  )
  const fresh = noteObstacles(state, tried, [...inSources, ...inRepos])
  const { failing = [] } = state
  state.failing = undefined
  return fresh.some(({ target, cause }) => !failing.includes(cause === UNREAD ? digest(target) : digest(target, cause)))
}
