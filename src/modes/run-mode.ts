import { z } from 'zod'
import { oneOf } from '../action/fields.js'
import { InputError, parseInputs, rawInputs } from '../action/inputs.js'
import { modelAccess } from '../action/model-access.js'
import { buildInputs, modelInputs, runInputs } from '../action/shared-inputs.js'
import { failure } from '../core/errors.js'
import type { RunReport } from '../core/run-report.js'
import { blocks } from '../core/text/markdown.js'
import { createContext, type Surroundings } from './context.js'
import { MODES } from './index.js'
import type { Context } from './mode.js'
import { type Permissions, withAllPermissions } from './permissions.js'

/** Parses the inputs and runs the mode that they name. Whatever goes wrong becomes a report. Bad inputs give no context. */
export async function runMode(
  surroundings: Surroundings,
): Promise<{ report: RunReport; context: Context | undefined }> {
  const { runner, secrets } = surroundings
  const raw = rawInputs(runner.env)
  const modeName = oneOf(Object.keys(MODES))
  const mode = MODES[modeName.safeParse(raw.mode).data ?? '']

  let context: Context | undefined
  let permissions: Permissions = {}
  let isGate = false
  let report: RunReport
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
    context = createContext(inputs, surroundings)
    // With no such mode, parsing has thrown.
    const chosen = mode as NonNullable<typeof mode>
    permissions = chosen.permissions(inputs.own)
    isGate = chosen.isGate?.(inputs.own) ?? false
    report = await chosen.run(inputs.own, context)
  } catch (error) {
    const errors = error instanceof InputError ? error.failures : [failure(raw.mode ?? 'run', error)]
    const stopped = context?.signal.aborted
    const summary = `## feedback-action ${stopped ? 'was stopped' : 'could not run'}`
    report = {
      status: stopped && !isGate ? 'partial' : 'failed',
      code: 'ERROR',
      result: mode?.emptyResult ?? {},
      errors,
      summary,
    }
  }
  if (context) report.errors = withAllPermissions(report.errors, permissions, context.dryRun)
  report.summary = blocks([report.summary, ...(context?.pipeline.commandsToPaste() ?? [])])
  return { report, context }
}
