import { Problem } from '../core/errors.js'
import { MINUTE_MS } from '../core/time.js'
import type { Checkout } from '../workspace/checkout.js'
import type { Sandbox, Shell } from '../workspace/sandbox/sandbox.js'
import { detectCommands, withOverrides } from './toolchains/detect.js'
import type { Commands, GivenCommands, Project } from './toolchains/project.js'

/** A clone with its commands known and the sandbox proven. None of the repo's code has run yet. */
export interface Plan {
  checkout: Checkout
  baseSha: string
  shell: Shell
  commands: Commands
  project: Project
}

/** Throws, with the fix, if this runner cannot build the repo. The commands are those of `baseSha`. */
export async function makePlan(
  checkout: Checkout,
  baseSha: string,
  sandbox: Sandbox,
  given: GivenCommands,
): Promise<Plan> {
  const project: Project = { files: await checkout.files(baseSha), read: (path) => checkout.show(baseSha, path) }
  const [shell, detected] = await Promise.all([sandbox.shellFor(checkout), detectCommands(project)])
  const commands = withOverrides(detected, given)
  await requirePrograms(shell, commands.programs)
  return { checkout, baseSha, shell, commands, project }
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
