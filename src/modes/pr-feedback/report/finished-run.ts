import type { Failure } from '../../../core/errors.js'
import type { Settings } from '../inputs.js'
import type { Code } from '../rank/readiness.js'
import type { Ranking } from '../rank/rows.js'
import type { Facts } from '../read/gather.js'
import type { People } from '../read/people.js'
import type { Responder } from '../respond/respond.js'

/** All that the run did, from which its report is worded. */
export interface FinishedRun {
  facts: Facts
  people: People
  settings: Settings
  ranking: Ranking
  code: Code
  responder: Responder | undefined
  failures: Failure[]
  /** Whether any item has a judgement. */
  judged: boolean
  dryRun: boolean
}
