import { remember } from '../core/collections.js'
import { Problem } from '../core/errors.js'
import { timed } from '../core/stopwatch.js'
import { duration, MINUTE_MS } from '../core/time.js'
import type { Checkout } from '../workspace/checkout.js'
import { RestorePoint } from '../workspace/restore.js'
import { HOME, type Sandbox, type Shell } from '../workspace/sandbox/sandbox.js'
import type { ShellResult } from '../workspace/sandbox/shell.js'
import { detectCommands, withOverrides } from './toolchains/detect.js'
import type { Commands, GivenCommands, Project } from './toolchains/project.js'

const COMMAND_TIMEOUT_MS = 20 * MINUTE_MS
const NETWORK_FAULT =
  /ENOTFOUND|EAI_AGAIN|ECONNREFUSED|ENETUNREACH|getaddrinfo|could not resolve|name resolution|network is unreachable|connection refused|dial tcp/i

/** A clone with its commands known and the sandbox proven. None of the repo's code has run yet. */
export interface Plan {
  checkout: Checkout
  baseSha: string
  shell: Shell
  commands: Commands
  project: Project
}

/** A plan whose setup and first checks have run. It serves every build on that commit. */
export interface Workbench extends Plan {
  restorePoint: RestorePoint
  /** Undefined when the repo has no checks. */
  baseline: ShellResult | undefined
}

export interface FailedSetup {
  failedSetup: ShellResult
}

/** Plans and prepares each clone once, however many changes are proven on it. */
export class Workbenches {
  private readonly plans = new Map<Checkout, Promise<Plan>>()
  private readonly benches = new Map<Plan, Promise<Workbench | FailedSetup>>()

  constructor(
    private readonly sandbox: Sandbox,
    private readonly given: GivenCommands,
  ) {}

  /** Throws, with the fix, if this runner cannot build the repo. The commands are those of `baseSha`. */
  plan(checkout: Checkout, baseSha: string): Promise<Plan> {
    return remember(this.plans, checkout, async () => {
      const project: Project = { files: await checkout.files(baseSha), read: (path) => checkout.show(baseSha, path) }
      const [shell, detected] = await Promise.all([this.sandbox.shellFor(checkout), detectCommands(project)])
      const commands = withOverrides(detected, this.given)
      await requirePrograms(shell, commands.programs)
      return { checkout, baseSha, shell, commands, project }
    })
  }

  prepare(plan: Plan): Promise<Workbench | FailedSetup> {
    return remember(this.benches, plan, async () => {
      const { checkout, commands } = plan
      await RestorePoint.addScratchGit(checkout)
      const setup = commands.setup && (await runLogged(plan, 'setup', 'Setup', commands.setup))
      if (setup && !setup.passed) return { failedSetup: setup }
      const baseline = await runChecks(plan, 'the base')
      return { ...plan, baseline, restorePoint: await RestorePoint.save(checkout, HOME) }
    })
  }
}

export async function runChecks(plan: Plan, on: string): Promise<ShellResult | undefined> {
  return plan.commands.check ? runLogged(plan, 'checks', `Checks on ${on}`, plan.commands.check) : undefined
}

async function runLogged(
  plan: Plan,
  activity: 'setup' | 'checks',
  title: string,
  command: string,
): Promise<ShellResult> {
  const { log } = plan.checkout.host
  log.info(`${title} (${command}): started.`)
  const start = performance.now()
  const options = { timeoutMs: COMMAND_TIMEOUT_MS, network: activity === 'setup' }
  const result = await timed(activity, () => plan.shell.run(command, options))
  log.info(
    `${title}: ${result.passed ? 'passed' : `failed with ${result.ending}`} in ${duration(performance.now() - start)}.`,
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

async function requirePrograms(shell: Shell, programs: string[]): Promise<void> {
  if (programs.length === 0) return
  const probe = `for name in ${programs.join(' ')}; do command -v "$name" >/dev/null || echo "$name"; done`
  const { output: missing } = await shell.run(probe, { timeoutMs: MINUTE_MS })
  if (!missing) return
  throw new Problem(
    `This repo needs ${missing.replaceAll('\n', ' and ')}, which the sandbox does not have. Add its setup action before this step, name its folder in sandbox-paths, or set setup-command and check-command.`,
  )
}
