import { once } from 'node:events'
import { mkdir, mkdtemp, readdir } from 'node:fs/promises'
import { join } from 'node:path'
import { getExecOutput } from '@actions/exec'
import { Problem } from '../../core/errors.js'
import { clip } from '../../core/text/text.js'
import { BASIC_VARIABLES, type Host, PROXY_VARIABLES, pick } from '../host.js'
import { findProgram } from './mounts.js'

const APT = ['apt-get', '-o', 'Acquire::http::Timeout=10', '-o', 'Acquire::Retries=1']
const TIMED_OUT = 124

/** The path of `bwrap`. Hosted runners lack it, so the distribution's package is unpacked, not installed. */
export async function obtainBubblewrap(host: Host): Promise<string> {
  if (process.platform !== 'linux') throw new Problem(`it needs Linux, and this runner is ${process.platform}`)
  const installed = findProgram(host, 'bwrap')
  if (installed) return installed
  if (!findProgram(host, 'apt-get')) throw new Problem('bubblewrap is not installed')
  host.log.info("Fetching the distribution's bubblewrap package.")
  const folder = await mkdtemp(join(host.scratch, 'bubblewrap-'))
  const stopped = once(host.signal, 'abort').then(() => ({ exitCode: 1, stderr: 'the run was stopped' }))
  const run = async (seconds: number, ...argv: string[]): Promise<void> => {
    host.signal.throwIfAborted()
    const env = pick(host.env, [...BASIC_VARIABLES, ...PROXY_VARIABLES])
    const options = { cwd: folder, env, silent: true, ignoreReturnCode: true }
    const running = getExecOutput('timeout', ['--kill-after=5', `${seconds}`, ...argv], options)
    const { exitCode, stderr } = await Promise.race([running, stopped])
    const reason = exitCode === TIMED_OUT ? `${argv[0]} took over ${seconds} s` : clip(stderr.trim(), 300)
    if (exitCode !== 0) throw new Problem(`bubblewrap could not be fetched (${reason})`)
  }
  await run(30, ...APT, 'download', 'bubblewrap').catch(async () => {
    // The machine's package lists are stale or missing. Fresh ones go in our own folder, which needs no root.
    await mkdir(join(folder, 'lists', 'partial'), { recursive: true })
    const ownLists = ['-o', `Dir::State::Lists=${folder}/lists`, '-o', `Dir::Cache=${folder}`]
    // `update` fails if any one source does. That is ignored, as the source that has the package may have answered.
    await run(90, ...APT, ...ownLists, 'update').catch(() => {})
    await run(60, ...APT, ...ownLists, 'download', 'bubblewrap')
  })
  const archive = (await readdir(folder)).find((name) => name.endsWith('.deb')) ?? 'bubblewrap.deb'
  await run(30, 'dpkg-deb', '--extract', archive, 'package')
  return join(folder, 'package/usr/bin/bwrap')
}
