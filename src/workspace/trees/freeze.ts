import { appendFile, cp, mkdir, writeFile } from 'node:fs/promises'
import { join } from 'node:path'
import type { Checkout } from '../checkout.js'
import { splitAtNul } from '../checkout.js'
import { SUBMODULE } from '../diff.js'
import type { SandboxSettings, Shell } from '../sandbox/sandbox.js'
import { CopiedTrees } from './copied.js'
import { canMountOverlays, LayeredTrees } from './layered.js'
import type { Trees } from './trees.js'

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
 * git tries every ignore pattern on every file. If setup left more files than this, their folders are ignored instead.
 */
const MAX_PATTERNS = 1000

/** Gives the tree a throw-away `.git`, for tests that call git. Our own git never reads it. */
export async function addScratchGit(checkout: Checkout): Promise<void> {
  const scratchGit = join(checkout.tree, '.git')
  await cp(checkout.gitDir, scratchGit, { recursive: true })
  await writeFile(join(scratchGit, 'config'), '[user]\n\tname = sandbox\n\temail = sandbox@localhost\n')
}

/** Freezes the work tree and the scratch home as setup left them. What it did to tracked files is undone. */
export async function freeze(checkout: Checkout, shell: Shell, mode: SandboxSettings['mode']): Promise<Trees> {
  const untracked = async (...flags: string[]): Promise<string[]> =>
    splitAtNul(await checkout.git(['ls-files', '-z', '--others', ...flags]))
  const exclude = async (patterns: string[]): Promise<void> => {
    await mkdir(join(checkout.gitDir, 'info'), { recursive: true })
    await appendFile(join(checkout.gitDir, 'info', 'exclude'), [...patterns, ''].join('\n'))
  }
  await Promise.all([checkout.git(['read-tree', '-u', '--reset', checkout.sha]), exclude(CLUTTER)])
  const [products, unignored, canMount] = await Promise.all([
    untracked('--directory'),
    untracked('--exclude-standard'),
    mode !== 'off' && canMountOverlays(checkout, shell),
  ])
  // What setup made is ignored file by file, so that a change can still add a file to a folder that setup made.
  const paths = unignored.length <= MAX_PATTERNS ? unignored : products
  await exclude(paths.map((path) => `/${path.replace(/[^\w/.-]/gu, '\\$&')}`))
  const submodules = (await checkout.entries()).filter(({ mode }) => mode === SUBMODULE).map(({ path }) => path)
  const installed = ['.git', ...submodules, ...products.map((path) => path.replace(/\/$/, ''))]
  return canMount
    ? LayeredTrees.freeze(checkout, shell, installed, mode === 'offline')
    : CopiedTrees.freeze(checkout, shell, installed)
}
