import { setTimeout as sleep } from 'node:timers/promises'
import {
  approvedIssue,
  call,
  fix,
  INSTANT_COMMANDS,
  type Run,
  SAMPLE_FILES,
  startWorld,
} from '../../__tests__/stand-ins/index.js'
import { atMost, footprint, type Row, repeat } from './frame.js'

const ROUND_TRIP_MS = 100

export default async function* (): AsyncGenerator<Row> {
  yield footprint('A labelled issue to a pull request', await repeat(buildIssue))

  const one = await idle(1)
  yield* costs('1 idle repo', one)
  yield atMost('1 idle repo: wall time', one.median / 1000, 0.8, ' s')

  const fifty = await idle(50)
  yield* costs('50 idle repos', fifty)
  yield atMost('50 idle repos: wall time, start-up included', fifty.median / ROUND_TRIP_MS, 10, ' round trips')
  yield atMost('50 idle repos: peak memory', Math.max(...fifty.runs.map((run) => run.peakRssMb)), 200, ' MB')
}

function* costs(name: string, result: Awaited<ReturnType<typeof idle>>): Generator<Row> {
  const most = (amount: (run: Run) => number) => Math.max(...result.runs.map(amount))
  yield footprint(name, result)
  yield atMost(
    `${name}: model calls and clones`,
    most((run) => run.modelCalls.length + Number(run.cloned)),
    0,
  )
}

async function buildIssue() {
  const world = await startWorld({ repo: { files: SAMPLE_FILES }, script: fix })
  approvedIssue(world.repo)
  const run = await world.run({ mode: 'feature', ...INSTANT_COMMANDS }).finally(() => world.close())
  if (run.outputs.code !== 'FEATURE_OK') throw new Error(run.summary)
  return run
}

/** Every repo has open issues, and a labelled one that a pull request covers. In every tenth, another awaits an answer. */
async function idle(size: number) {
  const world = await startWorld({
    github: { latency: { perRequestMs: ROUND_TRIP_MS } },
    token: { kind: 'app' },
    script: () => call('finish', { outcome: 'needs-info', summary: 'Which page?' }),
  })
  const repos = Array.from({ length: size }, (_, index) =>
    world.github.addRepo(`acme/service-${index}`, { files: SAMPLE_FILES }),
  )
  for (const [index, repo] of repos.entries()) {
    for (let issue = 0; issue < 20; issue++) repo.addIssue()
    if (index % 10 === 0) repo.item(2).label('ai-build')
    repo.item(1).label('ai-build')
    repo.addPull({ body: 'Closes #1' })
  }
  const inputs = { mode: 'feature', repos: repos.map(({ fullName }) => fullName).join('\n'), 'setup-command': 'none' }
  const expecting = (status: string) => async () => {
    const run = await world.run(inputs, { event: { name: 'schedule' } })
    if (run.outputs.status !== status) throw new Error(`The run should have ended ${status}: ${run.summary}`)
    return run
  }
  // The first run asks the questions.
  await expecting('ok')()
  world.cache.intercept(() => sleep(ROUND_TRIP_MS))
  return repeat(expecting('skipped')).finally(() => world.close())
}
