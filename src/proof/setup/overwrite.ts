// Takes secrets out of what setup installed. Deleting a file that holds one could break the install, so each secret
// becomes a filler of the same length. Binary files stay valid, and settings still agree with lockfiles and caches.

import type { Dirent } from 'node:fs'
import { chmod, readdir, readFile, readlink, rename, rm, stat, symlink, writeFile } from 'node:fs/promises'
import { gunzipSync, gzipSync } from 'node:zlib'
import { splitAtNul } from '../../workspace/checkout.js'
import { BASIC_VARIABLES, type Host, pick } from '../../workspace/host.js'
import { runProgram } from '../../workspace/programs.js'

const WRITABLE = 0o200
const SLASH = Buffer.from('/')
/** These caches hold a registry's address compressed, respelled or cut short. No check needs them. */
const CANNOT_OVERWRITE =
  /\/(?:\.cache\/(?:pip|pipenv|pypoetry\/cache|pdm\/http|composer\/repo)|\.composer\/cache\/repo|NuGet\/http-cache)$/
/** Yarn cannot run a script without this, when it links as pnpm does. */
const ZIPPED = '/.yarn/install-state.gz'

const holdsAny = (text: string | Buffer, secrets: string[]): boolean => secrets.some((secret) => text.includes(secret))

/** Each secret has a filler of its own, such as `xxxxxxx0`, so that two registries do not become one. */
function overwrite(bytes: Buffer, secrets: string[]): Buffer {
  // The longest goes first, as it may hold another.
  for (const [index, secret] of secrets.toSorted((a, b) => b.length - a.length).entries()) {
    const filler = String(index).padStart(Buffer.byteLength(secret), 'x')
    for (let at = bytes.indexOf(secret); at >= 0; at = bytes.indexOf(secret, at + filler.length))
      bytes.write(filler, at)
  }
  return bytes
}

export function overwritten(text: string, secrets: string[]): string {
  return holdsAny(text, secrets) ? overwrite(Buffer.from(text), secrets).toString() : text
}

/** Overwrites them in a folder's files, in their names and in where its links lead. No link is followed. */
export async function overwriteIn(folder: string, secrets: string[], { env, signal }: Host): Promise<void> {
  const options = { env: pick(env, BASIC_VARIABLES), signal, input: secrets.join('\n'), allow: [1] }
  const holders = await runProgram('grep', ['-rlF', '--null', '-f', '-', folder], options)
  // Paths stay bytes, as a name need not be UTF-8.
  for (const file of splitAtNul(holders.toString('latin1')).map((path) => Buffer.from(path, 'latin1'))) {
    const { mode } = await stat(file)
    await chmod(file, mode | WRITABLE)
    await writeFile(file, overwrite(await readFile(file), secrets))
    await chmod(file, mode)
  }
  await overwriteRest(Buffer.from(folder), secrets)
}

/** What grep cannot see: names, links and compressed files. */
async function overwriteRest(folder: Buffer, secrets: string[]): Promise<void> {
  const pathOf = (name: Buffer): Buffer => Buffer.concat([folder, SLASH, name])
  const visit = async (entry: Dirent<Buffer>): Promise<void> => {
    const path = pathOf(entry.name)
    if (CANNOT_OVERWRITE.test(path.toString())) return rm(path, { recursive: true })
    const unzipped = entry.isFile() && path.toString().endsWith(ZIPPED) && gunzipSync(await readFile(path))
    if (unzipped && holdsAny(unzipped, secrets)) await writeFile(path, gzipSync(overwrite(unzipped, secrets)))
    if (entry.isDirectory()) await overwriteRest(path, secrets)
    const target = entry.isSymbolicLink() && (await readlink(path, 'buffer'))
    if (target && holdsAny(target, secrets)) {
      await rm(path)
      await symlink(overwrite(target, secrets), path)
    }
    if (holdsAny(entry.name, secrets)) await rename(path, pathOf(overwrite(entry.name, secrets)))
  }
  await Promise.all((await readdir(folder, { withFileTypes: true, encoding: 'buffer' })).map(visit))
}
