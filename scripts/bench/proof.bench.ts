import { execFileSync } from 'node:child_process'
import { mkdtempSync, readdirSync, rmSync } from 'node:fs'
import { tmpdir } from 'node:os'
import { join } from 'node:path'
import { setTimeout as sleep } from 'node:timers/promises'
import {
  approvedIssue,
  fix,
  INSTANT_COMMANDS,
  type Run,
  SAMPLE_FILES,
  startWorld,
  type WorldOptions,
} from '../../__tests__/stand-ins/index.js'
import { atMost, footprint, type Row, repeat } from './frame.js'

const SUITE_FILES = 60
const MODEL_MS = 25_000
/** Real packages that come to about 60,000 files. */
const HEAVY_PACKAGES = [
  '@mui/icons-material@7.1.0',
  'date-fns@4.1.0',
  'core-js@3.42.0',
  'rxjs@7.8.2',
  '@tabler/icons@3.31.0',
]

export default async function* (): AsyncGenerator<Row> {
  yield* waiting()
  yield* ownWork()
}

async function build(options: WorldOptions, inputs = {}) {
  const world = await startWorld({ script: fix, ...options })
  approvedIssue(world.repo)
  const run = await world.run({ mode: 'feature', ...inputs }).finally(() => world.close())
  if (run.result.repos[0].proof !== 'red-green') throw new Error(run.summary)
  return run
}

/** How long a step took, as the log has it. */
const msOf = (step: string, { log }: Run) =>
  1000 * Number(new RegExp(`^${step}: passed in ([\\d.]+) s`, 'm').exec(log)[1])
const median = (values: number[]) => values.toSorted((a, b) => a - b)[values.length >> 1]

/** A vitest project, installed from the registry, whose suite keeps the cores busy. */
async function* waiting(): AsyncGenerator<Row> {
  const busy = "import { test } from 'vitest'\ntest('busy', () => { for (let i = 0, x = 0; i < 1e8; i++) x ^= i })\n"
  const files = {
    ...Object.fromEntries(Array.from({ length: SUITE_FILES }, (_, id) => [`test/busy-${id}.test.js`, busy])),
    'src/page.js': SAMPLE_FILES['src/page.js'],
    'package.json': JSON.stringify({
      type: 'module',
      scripts: { test: 'vitest run' },
      devDependencies: { vitest: '4' },
    }),
  }
  for (const modelMs of [MODEL_MS, 0]) {
    const script = async (request) => {
      if (request.turn === 1) await sleep(modelMs)
      return JSON.parse(JSON.stringify(fix(request)).replace('node:test', 'vitest'))
    }
    const result = await repeat(() => build({ repo: { files }, script }))
    const suites = result.runs.map(
      (run) => (run.wallMs - msOf('Setup', run) - modelMs) / msOf('Checks on the base', run),
    )
    const suite = median(result.runs.map((run) => msOf('Checks on the base', run))) / 1000
    yield footprint(`A vitest suite of ${suite} s, and a model that takes ${modelMs / 1000} s`, result)
    const row = atMost('The wait beyond setup and the model', median(suites), 1.3, ' runs of the suite')
    // With a model that takes no time, the base has nothing to run beside.
    yield modelMs > 0 ? row : { ...row, target: undefined }
  }
}

async function* ownWork(): AsyncGenerator<Row> {
  const cwd = mkdtempSync(join(tmpdir(), 'bench-install-'))
  try {
    execFileSync(
      'npm',
      ['install', '--silent', '--ignore-scripts', '--legacy-peer-deps', '--prefix', '.', ...HEAVY_PACKAGES],
      { cwd },
    )
    const entries = readdirSync(join(cwd, 'node_modules'), { recursive: true, withFileTypes: true })
    execFileSync('tar', ['-cf', 'installed.tar', 'node_modules'], { cwd })
    // Unpacking them is the quickest way to write them once.
    const inputs = { ...INSTANT_COMMANDS, 'setup-command': `tar -xof ${cwd}/installed.tar`, 'sandbox-paths': cwd }
    const result = await repeat(() => build({ repo: { files: SAMPLE_FILES } }, inputs))
    const bare = await repeat(() => build({ repo: { files: SAMPLE_FILES } }, { ...inputs, 'setup-command': ':' }))
    const writing = median(result.runs.map((run) => msOf('Setup', run)))
    const own = median(result.runs.map((run) => run.wallMs - msOf('Setup', run)))
    yield footprint(`A build with ${entries.filter((entry) => entry.isFile()).length} installed files`, result)
    yield { measure: 'Writing them once', value: `${writing / 1000} s` }
    yield { measure: 'All else, start-up and clean-up included', value: `${(own / 1000).toFixed(1)} s` }
    yield footprint('The same build with nothing installed', bare)
    yield atMost('Own work that they add, against writing them once', (own - bare.median) / writing, 1, 'x')
  } finally {
    rmSync(cwd, { recursive: true, force: true })
  }
}
