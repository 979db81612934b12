import { execFile } from 'node:child_process'
import { Problem } from '../core/errors.js'
import { clip } from '../core/text/text.js'
import type { Variables } from './host.js'

const MAX_OUTPUT_BYTES = 64 * 1024 * 1024

export interface ProgramOptions {
  env: Variables
  signal?: AbortSignal
  cwd?: string
  input?: string | Buffer
  /** Exit codes besides 0 that are answers, not failures. */
  allow?: number[]
  /** Once it has printed this much, the program is stopped and its output so far is returned. */
  cutAtBytes?: number
}

/** Runs a trusted program of the host, such as git or tar, and returns what it printed. */
export function runProgram(file: string, args: string[], options: ProgramOptions): Promise<Buffer> {
  const { env, signal, cwd, input, allow = [], cutAtBytes } = options
  return new Promise((resolve, reject) => {
    const settings = { env, signal, cwd, encoding: 'buffer' as const, maxBuffer: cutAtBytes ?? MAX_OUTPUT_BYTES }
    const child = execFile(file, args, settings, (error, stdout, stderr) => {
      const cut = cutAtBytes !== undefined && error?.code === 'ERR_CHILD_PROCESS_STDIO_MAXBUFFER'
      if (!error || cut || allow.includes(error.code as number)) resolve(stdout)
      else if (signal?.aborted) reject(signal.reason)
      else if (error.code === 'ENOENT') reject(new Problem(`${file} is not on the runner's PATH. Install it first.`))
      else reject(new Problem(`${file} failed: ${clip(stderr.toString().trim() || String(error.code), 600)}`))
    })
    // A program may exit without reading its input; its exit code tells the story.
    child.stdin?.on('error', () => {}).end(input)
  })
}
