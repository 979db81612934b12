import { execFileSync, spawn } from 'node:child_process'
import { once } from 'node:events'
import { existsSync, readFileSync } from 'node:fs'
import { join } from 'node:path'
import { createInterface } from 'node:readline'
import { fileURLToPath } from 'node:url'
import { parse } from 'yaml'
import { claimFolders, handOver, writeFiles } from './runner-folders.js'
import { parseLog, parseVariables } from './runner-protocol.js'

export interface ActionOptions {
  inputs: Record<string, string | number | boolean | undefined>
  repository: string
  github: { serverUrl: string; apiUrl: string; graphqlUrl: string }
  /** Applied last; `undefined` removes a variable. */
  env?: Record<string, string | undefined>
  event?: { name: string; payload?: object }
  actor?: string
  /** As actions/checkout leaves them: they are the commit that the workflow runs on. */
  workspaceFiles?: Record<string, string | Buffer>
  /** Put in the workspace by a later step. */
  downloadedFiles?: Record<string, string | Buffer>
  homeFiles?: Record<string, string | Buffer>
  entry?: string
  actionFile?: string
  /** A scratch folder for the job, when its paths must be known beforehand. `cleanUp` deletes it. */
  root?: string
  uid?: number
  /** The command line that starts Node. */
  node?: string[]
}

const PROJECT = fileURLToPath(new URL('../..', import.meta.url))
const INHERITED = `PATH NODE_EXTRA_CA_CERTS SSL_CERT_FILE SSL_CERT_DIR REQUESTS_CA_BUNDLE CURL_CA_BUNDLE GIT_SSL_CAINFO
  PIP_CERT`.split(/\s+/)
const COMMAND_FILES = ['GITHUB_OUTPUT', 'GITHUB_STEP_SUMMARY', 'GITHUB_ENV', 'GITHUB_PATH', 'GITHUB_STATE']
/** GitHub starts the action with an older Node than the project is developed on. `ACTION_NODE` is the path of that one. */
const NODE_PROGRAM = process.env.ACTION_NODE ?? process.execPath
/** Optimising the HTTP parser's WebAssembly takes a tenth of a short run's CPU. Benchmarks still pay that. */
const NODE = [NODE_PROGRAM, ...(process.env.VITEST ? ['--liftoff-only'] : [])]
let lastRunId = Date.now()

const readIfThere = (path?: string) => (path && existsSync(path) ? readFileSync(path, 'utf8') : undefined)
const parseIfThere = (json?: string) => (json ? JSON.parse(json) : undefined)

// On Linux maxRSS starts from the size of the process that forked us, so VmHWM is read instead.
const memoryProbe = (file: string) => `
  import { readFileSync, writeFileSync } from 'node:fs'
  process.on('exit', () => writeFileSync(${JSON.stringify(file)}, process.platform === 'linux'
    ? /VmHWM:\\s*(\\d+)/.exec(readFileSync('/proc/self/status', 'utf8'))[1]
    : String(process.resourceUsage().maxRSS)))`

function inputVariables({ inputs, actionFile = join(PROJECT, 'action.yml') }: ActionOptions) {
  const declared: Record<string, { default?: unknown }> = parse(readFileSync(actionFile, 'utf8')).inputs
  const unknown = Object.keys(inputs).filter((name) => !Object.hasOwn(declared, name))
  if (unknown.length > 0) throw new Error(`action.yml has no input ${unknown.join(', ')}`)
  return Object.fromEntries(
    Object.entries(declared).map(([name, input]) => {
      const fallback = String(input.default ?? '')
      return [`INPUT_${name.toUpperCase()}`, String(inputs[name] ?? (fallback.includes('${{') ? '' : fallback))]
    }),
  )
}

