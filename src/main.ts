import { mkdtemp, realpath } from 'node:fs/promises'
import { join } from 'node:path'
import { setFlagsFromString } from 'node:v8'
import { createLog } from './action/log.js'
import { useRunnersProxy } from './action/network.js'
import { writeOutputs } from './action/outputs.js'
import { readRunner } from './action/runner.js'
import { collectSecrets } from './action/secrets.js'
import { writeSummary } from './action/summary.js'
import { whereTimeWent } from './core/stopwatch.js'
import { runMode } from './modes/run-mode.js'
import { removeFolder } from './workspace/checkouts.js'

// Pages and prompts are dropped almost at once, yet V8 answers the churn by growing its young heap by over 100 MB.
setFlagsFromString('--semi-space-growth-factor=1')
// It also lets garbage pile up to several times the live data, which for a large source is hundreds of MB.
setFlagsFromString('--heap-growing-percent=30')

const runner = readRunner()
const secrets = collectSecrets(runner.env)
const log = createLog(secrets)
await useRunnersProxy()
// The cache library records paths by their real names, so a symlink here would make it restore somewhere else.
const scratch = await realpath(await mkdtemp(join(runner.temp, 'feedback-action-work-')))
const outputFolder = await mkdtemp(join(runner.temp, 'feedback-action-'))

const { report, context } = await runMode({ runner, log, secrets, scratch, outputFolder })

const saved = !context || context.dryRun || (await context.state.save())
const footnotes = [
  context?.model.budget.describe(),
  whereTimeWent(),
  context?.dryRun && 'Dry run: nothing was written and no state was saved',
  !saved &&
    'State was not saved, as the cache is unavailable or read-only for this event. The next run may repeat model calls, but no write',
].filter((note) => typeof note === 'string')
const modelUse = { costUsd: context?.model.budget.spentUsd ?? 0, transcriptFile: context?.model.transcript.file }
await writeOutputs(report, modelUse, outputFolder, secrets, log)
await writeSummary(report, footnotes, secrets)

const level = report.status === 'failed' ? 'error' : 'warning'
for (const { target, message } of report.errors) log.annotate({ level, title: target, message })
log.info(`Status: ${report.status} (${report.code})`)
await context?.checkouts.release().catch(() => {})
await removeFolder(scratch, runner.env).catch(() => {})
// A request that was given up on must not keep the step alive.
process.stdout.write('', () => process.exit(report.status === 'failed' ? 1 : 0))
