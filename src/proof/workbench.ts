import { type Halted, halt } from '../change/outcome.js'
import { type PathPolicy, pathPolicy, scriptsStartedBy, withLinkTargets } from '../change/policy/path-policy.js'
import type { BuildSettings } from '../change/request.js'
import { Problem } from '../core/errors.js'
import { MINUTE_MS } from '../core/time.js'
import type { Checkout } from '../workspace/checkout.js'
import { RestorePoint } from '../workspace/restore.js'
import { HOME, type Sandbox, type Shell } from '../workspace/sandbox/sandbox.js'
import type { ShellResult } from '../workspace/sandbox/shell.js'
import { type Commands, detectCommands, type Project, readMakefile, readPackageJson } from './toolchains/detect.js'

const COMMAND_TIMEOUT_MS = 20 * MINUTE_MS
const NETWORK_FAULT =
  /ENOTFOUND|EAI_AGAIN|ECONNREFUSED|ENETUNREACH|getaddrinfo|could not resolve|name resolution|network is unreachable|connection refused|dial tcp/i

/** A clone with its commands known and the sandbox proven. None of the repo's code has run yet. */
export interface Plan {
  checkout: Checkout
  baseSha: string
  shell: Shell
  commands: Commands
  policy: PathPolicy
}

/** A plan whose setup and first checks have run. It serves every build on that commit. */
export interface Workbench extends Plan {
  restorePoint: RestorePoint
  /** Undefined when the repo has no checks. */
  baseline: ShellResult | undefined
}

export async function plan(
  checkout: Checkout,
  baseSha: string,
  sandbox: Sandbox,
  settings: BuildSettings,
): Promise<Plan> {
  const project: Project = { files: await checkout.files(baseSha), read: (path) => checkout.show(baseSha, path) }
  const [shell, detected] = await Promise.all([sandbox.shellFor(checkout), detectCommands(project)])
  const commands = withOverrides(detected, settings)
  await requirePrograms(shell, commands.programs)
  const scripts = await checkScripts(project, commands.check ?? '')
  const policy = pathPolicy(settings.allowedPaths, settings.protectedPaths, scripts)
  return { checkout, baseSha, shell, commands, policy: withLinkTargets(policy, await checkout.symlinks()) }
}

export async function prepare(plan: Plan): Promise<Workbench | Halted> {
  const { checkout, shell, commands } = plan
  const { log } = checkout.host
  await RestorePoint.addScratchGit(checkout)
  if (commands.setup) {
    log.info(`Setup: ${commands.setup}`)
    const { passed, ending, output } = await shell.run(commands.setup, { timeoutMs: COMMAND_TIMEOUT_MS, network: true })
    const advice = 'Set setup-command, or let in what it needs with sandbox-env and sandbox-paths.'
    if (!passed) return halt('base-red', `Setup (\`${commands.setup}\`) failed with ${ending}. ${advice}`, { output })
  }
  const baseline = await runChecks(plan, 'the base')
  return { ...plan, baseline, restorePoint: await RestorePoint.save(checkout, HOME) }
}

export async function runChecks({ checkout, shell, commands }: Plan, on: string): Promise<ShellResult | undefined> {
  if (!commands.check) return undefined
  const result = await shell.run(commands.check, { timeoutMs: COMMAND_TIMEOUT_MS })
  checkout.host.log.info(
    `Checks on ${on} (${commands.check}): ${result.passed ? 'passed' : `failed with ${result.ending}`}.`,
  )
  return result
}

/** Words a red base so that it is not taken for a fault of the change. */
export function explainRedBase(bench: Workbench): string {
  return `The checks (\`${bench.commands.check}\`) fail before any change. ${adviceOnRedBase(bench)}`
}

export function adviceOnRedBase({ baseline }: Workbench): string {
  return NETWORK_FAULT.test(baseline?.output ?? '')
    ? 'They seem to need the network: set "sandbox: online", or narrow check-command to those that do not.'
    : 'Fix the base, or set check-command to the checks that matter here.'
}

function withOverrides(detected: Commands, { setupCommand, checkCommand }: BuildSettings): Commands {
  const choose = (given: string | undefined, found: string | undefined): string | undefined =>
    // Like a workflow's `run:`, a script of several lines stops at the first that fails.
    given?.toLowerCase() === 'none'
      ? undefined
      : (given?.replace(/\r/g, '').replace(/^(?=.*\n)/, 'set -eo pipefail\n') ?? found)
  const programs = setupCommand && checkCommand ? [] : detected.programs
  return {
    setup: choose(setupCommand, detected.setup),
    check: choose(checkCommand, detected.check),
    lintOnly: !checkCommand && detected.lintOnly,
    programs,
  }
}

async function requirePrograms(shell: Shell, programs: string[]): Promise<void> {
  if (programs.length === 0) return
  const probe = `for name in ${programs.join(' ')}; do command -v "$name" >/dev/null || echo "$name"; done`
  const { output: missing } = await shell.run(probe, { timeoutMs: MINUTE_MS })
  if (!missing) return
  throw new Problem(
    `This repo needs ${missing.replaceAll('\n', ' and ')}, which the sandbox does not have. Add its setup action before this step, name its folder in sandbox-paths, or set setup-command and check-command.`,
  )
}

async function checkScripts(project: Project, check: string): Promise<string[]> {
  const scripts = Object.entries((await readPackageJson(project))?.scripts ?? {})
  const commands = new Set([check])
  // A set's loop also visits what is added on the way, so scripts that run scripts are followed to the end.
  for (const command of commands) {
    const words = command.split(/[^\w:.-]+/).flatMap((word) => [word, `pre${word}`, `post${word}`])
    for (const [name, script] of scripts) {
      if (/test|lint|check/.test(name) || words.includes(name)) commands.add(String(script))
    }
  }
  const makefile = /\bmake\b/.test(check) ? await readMakefile(project) : ''
  return scriptsStartedBy([...commands].join('\n'), makefile, project.files)
}
