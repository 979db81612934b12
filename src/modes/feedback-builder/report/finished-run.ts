import type { Obstacle } from '../../obstacles.js'
import type { Commented } from '../answer/comments.js'
import type { Backlog } from '../backlog/backlog.js'
import type { Build, Queued } from '../build/queue.js'
import type { Feed } from '../sources/feed.js'

/** What became of one repo's reports. */
export interface TriagedRepo {
  repo: string
  /** Undefined when GitHub could not be read, so that nothing was done. */
  backlog: Backlog | undefined
  /** The keys of the reports that neither the cache nor GitHub knew. */
  fresh: Set<string>
  /** Whether any report got a verdict, or rose in count. */
  progressed: boolean
  newlyUnsafe: number
  errors: unknown[]
}

/** All that the run did, from which its report is worded. */
export interface FinishedRun {
  feeds: Feed[]
  repos: TriagedRepo[]
  builds: Build[]
  queue: Queued[]
  commented: Commented
  obstacles: Obstacle[]
  /** Whether a source or a repo has a problem that it did not have in the last run. */
  newTrouble: boolean
  dryRun: boolean
}
