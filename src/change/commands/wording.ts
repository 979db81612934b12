import type { Repo } from '../../core/repo.js'
import * as md from '../../core/text/markdown.js'
import { explainFailedSetup } from '../../proof/setup/causes.js'
import type { FailedSetup } from '../../proof/setup/set-up.js'
import { seemsToHaveTests } from '../../proof/toolchains/detect.js'
import type { GivenCommands } from '../../proof/toolchains/project.js'
import type { Workbench } from '../../proof/workbench.js'
import type { Halted } from '../outcome.js'
import { halt } from '../outcome.js'
import type { WorkedOut } from './trial.js'
import type { Prepared } from './workbenches.js'

export function haltOnSetup(failed: FailedSetup, prepared: Prepared): Halted {
  return halt('blocked', explainFailedSetup(failed) + searched(prepared), { output: failed.failedSetup.output })
}

/** A repo that has tests is never built as if it had none, unless the user says so. */
export function haltIfNoCommand(
  { plan }: Workbench,
  prepared: Prepared,
  { checkCommand }: GivenCommands,
): Halted | undefined {
  const { commands, project } = plan
  if (checkCommand || commands.tests.length > 0 || !seemsToHaveTests(project)) return undefined
  return halt(
    'blocked',
    `This repo has tests, but no command that runs them was detected.${searched(prepared)} Set check-command, or set it to none to build untested drafts.`,
  )
}

export function searched({ whyNone }: Prepared): string {
  return whyNone === undefined ? '' : ` The model found no commands that work. ${whyNone}`.trimEnd()
}

/** For the summary: the model's commands as inputs for the workflow, less those that the user has set. */
export function inputsToPaste(repo: Repo, { setup, check, report }: WorkedOut, given: GivenCommands): string {
  const inputs = {
    'setup-command': !given.setupCommand && setup,
    'check-command': !given.checkCommand && check,
    'test-report': given.testReports.length === 0 && report,
  }
  // A block needs no quoting, whatever the command holds.
  const lines = Object.entries(inputs).flatMap(([name, value]) =>
    value ? [`${name}: |`, value.replace(/^/gm, '  ')] : [],
  )
  return md.blocks([
    `### Commands for ${md.text(repo)}`,
    'The model worked these out, and code tried them. Paste them under `with:`, and they need never be worked out again.',
    md.codeBlock(lines.join('\n'), 'yaml'),
  ])
}
