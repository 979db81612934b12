import { lstat, mkdtemp, readFile, rm } from 'node:fs/promises'
import { join } from 'node:path'
import { sum } from '../core/collections.js'
import { Problem } from '../core/errors.js'
import { type Checkout, splitAtNul } from './checkout.js'
import { MAX_FILE_BYTES } from './files.js'

export const ABSENT = '000000'
export const SUBMODULE = '160000'

/** A rename is a deletion and an addition, so every rule sees both of its sides. */
export interface FileChange {
  path: string
  oldMode: string
  mode: string
  oldBlob: string
  blob: string
}

/** A change frozen as a git tree. Whatever happens to the work tree afterwards, this is what gets published. */
export interface Diff {
  tree: string
  files: FileChange[]
}

/** The work tree holds something that cannot be part of a commit. */
export class Uncommittable extends Problem {}

/**
 * Freezes the work tree's changes. It keeps to git's plumbing: `git add` and `git status` would run git inside any
 * nested repo, under a config that sandboxed code could have written.
 */
export async function snapshot(checkout: Checkout, maxFiles: number): Promise<Diff> {
  await checkout.git(['read-tree', '--reset', checkout.sha])
  const list = async (...flags: string[]): Promise<string[]> =>
    splitAtNul(await checkout.git(['ls-files', '-z', ...flags]))
  const [modified, added] = await Promise.all([list('--modified'), list('--others', '--exclude-standard')])
  const moved = (await checkout.entries()).find(({ mode, path }) => mode === SUBMODULE && modified.includes(path))
  if (moved) throw new Uncommittable(`${moved.path} is a submodule, and those cannot be changed.`)
  const paths = [...added, ...(await reallyModified(checkout, modified))]
  if (paths.length > maxFiles) {
    throw new Uncommittable(`The change touches ${paths.length} files, and the limit is ${maxFiles}.`)
  }
  const sizes = await Promise.all(paths.map((path) => committableSize(checkout.tree, path)))
  if (sum(sizes) > MAX_FILE_BYTES)
    throw new Uncommittable('The changed files are too large. Together, their limit is 10 MB.')
  const deleted = await checkout.git(['ls-files', '-z', '--deleted'])
  await checkout.git(['update-index', '--force-remove', '-z', '--stdin'], { input: deleted })
  await checkout.git(['update-index', '--add', '--remove', '--replace', '-z', '--stdin'], { input: joinAtNul(paths) })
  const tree = (await checkout.git(['write-tree'])).trim()
  return { tree, files: await changesBetween(checkout, checkout.sha, tree) }
}

export async function changesBetween(checkout: Checkout, before: string, after: string): Promise<FileChange[]> {
  const fields = splitAtNul(await checkout.git(['diff-tree', '-r', '-z', '--no-renames', before, after]))
  return fields.flatMap((field, index) => {
    const [oldMode = '', mode = '', oldBlob = '', blob = ''] = field.slice(1).split(' ')
    return index % 2 === 0 ? [{ path: fields[index + 1] ?? '', oldMode, mode, oldBlob, blob }] : []
  })
}

/**
 * Drops files that git only thinks are modified. One committed with CRLF, which .gitattributes now has git convert, is
 * listed as modified even in a fresh clone.
 */
async function reallyModified(checkout: Checkout, paths: string[]): Promise<string[]> {
  if (paths.length === 0) return []
  const rows = splitAtNul(await checkout.git(['ls-files', '-z', '--eol', '--modified']))
  const suspects = rows.flatMap((row) => (/^i\/(?:crlf|mixed)/.test(row) ? [row.slice(row.indexOf('\t') + 1)] : []))
  if (suspects.length === 0) return paths
  const fresh = await mkdtemp(join(checkout.folder, 'fresh-'))
  await checkout.git(['checkout-index', '-z', '--stdin', `--prefix=${fresh}/`], { input: joinAtNul(suspects) })
  const untouched = new Set<string>()
  for (const path of suspects) {
    const [was, is] = [join(fresh, path), join(checkout.tree, path)]
    const [before, after] = await Promise.all([lstat(was), lstat(is).catch(() => undefined)])
    const isAlike = after?.isFile() && after.size === before.size && (after.mode & 0o100) === (before.mode & 0o100)
    if (isAlike && (await readFile(is)).equals(await readFile(was))) untouched.add(path)
  }
  await rm(fresh, { recursive: true })
  return paths.filter((path) => !untouched.has(path))
}

