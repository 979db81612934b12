import { spawn } from 'node:child_process'
import { stripInvisible } from '../../core/text/hidden.js'
import { duration } from '../../core/time.js'
import type { Variables } from '../host.js'
import { watchHeadroom } from './headroom.js'

const HEAD_CHARS = 8000
const TAIL_CHARS = 400_000
const ENDLESS_OUTPUT_CHARS = 200_000_000
/** How long to wait for the pipes once the process is gone: a stray child may hold them open. */
const DRAIN_MS = 500

export interface ShellResult {
  passed: boolean
  /** How it ended, such as "exit code 1". */
  ending: string
  /** We ended it, as at a time-out. */
  stopped: boolean
  /** Both streams. Long output keeps its head and tail. */
  output: string
}

export interface Launch {
  argv: string[]
  env: Variables
  cwd: string
  input?: string
  timeoutMs: number
  signal: AbortSignal
  /**
   * A folder on the disk that the command writes to. If set, `watchHeadroom` guards memory and that disk. Linux only.
   */
  watch?: string
  /**
   * Keeps the command's input open, and stops the command by closing it. For those under sudo, which we cannot kill.
   */
  endsWithInput?: boolean
}

/** Runs a command that may misbehave: hang, print for ever, or leave children behind. */
export async function launch({
  argv: [program = '', ...args],
  env,
  cwd,
  input,
  timeoutMs,
  signal,
  watch,
  endsWithInput,
}: Launch): Promise<ShellResult> {
  signal.throwIfAborted()
  const child = spawn(program, args, { env, cwd, detached: true })
  let head = ''
  let tail = ''
  let printed = 0
  let stoppedFor: string | undefined
  const stop = (reason: string): void => {
    if (endsWithInput) child.stdin.destroy()
    else if (!stoppedFor && child.pid && child.exitCode === null) killGroup(child.pid)
    stoppedFor ??= reason
  }
  const keep = (text: string): void => {
    const room = Math.max(HEAD_CHARS - head.length, 0)
    head += text.slice(0, room)
    tail += text.slice(room)
    if (tail.length > 2 * TAIL_CHARS) tail = tail.slice(-TAIL_CHARS)
    printed += text.length
    if (printed > ENDLESS_OUTPUT_CHARS) stop('stopped for endless output')
  }
  const onAbort = (): void => stop('stopped with the run')
  const timer = setTimeout(() => stop(`timed out after ${duration(timeoutMs)}`), timeoutMs)
  const endWatch = watch && watchHeadroom(watch, stop)
  signal.addEventListener('abort', onAbort)
  for (const stream of [child.stdout, child.stderr]) stream.setEncoding('utf8').on('data', keep)
  child.stdin.on('error', () => {})
  if (endsWithInput) child.stdin.write(input ?? '')
  else child.stdin.end(input)
  const code = await new Promise<number | string>((resolve) => {
    child.on('error', (error) => resolve(error.message))
    child.on('close', (code, name) => resolve(code ?? `killed by ${name}`))
    child.on('exit', () => {
      if (child.pid) killGroup(child.pid)
      setTimeout(() => [child.stdout, child.stderr].map((stream) => stream.destroy()), DRAIN_MS).unref()
    })
  })
  clearTimeout(timer)
  if (endWatch) endWatch()
  signal.removeEventListener('abort', onAbort)
  signal.throwIfAborted()
  const missing = printed - head.length - tail.length
  return {
    passed: code === 0 && !stoppedFor,
    stopped: stoppedFor !== undefined,
    ending: stoppedFor ?? (typeof code === 'number' ? `exit code ${code}` : code),
    output: stripInvisible(missing > 0 ? `${head}\n[… ${missing} characters left out …]\n${tail}` : head + tail).trim(),
  }
}

function killGroup(pid: number): void {
  try {
    // Windows has no process groups.
    process.kill(process.platform === 'win32' ? pid : -pid, 'SIGKILL')
  } catch {
    // It has ended already.
  }
}
