import { spawn } from 'node:child_process'
import { once } from 'node:events'
import { mkdirSync, mkdtempSync, realpathSync, rmSync, symlinkSync, writeFileSync } from 'node:fs'
import { homedir, tmpdir } from 'node:os'
import { dirname, join } from 'node:path'
import { onTestFinished } from 'vitest'
import { record } from '../../src/proof/results/recorder.js'

export interface Project {
  files: Record<string, string>
  command: string
  /** A folder that becomes its node_modules. */
  modules?: string
  /** Put first on PATH. */
  path?: string
  only?: string[]
  reportGlobs?: string[]
}

/** Halves the time that a short build takes. */
export const QUICK_JAVA = '-XX:TieredStopAtLevel=1 -XX:+UseSerialGC'

const NO_CALLING_HOME = {
  DO_NOT_TRACK: '1',
  DENO_NO_UPDATE_CHECK: '1',
  DOTNET_GENERATE_ASPNET_CERTIFICATE: 'false',
  DOTNET_CLI_TELEMETRY_OPTOUT: '1',
  DOTNET_CLI_WORKLOAD_UPDATE_NOTIFY_DISABLE: '1',
}

/** Writes a project, and runs its command under a recording, in an environment as bare as the sandbox's. */
export async function recorded({ files, command, modules, path, only, reportGlobs = [] }: Project) {
  const root = realpathSync(mkdtempSync(join(tmpdir(), 'recorded-')))
  onTestFinished(() => rmSync(root, { recursive: true, force: true }))
  const [tree, folder, home] = ['tree', 'results', 'home'].map((name) => join(root, name))
  for (const made of [tree, folder, home]) mkdirSync(made)
  for (const [file, text] of Object.entries(files)) {
    mkdirSync(dirname(join(tree, file)), { recursive: true })
    writeFileSync(join(tree, file), text)
  }
  if (modules) symlinkSync(modules, join(tree, 'node_modules'))
  const recording = await record(command, { folder, tree, files: Object.keys(files), only, reportGlobs })
  const env = {
    PATH: [path ?? [], process.env.PATH, join(tree, 'node_modules/.bin')].flat().join(':'),
    HOME: home,
    RUSTUP_HOME: process.env.RUSTUP_HOME ?? join(homedir(), '.rustup'),
    PYENV_ROOT: process.env.PYENV_ROOT,
    // Shared, as Go would otherwise compile its library for each project.
    GOCACHE: join(tmpdir(), 'feedback-action-go-cache'),
    // Java takes its home from /etc/passwd.
    GRADLE_USER_HOME: join(home, '.gradle'),
    JAVA_TOOL_OPTIONS: QUICK_JAVA,
    ...NO_CALLING_HOME,
    CI: 'true',
    LANG: 'C.UTF-8',
    NO_COLOR: '1',
    npm_config_update_notifier: 'false',
  }
  const child = spawn('bash', ['-c', recording.command], { cwd: tree, env, stdio: ['ignore', 'pipe', 'pipe'] })
  let output = ''
  for (const stream of [child.stdout, child.stderr]) {
    stream.on('data', (text) => {
      output += text
    })
  }
  const [status] = await once(child, 'close')
  const report = await recording.read()
  const lines = report.tests.map((test) => `${test.status} ${test.file ?? '?'}: ${test.name}`)
  return { ...report, lines, status, output, root, folder, read: recording.read }
}
