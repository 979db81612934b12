import { mkdir, mkdtemp, readdir } from 'node:fs/promises'
import { join } from 'node:path'
import { getExecOutput } from '@actions/exec'
import { Problem } from '../../core/errors.js'
import { clip } from '../../core/text/text.js'
import { BASIC_VARIABLES, type Host, PROXY_VARIABLES, pick } from '../host.js'
import { findProgram } from './mounts.js'

/** The path of `bwrap`. Hosted runners lack it, so the distribution's package is unpacked, not installed. */
export async function obtainBubblewrap(host: Host): Promise<string> {
  if (process.platform !== 'linux') throw new Problem(`it needs Linux, and this runner is ${process.platform}`)
  const installed = findProgram(host, 'bwrap')
  if (installed) return installed
  if (!findProgram(host, 'apt-get')) throw new Problem('bubblewrap is not installed')
  host.log.info("Fetching the distribution's bubblewrap package.")
  const folder = await mkdtemp(join(host.scratch, 'bubblewrap-'))
  const run = async (program: string, args: string[]): Promise<void> => {
    const env = pick(host.env, [...BASIC_VARIABLES, ...PROXY_VARIABLES])
    const { exitCode, stderr } = await getExecOutput(program, args, {
      cwd: folder,
      env,
      silent: true,
      ignoreReturnCode: true,
    })
    if (exitCode !== 0) throw new Problem(`bubblewrap could not be fetched (${clip(stderr.trim(), 300)})`)
  }
  await run('apt-get', ['download', 'bubblewrap']).catch(async () => {
    // The machine's package lists are stale or missing. Fresh ones go in our own folder, which needs no root.
    await mkdir(join(folder, 'lists', 'partial'), { recursive: true })
    const ownLists = ['-o', `Dir::State::Lists=${folder}/lists`, '-o', `Dir::Cache=${folder}`]
    await run('apt-get', [...ownLists, 'update'])
    await run('apt-get', [...ownLists, 'download', 'bubblewrap'])
  })
  const archive = (await readdir(folder)).find((name) => name.endsWith('.deb')) ?? 'bubblewrap.deb'
  await run('dpkg-deb', ['--extract', archive, 'package'])
  return join(folder, 'package/usr/bin/bwrap')
}
