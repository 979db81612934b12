import { outputBesideTests } from '../../proof/check-run.js'
import type { Plan } from '../../proof/plan.js'
import type { FailedSetup } from '../../proof/setup/set-up.js'
import { withGiven } from '../../proof/toolchains/given.js'
import type { GivenCommands } from '../../proof/toolchains/project.js'
import { checkLine } from '../../proof/toolchains/project.js'
import type { Workbench } from '../../proof/workbench.js'
import { openWorkbench } from '../../proof/workbench.js'

/** Commands that the model worked out, as the inputs that they stand for. */
export interface WorkedOut {
  setup: string
  check: string
  report?: string
}

/** What came of setting a clone up with some commands. */
export type Trial = Workbench | FailedSetup

/** Sets up a new clone with the model's commands. The user's own still win. */
export async function tryCommands(plan: Plan, found: WorkedOut, given: GivenCommands): Promise<Trial> {
  const commands = withGiven(plan.commands, {
    setupCommand: given.setupCommand ?? found.setup,
    checkCommand: given.checkCommand ?? found.check,
    testReports: given.testReports.length > 0 || !found.report ? given.testReports : [found.report],
  })
  const setupIsModels = commands.setup !== plan.commands.setup
  return openWorkbench({ ...(await plan.inNewClone()), commands, setupIsModels })
}

/** Whether tests ran. Checks that are still going after `waitMs` get the benefit of the doubt. */
export async function ranTests(trial: Trial, waitMs?: number): Promise<boolean> {
  return !('failedSetup' in trial) && (await trial.namesTests(waitMs)) !== false
}

/** How a trial came to run no test, for the model. */
export async function describeTrial(trial: Trial): Promise<{ what: string; output: string }> {
  if ('failedSetup' in trial) {
    const { command, ending, output } = trial.failedSetup
    return { what: `Setup (${command}) failed with ${ending}.`, output: [...trial.notes, output].join('\n') }
  }
  const { commands } = trial.plan
  const setup = commands.setup ? `Setup (${commands.setup}) passed. ` : ''
  if (commands.tests.length === 0) return { what: `${setup}No command for the tests was detected.`, output: '' }
  const base = await trial.base
  const failed = base.commands.find(({ passed }) => !passed)
  const output = outputBesideTests(base) || base.commands.map((command) => command.output).join('\n')
  return {
    what: `${setup}The check (${checkLine(commands)}) ended with ${failed?.ending ?? 'exit code 0'}, and named no test.`,
    output: [...trial.installed.notes, output].join('\n'),
  }
}
