import { execFile, execFileSync } from 'node:child_process'
import { existsSync, mkdirSync, mkdtempSync, readFileSync, rmSync } from 'node:fs'
import { tmpdir } from 'node:os'
import { join } from 'node:path'
import { promisify } from 'node:util'
import { describeRequest, respond, say, serve, writeFiles } from '../../__tests__/stand-ins/index.js'

const HOME = join(import.meta.dirname, '../../node_modules/.cache/peers')
const PACKAGE = join(HOME, 'node_modules/@anthropic-ai/claude-code')

/** No tool beyond those that the job needs, and none of its optional features. */
export const LEANEST = ['--bare', '--tools', 'Read,Edit,Bash']

/** Installs the peer on first use, and gives its version. Undefined if it cannot be had. */
export function installClaudeCode() {
  try {
    mkdirSync(HOME, { recursive: true })
    const install = ['install', '--prefix', HOME, '--ignore-scripts', '@anthropic-ai/claude-code']
    if (!existsSync(PACKAGE)) execFileSync('npm', install, { stdio: 'ignore' })
    return JSON.parse(readFileSync(join(PACKAGE, 'package.json'), 'utf8')).version as string
  } catch {
    return undefined
  }
}

/** Runs it headless with a dummy key, against a loopback model that answers at once. */
export async function runClaudeCode(job: string, files: Record<string, string>, flags: string[]) {
  const model = await serve(
    (request) =>
      request.path === '/v1/messages' ? respond(request, say('Done.'), 'x', { input_tokens: 1 }) : { status: 404 },
    describeRequest,
  )
  const root = mkdtempSync(join(tmpdir(), 'peer-'))
  const cwd = join(root, 'api')
  writeFiles(cwd, files)
  const env = {
    PATH: process.env.PATH,
    HOME: root,
    ANTHROPIC_API_KEY: 'sk-ant-api03-dummy',
    ANTHROPIC_BASE_URL: model.url,
    // Whatever else it might want to send ends at the same loopback server.
    HTTPS_PROXY: model.url,
    NO_PROXY: '127.0.0.1',
    CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC: '1',
  }
  const args = [join(PACKAGE, 'cli-wrapper.cjs'), '--print', job, '--model', 'claude-sonnet-5-6', ...flags]
  const startedAt = performance.now()
  try {
    const running = promisify(execFile)(process.execPath, args, { cwd, env, timeout: 60_000 })
    running.child.stdin.end()
    await running
    const first = model.requests.find(({ tools }) => tools.length > 0)
    return { wallMs: performance.now() - startedAt, bytes: first.bytes }
  } finally {
    await model.close()
    rmSync(root, { recursive: true, force: true })
  }
}
