import { lstatSync } from 'node:fs'
import { mkdir } from 'node:fs/promises'
import { join } from 'node:path'
import type { Checkout } from '../checkout.js'
import { splitAtNul } from '../checkout.js'
import { removeFolder, unlock } from '../checkouts.js'
import type { Diff, FileChange } from '../diff.js'
import { SUBMODULE, treeWith } from '../diff.js'
import { BASIC_VARIABLES, pick } from '../host.js'
import { runProgram } from '../programs.js'
import type { Shell } from '../sandbox/sandbox.js'
import { HOME } from '../sandbox/sandbox.js'
import type { Trees } from './trees.js'

/** For runners that can mount nothing: there is one tree, and what setup left is unpacked into it before each use. */
export class CopiedTrees implements Trees {
  readonly sideBySide = false

  private constructor(
    private readonly checkout: Checkout,
    readonly shell: Shell,
  ) {}

  static async freeze(checkout: Checkout, shell: Shell, installed: string[]): Promise<Trees> {
    const trees = new CopiedTrees(checkout, shell)
    const members = [HOME, ...installed.map((path) => `tree/${path}`)]
    await trees.tar(['--format=pax', '-cf', 'untracked.tar', '--null', '-T', '-'], members.join('\0'))
    return trees
  }

  startWork(): Promise<void> {
    return this.restore(this.checkout.sha)
  }

  resumeWork({ tree }: Diff): Promise<void> {
    return this.restore(tree)
  }

  async inFreshTree<T>(files: FileChange[], use: (shell: Shell) => Promise<T>): Promise<T> {
    await this.restore(await treeWith(this.checkout, files))
    return use(this.shell)
  }

  /** Resets the work tree to exactly the files of `tree`, plus what setup installed. */
  private async restore(tree: string): Promise<void> {
    const { checkout } = this
    const reset = async (): Promise<void> => {
      // A stray .gitattributes, or a link in a folder's place, would change what is checked out.
      await checkout.git(['clean', '-ffdxq'])
      await checkout.git(['read-tree', '-u', '--reset', tree])
      await checkout.git(['clean', '-ffdxq'])
    }
    await reset().catch(() => unlock(checkout.tree, checkout.host.env).then(reset))
    // git does not clean inside a submodule's folder, or any `.git`.
    const submodules = (await checkout.entries()).filter(({ mode }) => mode === SUBMODULE).map(({ path }) => path)
    const emptied = submodules.map((path) => join(checkout.tree, path))
    const folders = splitAtNul(await checkout.git(['ls-tree', '-r', '-d', '-z', '--name-only', tree]))
    const gitFolders = ['', ...folders]
      .map((path) => join(checkout.tree, path, '.git'))
      .filter((path) => lstatSync(path, { throwIfNoEntry: false }))
    for (const folder of [join(checkout.folder, HOME), ...gitFolders, ...emptied]) {
      await removeFolder(folder, checkout.host.env)
    }
    for (const folder of emptied) await mkdir(folder, { recursive: true })
    await this.tar(['-xf', 'untracked.tar'])
  }

  private async tar(args: string[], input?: string): Promise<void> {
    const { host, folder } = this.checkout
    await runProgram('tar', args, { env: pick(host.env, BASIC_VARIABLES), cwd: folder, signal: host.signal, input })
  }
}
