import { lstatSync } from 'node:fs'
import { appendFile, cp, mkdir, writeFile } from 'node:fs/promises'
import { join } from 'node:path'
import { type Checkout, splitAtNul } from './checkout.js'
import { removeFolder, unlock } from './checkouts.js'
import { SUBMODULE } from './diff.js'
import { BASIC_VARIABLES, pick } from './host.js'
import { runProgram } from './programs.js'

/** Left by running tests, and never part of a change, even in a repo that forgets to ignore them. */
const CLUTTER = [
  'node_modules/',
  '.venv/',
  '__pycache__/',
  '.pytest_cache/',
  '.mypy_cache/',
  '.ruff_cache/',
  '.nyc_output/',
]

/**
 * What setup and the first checks left beside the tracked files: packages, caches and the scratch home.
 * The model's shell can alter all of it, for instance by replacing the test runner, and no diff would show that.
 * So it is saved before the model starts, and put back before every run that counts as proof.
 */
export class RestorePoint {
  private constructor(
    private readonly checkout: Checkout,
    private readonly home: string,
  ) {}

  /** Gives the tree a throw-away `.git`, for tests that call git. Our own git never reads it. */
  static async addScratchGit(checkout: Checkout): Promise<void> {
    const scratchGit = join(checkout.tree, '.git')
    await cp(checkout.gitDir, scratchGit, { recursive: true })
    await writeFile(join(scratchGit, 'config'), '[user]\n\tname = sandbox\n\temail = sandbox@localhost\n')
  }

  /** `home` is the name of the scratch home, a folder beside the work tree. */
  static async save(checkout: Checkout, home: string): Promise<RestorePoint> {
    const point = new RestorePoint(checkout, home)
    await checkout.git(['read-tree', '-u', '--reset', checkout.sha])
    const untracked = splitAtNul(await checkout.git(['ls-files', '-z', '--others', '--directory']))
    const patterns = untracked.map((path) => `/${path.replace(/[^\w/.-]/gu, '\\$&')}`)
    await mkdir(join(checkout.gitDir, 'info'), { recursive: true })
    await appendFile(join(checkout.gitDir, 'info', 'exclude'), [...CLUTTER, ...patterns, ''].join('\n'))
    const members = [home, ...['.git', ...untracked].map((path) => `tree/${path}`)]
    await point.tar(['--format=pax', '-cf', 'untracked.tar', '--null', '-T', '-'], members.join('\0'))
    return point
  }

  /** Leaves exactly `tree`'s files and what was saved. */
  async restore(tree: string): Promise<void> {
    const { checkout, home } = this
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
    for (const folder of [join(checkout.folder, home), ...gitFolders, ...emptied]) {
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
