import { join } from 'node:path'
import type { z } from 'zod'
import { startClock } from '../action/clock.js'
import { requestIdToken } from '../action/network.js'
import type { Runner } from '../action/runner.js'
import type { buildInputs, modelInputs, runInputs } from '../action/shared-inputs.js'
import { StateStore } from '../action/state.js'
import { Model } from '../agent/model.js'
import { Transcript } from '../agent/transcript.js'
import { Pipeline } from '../change/pipeline.js'
import type { BuildSettings } from '../change/request.js'
import type { Log } from '../core/log.js'
import type { ModelAccess } from '../core/model-access.js'
import type { Secrets } from '../core/secrets/secrets.js'
import { GitHub } from '../github/client/client.js'
import { Checkouts } from '../workspace/checkouts.js'
import { Sandbox } from '../workspace/sandbox/sandbox.js'
import type { Context } from './mode.js'

interface SharedInputs {
  run: z.infer<typeof runInputs>
  model: z.infer<typeof modelInputs>
  access: ModelAccess | undefined
  build: z.infer<typeof buildInputs>
}

export interface Surroundings {
  runner: Runner
  log: Log
  secrets: Secrets
  /** Deleted when the run ends. */
  scratch: string
  /** Kept for later steps. */
  outputFolder: string
}

export function createContext(
  inputs: SharedInputs,
  { runner, log, secrets, scratch, outputFolder }: Surroundings,
): Context {
  const { 'github-token': token, 'dry-run': dryRun, 'allowed-bots': allowedBots } = inputs.run
  const { model: id, effort, 'max-cost-usd': maxCostUsd, instructions } = inputs.model
  const { apiUrl, serverUrl } = runner
  const { signal, deadline } = startClock(inputs.run['max-minutes'])
  const host = { env: runner.env, scratch, privateFolders: [runner.temp, runner.workspace], signal, log }
  const settings = buildSettings(inputs)

  const github = new GitHub({ token, apiUrl, serverUrl, fetch, signal, deadline, log, readOnly: dryRun })
  const model = new Model(
    { access: inputs.access, id, effort, maxCostUsd, deadline },
    { fetch, requestIdToken, log },
    secrets,
    new Transcript(join(outputFolder, 'transcript.jsonl'), secrets),
    signal,
  )
  const checkouts = new Checkouts(host, { serverUrl, token })
  const sandbox = new Sandbox(settings.sandbox, host, secrets)
  const state = new StateStore(join(scratch, 'state'), runner, log, signal)
  const pipeline = new Pipeline({ github, model, checkouts, sandbox, state, log, outputFolder, deadline }, settings)
  return {
    runner,
    log,
    secrets,
    signal,
    fetch,
    github,
    state,
    model,
    checkouts,
    pipeline,
    options: { ...settings, model: id, effort, maxCostUsd, maxMinutes: inputs.run['max-minutes'] },
    dryRun,
    allowedBots,
    instructions,
  }
}

function buildSettings({ build, run, model }: SharedInputs): BuildSettings {
  return {
    setupCommand: build['setup-command'],
    checkCommand: build['check-command'],
    testReports: build['test-report'],
    allowedPaths: build['allowed-paths'],
    protectedPaths: build['protected-paths'],
    sandbox: { mode: build.sandbox, variables: build['sandbox-env'], paths: build['sandbox-paths'] },
    baseBranch: build['base-branch'],
    draft: build.draft,
    labels: build.labels,
    reviewers: build.reviewers,
    signoff: build.signoff,
    correlationId: build['correlation-id'],
    instructions: model.instructions,
    dryRun: run['dry-run'],
  }
}
