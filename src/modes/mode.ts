import type { z } from 'zod'
import type { RawInputs } from '../action/inputs.js'
import type { Runner } from '../action/runner.js'
import type { StateStore } from '../action/state.js'
import type { Model } from '../agent/model.js'
import type { Pipeline } from '../change/pipeline.js'
import type { Log } from '../core/log.js'
import type { RunReport } from '../core/run-report.js'
import type { Secrets } from '../core/secrets/secrets.js'
import type { GitHub } from '../github/client/client.js'
import type { RunOptions } from '../record/run-options.js'
import type { Checkouts } from '../workspace/checkouts.js'
import type { Permissions } from './permissions.js'

/** What a mode works with. None of it makes a request, a clone or a process until it is used. */
export interface Context {
  runner: Runner
  log: Log
  secrets: Secrets
  /** Aborts when the job is cancelled or `max-minutes` is up. A mode then reports what it has. */
  signal: AbortSignal
  fetch: typeof fetch
  github: GitHub
  state: StateStore
  model: Model
  checkouts: Checkouts
  pipeline: Pipeline
  /** For the record of attempts. */
  options: RunOptions
  dryRun: boolean
  allowedBots: string[]
  instructions: string | undefined
}

export interface Mode<Settings = unknown> {
  /** The inputs that only this mode reads, keyed by their names in action.yml. */
  inputs(runner: Runner): z.ZodType<Settings>
  /** Whether having no way to reach the model is an input error. */
  needsModel(raw: RawInputs): boolean
  /** What the token needs. A dry run only reads the same things. */
  permissions(settings: Settings): Permissions
  /** The `result` of a run that failed before it had one. */
  emptyResult: unknown
  /** Whether the step's success vouches for something, so that it must fail if it is stopped early. */
  isGate?(settings: Settings): boolean
  run(settings: Settings, context: Context): Promise<RunReport>
}
