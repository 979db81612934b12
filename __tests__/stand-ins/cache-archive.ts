import { execFileSync } from 'node:child_process'
import { mkdtempSync, rmSync, writeFileSync } from 'node:fs'
import { tmpdir } from 'node:os'
import { basename, join } from 'node:path'

const run = (command: string, args: string[], input?: Buffer) =>
  execFileSync(command, args, { input, maxBuffer: 2 ** 28 })

// @actions/cache compresses with zstd where it is installed, and otherwise with gzip.
const compressorOf = (archive: Buffer) => (archive[0] === 0x1f ? 'gzip' : 'zstd')

/** The text of each file, by its path in the archive (relative to the workspace). */
export function readArchive(archive: Buffer): Record<string, string> {
  const tar = run(compressorOf(archive), ['-dc'], archive)
  const paths = run('tar', ['-tPf', '-'], tar).toString().split('\n')
  const files = paths.filter((path) => path && !path.endsWith('/'))
  return Object.fromEntries(files.map((path) => [path, run('tar', ['-xOPf', '-', path], tar).toString()]))
}

/** The archive with new contents: one text for every file, or texts by path or by base name. */
export function rewriteArchive(archive: Buffer, contents: string | Record<string, string>): Buffer {
  const files = readArchive(archive)
  const paths = Object.keys(files)
  const changes = typeof contents === 'string' ? paths.map((path) => [path, contents]) : Object.entries(contents)
  for (const [name, text] of changes) {
    const path = paths.find((candidate) => candidate === name || basename(candidate) === name)
    if (!path) throw new Error(`The cache entry has no file ${name}; it has ${paths.join(', ')}`)
    files[path] = text
  }
  const scratch = mkdtempSync(join(tmpdir(), 'cache-entry-'))
  try {
    // Paths may start with "..", so files are staged under numbers and renamed by tar.
    const staged = paths.map((path, index) => {
      writeFileSync(join(scratch, `staged-${index}`), files[path])
      return [`--transform=s|^staged-${index}$|${path.replace(/[\\&|]/g, '\\$&')}|`, `staged-${index}`]
    })
    return run(compressorOf(archive), ['-c'], run('tar', ['-cPf', '-', '-C', scratch, ...staged.flat()]))
  } finally {
    rmSync(scratch, { recursive: true })
  }
}