function joinAtNul(paths: string[]): string {
  return paths.map((path) => `${path}\0`).join('')
}

/** A commit's tree with only some of a change's files applied. */
export async function treeWith(checkout: Checkout, files: FileChange[], sha = checkout.sha): Promise<string> {
  const env = { GIT_INDEX_FILE: join(checkout.folder, 'partial-index') }
  await checkout.git(['read-tree', sha], { env })
  await checkout.git(['update-index', '-z', '--index-info'], { env, input: indexEntries(files) })
  return (await checkout.git(['write-tree'], { env })).trim()
}

/** As `git update-index -z --index-info` reads them. */
export function indexEntries(files: FileChange[]): string {
  return files.map(({ mode, blob, path }) => `${mode} ${blob}\t${path}\0`).join('')
}

/** A patch that `git apply` takes. */
export function patchOf(checkout: Checkout, diff: Diff): Promise<Buffer> {
  return checkout.gitBytes(['diff-tree', '-p', '--binary', '-M', checkout.sha, diff.tree])
}

/** Lines added and removed, where a moved file counts only for what changed in it. */
export async function linesChanged(checkout: Checkout, diff: Diff): Promise<number> {
  const stat = await checkout.git(['diff-tree', '-r', '-M', '--shortstat', checkout.sha, diff.tree])
  return [...stat.matchAll(/(\d+) (?:insertion|deletion)/g)].reduce((total, [, lines]) => total + Number(lines), 0)
}

export interface Edit {
  path: string
  movedFrom?: string
  deleted: boolean
  added: string
  removed: string
}

/**
 * The lines that the change adds and removes, by file, up to one past `maxLines`.
 * Binary files are read as text, so that nothing hides in one.
 */
export async function editsOf(checkout: Checkout, diff: Diff, maxLines = Number.POSITIVE_INFINITY): Promise<Edit[]> {
  const args = ['--literal-pathspecs', 'diff-tree', '-r', '-M', '--text', checkout.sha, diff.tree]
  const fields = splitAtNul(await checkout.git([...args, '-z', '--name-status']))
  const edits: Edit[] = []
  while (fields.length > 0) {
    const [status, ...paths] = fields.splice(0, fields[0]?.startsWith('R') ? 3 : 2)
    const patch = await checkout.git([...args, '-p', '-U0', '--', ...paths])
    const hunks = patch.includes('\n@@') ? patch.slice(patch.indexOf('\n@@')) : ''
    const marked = (sign: string): string => {
      const lines: string[] = []
      for (const [, line = ''] of hunks.matchAll(new RegExp(`\\n[${sign}]([^\\n]*)`, 'g'))) {
        if (lines.push(line) > maxLines) break
      }
      return lines.join('\n')
    }
    const [path = '', movedFrom] = paths.toReversed()
    edits.push({ path, movedFrom, deleted: status === 'D', added: marked('+'), removed: marked('-') })
  }
  return edits
}

/** Those of the paths that Git LFS manages. */
export async function lfsPaths(checkout: Checkout, paths: string[]): Promise<string[]> {
  const input = joinAtNul(paths)
  const fields = splitAtNul(await checkout.git(['check-attr', '--cached', '-z', '--stdin', 'filter'], { input }))
  return paths.filter((_, index) => fields[index * 3 + 2] === 'lfs')
}

async function committableSize(tree: string, path: string): Promise<number> {
  if (path.endsWith('/')) throw new Uncommittable(`${path} is a git repo, and submodules cannot be added.`)
  const stats = await lstat(join(tree, path)).catch(() => undefined)
  if (stats?.isFIFO() || stats?.isSocket()) throw new Uncommittable(`${path} is not an ordinary file.`)
  return stats?.size ?? 0
}
