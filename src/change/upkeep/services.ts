import type { Log } from '../../core/log.js'
import type { Secrets } from '../../core/secrets/secrets.js'
import type { GitHub } from '../../github/client/client.js'
import type { Checkouts } from '../../workspace/checkouts.js'
import type { Pipeline } from '../pipeline.js'

/** The part of a mode's context that upkeep uses. */
export interface UpkeepServices {
  github: GitHub
  checkouts: Checkouts
  pipeline: Pipeline
  secrets: Secrets
  log: Log
  dryRun: boolean
  runner: { env: Readonly<Record<string, string | undefined>> }
}
