// Hands the registries' settings to setup, and takes their secrets back afterwards.

import { mkdtemp, rm, writeFile } from 'node:fs/promises'
import { join, posix } from 'node:path'
import { messageOf, Problem } from '../../core/errors.js'
import { MINUTE_MS } from '../../core/time.js'
import type { Checkout } from '../../workspace/checkout.js'
import { quote } from '../../workspace/quote.js'
import type { CommandOptions, Shell } from '../../workspace/sandbox/sandbox.js'
import { HOME } from '../../workspace/sandbox/sandbox.js'
import type { ShellResult } from '../../workspace/sandbox/shell.js'
import { withoutSecrets } from './logins.js'
import { overwriteIn } from './overwrite.js'
import type { RegistryAccess } from './registries.js'
import { staysAfterSetup } from './settings-files.js'

const write = (path: string, text: string): string =>
  `mkdir -p ~/${posix.dirname(path)} && printf %s ${quote(text)} > ~/${path}`

/** Runs a command with the credentials. They stay in the tree and the home folder until `removeAccess`. */
export function runWithAccess(
  checkout: Checkout,
  shell: Shell,
  command: string,
  options: CommandOptions,
  { files, variables }: RegistryAccess,
): Promise<ShellResult> {
  const exports = Object.entries(variables).map(([name, value]) => `export ${name}=${quote(value)}`)
  const lines = [...Object.entries(files).map((file) => write(...file)), ...exports]
  return runAfter(lines, checkout, shell, command, options)
}

/** Removes every trace of the credentials from the tree and the home folder. Throws if it cannot. */
export async function removeAccess(
  checkout: Checkout,
  shell: Shell,
  { files, secrets }: RegistryAccess,
): Promise<void> {
  const lines = Object.entries(files).map(([path, text]) =>
    staysAfterSetup(path) ? write(path, withoutSecrets(text)) : `rm -f ~/${path}`,
  )
  try {
    if (lines.length > 0) {
      const left = await runAfter([`${lines.join(' && ')} || exit`], checkout, shell, '', { timeoutMs: MINUTE_MS })
      if (!left.passed) throw new Error(left.output)
    }
    if (secrets.length > 0) {
      const folders = [checkout.tree, join(checkout.folder, HOME)]
      await Promise.all(folders.map((folder) => overwriteIn(folder, secrets, checkout.host)))
    }
  } catch (error) {
    checkout.host.signal.throwIfAborted()
    throw new Problem(`The registries' credentials could not be removed after setup. ${messageOf(error)}`)
  }
}

/** The first lines are passed in a file, as a command line shows in the process list. */
async function runAfter(
  lines: string[],
  { folder }: Checkout,
  shell: Shell,
  command: string,
  options: CommandOptions,
): Promise<ShellResult> {
  if (lines.length === 0) return shell.run(command, options)
  const outbox = await mkdtemp(join(folder, 'registries-'))
  try {
    const script = join(outbox, 'script')
    await writeFile(script, lines.join('\n'))
    return await shell.run(`source ${quote(script)}\n${command}`, { ...options, outbox })
  } finally {
    await rm(outbox, { recursive: true, force: true })
  }
}