function jobVariables({ repository, github, event, actor = 'maintainer' }: ActionOptions) {
  const runId = String(++lastRunId)
  return {
    CI: 'true',
    RUNNER_OS: { darwin: 'macOS', win32: 'Windows' }[process.platform] ?? 'Linux',
    GITHUB_ACTIONS: 'true',
    GITHUB_ACTION: 'feedback',
    GITHUB_WORKFLOW: 'Feedback',
    GITHUB_JOB: 'feedback',
    GITHUB_RUN_ID: runId,
    GITHUB_RUN_NUMBER: '1',
    GITHUB_RUN_ATTEMPT: '1',
    GITHUB_ACTOR: actor,
    GITHUB_TRIGGERING_ACTOR: actor,
    GITHUB_EVENT_NAME: event?.name ?? 'workflow_dispatch',
    GITHUB_REPOSITORY: repository,
    GITHUB_REPOSITORY_OWNER: repository.split('/')[0],
    GITHUB_REF: 'refs/heads/main',
    GITHUB_REF_NAME: 'main',
    GITHUB_REF_TYPE: 'branch',
    GITHUB_SERVER_URL: github.serverUrl,
    GITHUB_API_URL: github.apiUrl,
    GITHUB_GRAPHQL_URL: github.graphqlUrl,
  }
}

function checkOut(cwd: string, files: ActionOptions['workspaceFiles']) {
  writeFiles(cwd, files)
  const script =
    'git init -q && git add -f . && git -c user.name=ci -c user.email=ci@example.com commit-tree -m ci $(git write-tree)'
  return execFileSync('sh', ['-c', script], { cwd, encoding: 'utf8' }).trim()
}

/** Starts the bundle as the Actions runner does. Its folders last until `cleanUp` or the next run. */
export function startAction(options: ActionOptions) {
  const { entry = join(PROJECT, 'dist/index.js'), uid } = options
  const inputs = inputVariables(options)
  const { dirs, release, cleanUp } = claimFolders(options.repository.split('/')[1], options.root)
  const commandDir = join(dirs.temp, '_runner_file_commands')
  const memoryFile = join(commandDir, 'peak-rss')
  const sha = options.workspaceFiles && checkOut(dirs.workspace, options.workspaceFiles)
  writeFiles(dirs.workspace, options.downloadedFiles)
  writeFiles(dirs.home, options.homeFiles)
  writeFiles(commandDir, Object.fromEntries(COMMAND_FILES.map((name) => [name, ''])))
  writeFiles(dirs.temp, { '_github_workflow/event.json': JSON.stringify(options.event?.payload ?? {}) })
  if (uid !== undefined) handOver(dirs.root, uid)

  const env: NodeJS.ProcessEnv = {
    ...Object.fromEntries(INHERITED.map((name) => [name, process.env[name]])),
    ...Object.fromEntries(COMMAND_FILES.map((name) => [name, join(commandDir, name)])),
    ...jobVariables(options),
    GITHUB_SHA: sha,
    HOME: dirs.home,
    RUNNER_TEMP: dirs.temp,
    GITHUB_WORKSPACE: dirs.workspace,
    GITHUB_EVENT_PATH: join(dirs.temp, '_github_workflow/event.json'),
    ...inputs,
    ...options.env,
  }
  const preload = `data:text/javascript,${encodeURIComponent(memoryProbe(memoryFile))}`
  const startedAt = performance.now()
  const [program, ...leading] = options.node ?? NODE
  const child = spawn(program, [...leading, '--import', preload, entry], {
    cwd: dirs.workspace,
    env,
    uid,
    gid: uid,
    stdio: ['ignore', 'pipe', 'pipe'],
  })
  const streams = { stdout: '', stderr: '' }
  const lines: string[] = []
  for (const name of ['stdout', 'stderr'] as const) {
    child[name].setEncoding('utf8').on('data', (text) => {
      streams[name] += text
    })
    createInterface({ input: child[name], crlfDelay: Infinity }).on('line', (line) => lines.push(line))
  }

  const finished = once(child, 'close')
    .then(([exitCode, signal]) => {
      const outputs = parseVariables(readIfThere(env.GITHUB_OUTPUT) ?? '')
      return {
        exitCode: exitCode as number | null,
        signal: signal as NodeJS.Signals | null,
        ...streams,
        ...parseLog(lines.join('\n')),
        outputs,
        result: parseIfThere(readIfThere(outputs['result-file'])),
        errors: parseIfThere(outputs.errors),
        summary: readIfThere(env.GITHUB_STEP_SUMMARY) ?? '',
        patch: readIfThere(outputs['patch-file']),
        wallMs: performance.now() - startedAt,
        /** NaN when the process was killed. */
        peakRssMb: Number(readIfThere(memoryFile)) / 1024,
        env,
        dirs,
        cleanUp,
      }
    })
    .finally(release)
  return { child, finished, dirs }
}

export const runAction = async (options: ActionOptions) => startAction(options).finished
