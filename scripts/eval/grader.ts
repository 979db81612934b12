import { mkdtemp } from 'node:fs/promises'
import { tmpdir } from 'node:os'
import { join } from 'node:path'
import type { World } from '../../__tests__/stand-ins/index.js'
import { fileWriter } from '../../src/agent/edit-tools.js'
import { remember } from '../../src/core/collections.js'
import { Secrets } from '../../src/core/secrets/secrets.js'
import { MINUTE_MS } from '../../src/core/time.js'
import { isTestFile } from '../../src/proof/test-files.js'
import { Checkout } from '../../src/workspace/checkout.js'
import { removeFolder } from '../../src/workspace/checkouts.js'
import { pick } from '../../src/workspace/host.js'
import { rustupHome } from '../../src/workspace/sandbox/mounts.js'
import { Sandbox, TOOLCHAIN_VARIABLES } from '../../src/workspace/sandbox/sandbox.js'
import type { Case } from './cases.js'

const LIMITS = { timeoutMs: 5 * MINUTE_MS }

/** Runs hidden tests in the action's own sandbox: offline, and blind to this process, its key and the cases. */
export async function openGrader(env = process.env) {
  const scratch = await mkdtemp(join(tmpdir(), 'feedback-action-eval-'))
  const log = { ...console, info() {} }
  const host = { env, scratch, privateFolders: [import.meta.dirname], signal: new AbortController().signal, log }
  const sandbox = new Sandbox({ mode: 'offline', variables: [], paths: [] }, host, new Secrets())
  const probes = new Map<string, Promise<boolean>>()

  return {
    /** The action runs with an empty home, where it would not find these toolchains. */
    toolchainEnv: { ...pick(env, TOOLCHAIN_VARIABLES), RUSTUP_HOME: rustupHome(host) },

    /** Asked inside the sandbox, as a launcher on PATH may have no toolchain behind it. */
    canRun: ({ toolchain: { probe } }: Case['project']) =>
      remember(probes, probe, async () => {
        const folder = await mkdtemp(join(scratch, 'probe-'))
        const shell = await sandbox.shellFor({ tree: folder, folder, files: async () => [] })
        return (await shell.run(probe, LIMITS)).passed
      }),

    /** The project's own tests are put back first, so a change cannot pass by weakening them. */
    async grade(project: Case['project'], test: string, world: World, sha: string) {
      const { hiddenFile, wrap, grade, passLine } = project.toolchain
      const remote = { serverUrl: world.github.serverUrl, token: world.token }
      const checkout = await Checkout.clone(world.repo.fullName, sha, host, remote)
      const write = fileWriter(checkout.tree, () => {})
      for (const [path, content] of Object.entries(project.files)) if (isTestFile(path)) await write(path, content)
      await write(hiddenFile, wrap(project.prelude + test))
      const { passed, output } = await (await sandbox.shellFor(checkout)).run(grade, LIMITS)
      await removeFolder(checkout.folder, env)
      // Code that exits early with status 0 has passed nothing.
      return { passed: passed && passLine.test(output), output }
    },

    close: () => removeFolder(scratch, env),
  }
}

export type Grader = Awaited<ReturnType<typeof openGrader>>
