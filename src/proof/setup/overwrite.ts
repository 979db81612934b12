// Takes secrets out of what setup installed. Deleting a file that holds one could break the install, so each secret
// becomes a filler of the same length. Binary files stay valid, and settings still agree with lockfiles and caches.

import { chmod, readdir, readFile, readlink, rename, rm, stat, symlink, writeFile } from 'node:fs/promises'
import { join } from 'node:path'
import { splitAtNul } from '../../workspace/checkout.js'
import { BASIC_VARIABLES, type Host, pick } from '../../workspace/host.js'
import { runProgram } from '../../workspace/programs.js'

const WRITABLE = 0o200
/** These caches hold a registry's address compressed, respelled or cut short. No check needs them. */
const CANNOT_OVERWRITE =
  /\/(?:\.cache\/(?:pip|pipenv|pypoetry\/cache|pdm\/http|composer\/repo)|\.composer\/cache\/repo|NuGet\/http-cache|\.yarn\/install-state\.gz)$/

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
  return secrets.some((secret) => text.includes(secret)) ? overwrite(Buffer.from(text), secrets).toString() : text
}

/** Overwrites them in a folder's files, in their names and in where its links lead. No link is followed. */
export async function overwriteIn(folder: string, secrets: string[], { env, signal }: Host): Promise<void> {
  const options = { env: pick(env, BASIC_VARIABLES), signal, input: secrets.join('\n'), allow: [1] }
  const holders = await runProgram('grep', ['-rlF', '--null', '-f', '-', folder], options)
  for (const file of splitAtNul(holders.toString())) {
    const { mode } = await stat(file)
    await chmod(file, mode | WRITABLE)
    await writeFile(file, overwrite(await readFile(file), secrets))
    await chmod(file, mode)
  }
  // Backwards, so that a folder is renamed after what is in it.
  for (const entry of (await readdir(folder, { recursive: true, withFileTypes: true })).reverse()) {
    const path = join(entry.parentPath, entry.name)
    if (CANNOT_OVERWRITE.test(path)) {
      await rm(path, { recursive: true })
      continue
    }
    const target = entry.isSymbolicLink() ? await readlink(path) : ''
    const [newName, newTarget] = [overwritten(entry.name, secrets), overwritten(target, secrets)]
    if (newTarget !== target) {
      await rm(path)
      await symlink(newTarget, path)
    }
    if (newName !== entry.name) await rename(path, join(entry.parentPath, newName))
  }
}
