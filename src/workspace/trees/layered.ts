import { lstatSync } from 'node:fs'
import { mkdir, mkdtemp, readdir, rename } from 'node:fs/promises'
import { join, posix } from 'node:path'
import { MINUTE_MS } from '../../core/time.js'
import type { Checkout } from '../checkout.js'
import { removeFolder, unlock } from '../checkouts.js'
import type { FileChange } from '../diff.js'
import { ABSENT, indexEntries } from '../diff.js'
import { quote } from '../quote.js'
import type { Shell } from '../sandbox/sandbox.js'
import { HOME } from '../sandbox/sandbox.js'
import type { Trees } from './trees.js'

/**
 * Trees made of overlay mounts, so that nothing that setup installed is ever copied. Each is mounted at the work
 * tree's own path, because virtual environments and build caches have written that path into their files.
 *
 * The layers, from the top, which takes all writes:
 * - The model's tree: the checkout's work tree, then what setup installed.
 * - A fresh tree: a new folder with the changed files, then what setup installed, then an untouched copy of the commit.
 */
export class LayeredTrees implements Trees {
  readonly shell: Shell
  private readonly committed: string
  private readonly installedHome: string
  private worked = false

  private constructor(
    private readonly checkout: Checkout,
    private readonly plainShell: Shell,
    readonly sideBySide: boolean,
  ) {
    this.committed = join(checkout.folder, 'committed')
    this.installedHome = join(checkout.folder, 'installed-home')
    this.shell = this.shellOver([checkout.installed], checkout.folder)
  }

  static async freeze(checkout: Checkout, shell: Shell, installed: string[], sideBySide: boolean): Promise<Trees> {
    const trees = new LayeredTrees(checkout, shell, sideBySide)
    const { tree, folder } = checkout
    for (const path of installed.filter((path) => lstatSync(join(tree, path), { throwIfNoEntry: false }))) {
      await mkdir(join(checkout.installed, path, '..'), { recursive: true })
      await rename(join(tree, path), join(checkout.installed, path))
    }
    await mkdir(checkout.installed, { recursive: true })
    // The files that setup saw keep their times, so a build that it made still counts as up to date.
    await Promise.all([rename(tree, trees.committed), rename(join(folder, HOME), trees.installedHome)])
    await Promise.all([mkdir(tree), mkdir(join(folder, HOME))])
    return trees
  }

  async startWork(): Promise<void> {
    const { checkout } = this
    // The folders themselves stay, as a run that is under way has its overlays mounted on them.
    for (const folder of this.worked ? [checkout.tree, join(checkout.folder, HOME)] : []) {
      await unlock(folder, checkout.host.env)
      for (const name of await readdir(folder)) await removeFolder(join(folder, name), checkout.host.env)
    }
    this.worked = true
    await checkout.git(['read-tree', '-u', '--reset', checkout.sha])
  }

  async resumeWork(): Promise<void> {}

  async inFreshTree<T>(files: FileChange[], use: (shell: Shell) => Promise<T>): Promise<T> {
    const { checkout, committed } = this
    const top = await mkdtemp(join(checkout.folder, 'run-'))
    try {
      await Promise.all([mkdir(join(top, 'tree')), mkdir(join(top, HOME))])
      const shell = this.shellOver([checkout.installed, committed], top)
      const written = files.filter(({ mode }) => mode !== ABSENT)
      if (written.length > 0) {
        // The model's tree may hold a stray .gitattributes, which would change what is written.
        const env = { GIT_INDEX_FILE: join(top, 'index'), GIT_WORK_TREE: committed }
        await checkout.git(['update-index', '-z', '--index-info'], { env, input: indexEntries(written) })
        await checkout.git(['checkout-index', '--all', `--prefix=${join(top, 'tree')}/`], { env })
      }
      const deleted = files.filter(({ mode }) => mode === ABSENT).map(({ path }) => `./${path}`)
      if (deleted.length > 0) {
        const removals = deleted.map((path) => `rm -f ${quote(path)}; rmdir -p ${quote(posix.dirname(path))}`)
        await shell.run(removals.join('\n'), { timeoutMs: MINUTE_MS })
      }
      return await use(shell)
    } finally {
      await removeFolder(top, checkout.host.env)
    }
  }

  /** A shell whose writes go to the `tree` and `home` folders in `top`. */
  private shellOver(lower: string[], top: string): Shell {
    const { checkout, installedHome, plainShell } = this
    return {
      async run(command, options) {
        const [treeWork, homeWork] = await emptyFolders(checkout)
        const overlays = [
          { target: checkout.tree, lower, upper: join(top, 'tree'), work: treeWork },
          { target: join(checkout.folder, HOME), lower: [installedHome], upper: join(top, HOME), work: homeWork },
        ]
        return plainShell.run(command, { ...options, overlays })
      },
    }
  }
}

/** Tries an overlay mount. Old kernels, some file systems and some security profiles do not allow one. */
export async function canMountOverlays(checkout: Checkout, shell: Shell): Promise<boolean> {
  const [upper, work] = await emptyFolders(checkout)
  const overlays = [{ target: checkout.tree, lower: [checkout.gitDir], upper, work }]
  const { passed } = await shell.run('echo >> HEAD && rm -r refs', { timeoutMs: MINUTE_MS, overlays })
  return passed
}

/** Two empty folders beside the work tree. They stay small, and are removed with the clone. */
async function emptyFolders(checkout: Checkout): Promise<[string, string]> {
  const parent = await mkdtemp(join(checkout.folder, 'work-'))
  const folders: [string, string] = [join(parent, 'a'), join(parent, 'b')]
  await Promise.all(folders.map((folder) => mkdir(folder)))
  return folders
}
