import { mkdtemp, realpath } from 'node:fs/promises'
import { join } from 'node:path'
import { setFlagsFromString } from 'node:v8'
import { z } from 'zod'
import { oneOf } from './action/fields.js'
import { InputError, parseInputs, rawInputs } from './action/inputs.js'
import { collectSecrets, createLog } from './action/log.js'
import { modelAccess } from './action/model-access.js'
import { writeOutputs, writeSummary } from './action/outputs.js'
import { readRunner } from './action/runner.js'
import { buildInputs, modelInputs, runInputs } from './action/shared-inputs.js'
import { failure } from './core/errors.js'
import type { Report } from './core/report.js'
import { createContext } from './modes/context.js'
import { MODES } from './modes/index.js'
import type { Context } from './modes/mode.js'
import { type Permissions, withAllPermissions } from './modes/permissions.js'
import { removeFolder } from './workspace/checkouts.js'

// Pages and prompts are dropped almost at once, yet V8 answers the churn by growing its young heap by over 100 MB.
setFlagsFromString('--semi-space-growth-factor=1')

const runner = readRunner()
const secrets = collectSecrets(runner.env)
const log = createLog(secrets)
// The cache library records paths by their real names, so a symlink here would make it restore somewhere else.
const scratch = await realpath(await mkdtemp(join(runner.temp, 'feedback-action-work-')))
const outputFolder = await mkdtemp(join(runner.temp, 'feedback-action-'))
const raw = rawInputs(runner.env)
const modeName = oneOf(Object.keys(MODES))
const mode = MODES[modeName.safeParse(raw.mode).data ?? '']

let context: Context | undefined
let permissions: Permissions = {}
let report: Report
try {
  const groups = {
    mode: z.object({ mode: modeName }),
    run: runInputs,
    model: modelInputs,
    access: modelAccess(runner.env, mode?.needsModel(raw) ?? false),
    build: buildInputs,
    own: mode?.inputs(runner) ?? z.unknown(),
  }
  const inputs = parseInputs(raw, groups, secrets)
  context = createContext(inputs, { runner, log, secrets, scratch, outputFolder })
  // With no such mode, parsing has thrown.
  const chosen = mode as NonNullable<typeof mode>
  permissions = chosen.permissions(inputs.own)
  report = await chosen.run(inputs.own, context)
} catch (error) {
  const errors = error instanceof InputError ? error.failures : [failure(raw.mode ?? 'run', error)]
  const stopped = context?.signal.aborted
  const summary = `## feedback-action ${stopped ? 'was stopped' : 'could not run'}`
  report = { status: stopped ? 'partial' : 'failed', code: 'ERROR', result: mode?.emptyResult ?? {}, errors, summary }
}
if (context) report.errors = withAllPermissions(report.errors, permissions, context.dryRun)

const saved = !context || context.dryRun || (await context.state.save())
const footnotes = [
  context?.model.budget.describe(),
  context?.dryRun && 'Dry run: nothing was written and no state was saved',
  !saved &&
    'State was not saved, as the cache is unavailable or read-only for this event. The next run may repeat model calls, but no write',
].filter((note) => typeof note === 'string')
const ending = { report, costUsd: context?.model.budget.spentUsd ?? 0, footnotes, folder: outputFolder }
await writeOutputs(ending, secrets, log)
await writeSummary(ending, secrets)

const level = report.status === 'failed' ? 'error' : 'warning'
for (const { target, message } of report.errors) log.annotate({ level, title: target, message })
log.info(`Status: ${report.status} (${report.code})`)
await removeFolder(scratch, runner.env).catch(() => {})
// A request that was given up on must not keep the step alive.
process.stdout.write('', () => process.exit(report.status === 'failed' ? 1 : 0))
