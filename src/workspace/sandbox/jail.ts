import { readlink, writeFile } from 'node:fs/promises'
import { dirname, join } from 'node:path'
import { messageOf, Problem } from '../../core/errors.js'
import { clip, oneLine } from '../../core/text/text.js'
import { BASIC_VARIABLES, type Host, pick, type Variables } from '../host.js'
import { obtainBubblewrap } from './bubblewrap.js'
import { planMounts } from './mounts.js'
import type { Overlay } from './overlay.js'
import { withOverlays } from './overlay.js'
import { throughPipe } from './pipes.js'
import { launch, type ShellResult } from './shell.js'

const CANARY_TIMEOUT_MS = 20_000

/**
 * How a command that runs under sudo is stopped, as our user may not kill root's processes. A root shell passes the
 * first `$0` bytes of its input to the command, waits for the input to close, and then kills the process group. Closing
 * the input needs no new process, so it works when memory is short. It also happens if we are killed.
 */
const UNTIL_INPUT_CLOSES = 'exec "$@" < <(head -c "$0"; exec >&- 2>&-; read -r; kill -KILL 0)'

interface Job {
  command: string
  env: Variables
  cwd: string
  writable: string[]
  readOnly: string[]
  /** A file to show as /etc/passwd. */
  passwd?: string
  /** Their targets must be among the writable folders. */
  overlays?: Overlay[]
  network: boolean
  timeoutMs: number
  signal: AbortSignal
}

export type Jail = (job: Job) => Promise<ShellResult>

/** For `sandbox: off`: a clean environment and a deadline, but no boundary. */
export const noJail: Jail = ({ command, env, cwd, timeoutMs, signal }) =>
  launch({ argv: throughPipe(cwd, command), env, cwd, timeoutMs, signal })

/** A jail that has passed `selfTest`. If none does, this throws and never falls back to a weaker one. */
export async function provenJail(host: Host): Promise<Jail> {
  try {
    const bwrap = await obtainBubblewrap(host)
    const direct = bubblewrapJail(host, bwrap, false)
    const problem = await selfTest(direct, host)
    if (!problem) return direct
    // Ubuntu blocks user namespaces for ordinary users, but hosted runners have passwordless sudo.
    const viaSudo = bubblewrapJail(host, bwrap, true)
    if (!(await selfTest(viaSudo, host))) return viaSudo
    throw new Problem(problem)
  } catch (error) {
    host.signal.throwIfAborted()
    throw new Problem(
      `Nothing is built without a sandbox, and it did not start: ${messageOf(error)}. Use ubuntu-latest outside a container, or install bubblewrap and allow user namespaces. "sandbox: off" builds anyway, but lets code that the model wrote reach the job's secrets.`,
    )
  }
}

function bubblewrapJail(host: Host, bwrap: string, viaSudo: boolean): Jail {
  const { readOnly, hidden } = planMounts(host)
  // bwrap's own environment shows in /proc, so it must be clean too.
  const env = pick(host.env, BASIC_VARIABLES)
  const identity = [`--reuid=${process.getuid?.()}`, `--regid=${process.getgid?.()}`, '--clear-groups']
  // setpriv starts as root, so it is named by its full path: the sandbox's PATH has folders that the repo controls.
  const dropRoot = ['/usr/bin/setpriv', ...identity, '--inh-caps=-all', '--bounding-set=-all', '--no-new-privs', '--']
  const capabilities = viaSudo ? ['CAP_SETUID', 'CAP_SETGID', 'CAP_SETPCAP'] : []
  const bind = (flag: string, paths: string[]): string[] =>
    paths.flatMap((path) => [...(hidden.includes(dirname(path)) ? [] : ['--dir', dirname(path)]), flag, path, path])
  return (job) => {
    const options = [
      ...['--unshare-pid', '--unshare-ipc', '--unshare-uts', '--unshare-cgroup-try'],
      ...(viaSudo ? [] : ['--unshare-user', '--uid', `${process.getuid?.()}`, '--gid', `${process.getgid?.()}`]),
      ...(job.network ? [] : ['--unshare-net']),
      ...['--die-with-parent', '--new-session', '--cap-drop', 'ALL'],
      ...capabilities.flatMap((name) => ['--cap-add', name]),
      ...['--proc', '/proc', '--dev', '/dev'],
      ...['/tmp', '/dev/shm'].flatMap((path) => ['--perms', '1777', '--tmpfs', path]),
      ...bind('--ro-bind', readOnly),
      ...hidden.flatMap((path) => ['--tmpfs', path]),
      ...(job.passwd ? ['--ro-bind', job.passwd, '/etc/passwd'] : []),
      ...bind('--ro-bind', job.readOnly),
      ...bind('--bind', job.writable),
      '--clearenv',
      ...Object.entries(job.env).flatMap((pair) => ['--setenv', ...pair]),
    ]
    // The options go by stdin, which keeps the variables' values out of the process list and sudo's log.
    const input = options.map((option) => `${option}\0`).join('')
    const asRoot = ['sudo', '-n', 'bash', '-c', UNTIL_INPUT_CLOSES, `${Buffer.byteLength(input)}`]
    return launch({
      argv: [
        ...(viaSudo ? asRoot : []),
        ...withOverlays(job.overlays ?? [], viaSudo),
        ...[bwrap, '--args', '0', '--'],
        ...(viaSudo ? dropRoot : []),
        ...throughPipe(job.cwd, job.command),
      ],
      input,
      endsWithInput: viaSudo,
      env,
      cwd: '/',
      watch: host.scratch,
      timeoutMs: job.timeoutMs,
      signal: job.signal,
    })
  }
}

/** Why the jail cannot be trusted, or undefined when it hides our files, our processes and our network. */
async function selfTest(jail: Jail, host: Host): Promise<string | undefined> {
  const bait = join(host.scratch, 'canary')
  await writeFile(bait, '')
  const [pids, net] = await Promise.all([readlink('/proc/self/ns/pid'), readlink('/proc/self/ns/net')])
  const tests = [
    '[ ! -e "$BAIT" ]',
    `[ "$(id -u)" = ${process.getuid?.()} ]`,
    'pids=$(readlink /proc/self/ns/pid) && [ "$pids" != "$PIDS" ]',
    'net=$(readlink /proc/self/ns/net) && [ "$net" != "$NET" ]',
  ]
  const env = { ...pick(host.env, BASIC_VARIABLES), BAIT: bait, PIDS: pids, NET: net }
  const job = { command: tests.join(' && '), env, cwd: '/', writable: [], readOnly: [], network: false }
  const { passed, output, ending } = await jail({ ...job, timeoutMs: CANARY_TIMEOUT_MS, signal: host.signal })
  return passed ? undefined : clip(oneLine(output), 300) || `its self-test ended with ${ending}`
}
