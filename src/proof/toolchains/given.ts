import type { Commands, GivenCommands } from './project.js'
import { VENV_PYTHON } from './python.js'

/** Puts given commands in the place of those that were found. */
export function withGiven(found: Commands, { setupCommand, checkCommand, testReports }: GivenCommands): Commands {
  const commands = { ...found, reports: testReports.length > 0 ? testReports : found.reports }
  if (setupCommand) {
    const [setup] = script(setupCommand)
    // Another setup need not make a `.venv`. If it does, that leads PATH.
    const anyPython = (command: string): string => command.replace(VENV_PYTHON, 'python3')
    const scopes = Object.entries(found.scopes).map(([command, folders]) => [anyPython(command), folders])
    const reinstall = setup && found.reinstall
    Object.assign(commands, { setup, reinstall, tests: found.tests.map(anyPython), scopes: Object.fromEntries(scopes) })
  }
  return checkCommand ? { ...commands, builds: [], tests: script(checkCommand), linters: [], scopes: {} } : commands
}

/** Like a workflow's `run:`, a script of several lines stops at the first that fails. */
function script(given: string): string[] {
  return given.toLowerCase() === 'none' ? [] : [given.replace(/\r/g, '').replace(/^(?=.*\n)/, 'set -eo pipefail\n')]
}
