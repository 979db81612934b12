import { existsSync } from 'node:fs'
import { copyFile, mkdir, readdir, readFile, symlink, writeFile } from 'node:fs/promises'
import { join } from 'node:path'
import type { Host } from '../host.js'
import { rustupHome } from './mounts.js'

/** rustup must write in its home, so it gets one of its own, with links to the toolchains that the runner has. */
export async function addRustupHome(host: Host, home: string): Promise<void> {
  const [theirs, ours] = [rustupHome(host), join(home, '.rustup')]
  if (existsSync(ours) || !['toolchains', 'settings.toml'].every((name) => existsSync(join(theirs, name)))) return
  await mkdir(join(ours, 'toolchains'), { recursive: true })
  await copyFile(join(theirs, 'settings.toml'), join(ours, 'settings.toml'))
  for (const name of await readdir(join(theirs, 'toolchains'))) {
    await symlink(join(theirs, 'toolchains', name), join(ours, 'toolchains', name), 'junction')
  }
}

/** Java, and so Maven and Gradle, take the home folder from /etc/passwd. This writes one that names the scratch home. */
export async function writePasswd(file: string, home: string): Promise<void> {
  const [uid, gid] = [`${process.getuid?.()}`, `${process.getgid?.()}`]
  const accounts = (await readFile('/etc/passwd', 'utf8')).split('\n').map((line) => line.split(':'))
  const name = accounts.find((fields) => fields[2] === uid)?.[0] ?? 'runner'
  const ours = [name, 'x', uid, gid, '', home, '/bin/bash']
  await writeFile(
    file,
    [ours, ...accounts.filter((fields) => fields[2] !== uid)].map((fields) => fields.join(':')).join('\n'),
  )
}
