import { lstat, readFile, realpath } from 'node:fs/promises'
import { basename, dirname, isAbsolute, join, relative, resolve, sep } from 'node:path'
import { Problem } from '../core/errors.js'

export const MAX_FILE_BYTES = 10 * 1024 * 1024

export interface Located {
  absolute: string
  /** From the root of the work tree, with links resolved and forward slashes. */
  path: string
}

/** Resolves a path that the model gave. It need not exist yet, but it must not lead out of the tree or into `.git`. */
export async function locate(tree: string, given: string): Promise<Located> {
  const absolute = await resolveLinks(resolve(tree, given), given)
  if (!isWithin(tree, absolute)) throw new Problem(`${given} leads outside the repo. Use a path from the repo's root.`)
  const path = relative(tree, absolute).split(sep).join('/')
  if (/(^|\/)\.git(\/|$)/i.test(path)) throw new Problem(`${given} is inside .git, which is off limits.`)
  return { absolute, path }
}

export async function readBytes({ absolute, path }: Located): Promise<Buffer> {
  const stats = await lstat(absolute).catch(() => undefined)
  if (!stats) throw new Problem(`${path} does not exist. Find the right path with list or search.`)
  if (!stats.isFile()) throw new Problem(`${path || '.'} is not a file. Use list for a folder.`)
  if (stats.size > MAX_FILE_BYTES) throw new Problem(`${path} is over 10 MB. Use search to see parts of it.`)
  const bytes = await readFile(absolute)
  if (bytes.includes(0)) throw new Problem(`${path} is not text.`)
  return bytes
}

export function isWithin(folder: string, path: string): boolean {
  const way = relative(folder, path)
  return way !== '..' && !way.startsWith(`..${sep}`) && !isAbsolute(way)
}

async function resolveLinks(path: string, given: string): Promise<string> {
  const real = await realpath(path).catch(() => undefined)
  if (real) return real
  // It is there and yet does not resolve: a link to nowhere, which a write would follow.
  if (await lstat(path).catch(() => undefined)) throw new Problem(`${given} goes through a broken link.`)
  if (path === dirname(path)) return path
  return join(await resolveLinks(dirname(path), given), basename(path))
}
