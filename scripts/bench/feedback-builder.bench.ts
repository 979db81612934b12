import {
  call,
  calls,
  FIX,
  feedbackModel,
  finish,
  groupByTopic,
  INSTANT_COMMANDS,
  inTurn,
  judgingReports,
  NEW_TEST,
  type Run,
  report,
  SAMPLE_FILES,
  startFeed,
  startWorld,
} from '../../__tests__/stand-ins/index.js'
import { sum } from '../../src/core/collections.js'
import { installClaudeCode, LEANEST, runClaudeCode } from './claude-code.js'
import { atLeast, atMost, footprint, type Row, race, repeat } from './frame.js'

const ROUND_TRIP_MS = 100
const MODEL_CALL_MS = 1000
const TRIAGE_ONLY = { 'min-weight': 1_000_000 }

export default async function* (): AsyncGenerator<Row> {
  yield* firstRequest()
  yield* idle()
  yield* triage()
  yield* manyIssues()
  yield* longBuild()
  yield* ownWork()
}

/** Runs `work` in a fresh world, so that no run profits from the one before. */
async function inWorld<T>({ items = [report(1)], files = {}, scripts = {}, ...options }, work: (world) => Promise<T>) {
  const feed = await startFeed(items)
  const world = await startWorld({
    ...options,
    script: feedbackModel(scripts),
    repo: { files: { ...SAMPLE_FILES, ...files } },
    inputs: {
      mode: 'feedback-builder',
      'feedback-sources': feed.url,
      ...INSTANT_COMMANDS,
      'setup-command': ':',
    },
  })
  try {
    return await work({ ...world, feed })
  } finally {
    await Promise.all([world.close(), feed.close()])
  }
}

function expecting(code: string, run: Run) {
  if (run.outputs.code !== code) throw new Error(`The run should have ended ${code}: ${run.summary}`)
  return run
}

async function* firstRequest(): AsyncGenerator<Row> {
  const item = report(1, 'paging: `items.slice` ends early, so the second page is empty')
  const built = await repeat(() =>
    inWorld({ items: [item] }, async ({ run }) => expecting('FEEDBACK_OK_BUILT', await run())),
  )
  const { modelCalls } = built.runs[0]
  const [first] = modelCalls
  const builder = modelCalls.find(({ tools }) => tools.includes('finish'))
  yield footprint('One report to a pull request, tiny repo', built)
  yield atMost('First request, which is triage', first.bytes / 1000, 11, ' kB')
  yield atMost("The builder's first request", builder.bytes / 1000, 11, ' kB')

  const version = installClaudeCode()
  if (!version) return yield { measure: 'Claude Code', value: 'not run: it could not be installed from npm' }
  // The peer is told what our two conversations are told. Both then add their own tools and view of the repo.
  const job = [first.system, builder.system, JSON.stringify(item)].join('\n\n')
  const peer = await race({
    default: () => runClaudeCode(job, SAMPLE_FILES, []),
    leanest: () => runClaudeCode(job, SAMPLE_FILES, LEANEST),
  })
  for (const [name, { runs }] of Object.entries(peer)) {
    yield {
      measure: `Claude Code ${version}, ${name}: first request`,
      value: `${(runs[0].bytes / 1000).toFixed(2)} kB`,
    }
  }
}

async function* idle(): AsyncGenerator<Row> {
  const items = Array.from({ length: 20 }, (_, id) => report(id, `topic${id % 3} x`))
  const result = await inWorld({ items, github: { latency: { perRequestMs: ROUND_TRIP_MS } } }, async (world) => {
    expecting('FEEDBACK_OK_BUILT', await world.run({ 'max-prs': 3 }))
    const slow = () => new Promise((resolve) => setTimeout(resolve, ROUND_TRIP_MS))
    for (const server of [world.feed, world.cache]) server.intercept(slow)
    return repeat(async () => expecting('FEEDBACK_NO_NEW', await world.run()))
  })
  yield footprint('Idle', result)
  yield atMost('Idle: wall time', result.median / 1000, 0.8, ' s')
  yield atMost('Idle: GitHub requests', result.runs[0].requests.length, 5)
  yield atMost(
    'Idle: model calls and clones',
    sum(result.runs.map((run) => run.modelCalls.length + Number(run.cloned))),
    0,
  )
}

async function* triage(): AsyncGenerator<Row> {
  const items = () => Array.from({ length: 200 }, (_, id) => report(id, `topic${id % 25} is wrong in case ${id}`))
  const scripts = { group: groupByTopic, verdict: judgingReports() }
  const result = await repeat(() =>
    inWorld({ items: items(), scripts, model: { latencyMs: MODEL_CALL_MS } }, async ({ run, feed }) => {
      const first = expecting('FEEDBACK_OK_TRIAGED', await run(TRIAGE_ONLY))
      feed.items.push(report(200, 'topic7 once more'))
      return { ...first, later: await run(TRIAGE_ONLY) }
    }),
  )
  yield footprint('200 reports in 25 clusters, two turns a cluster', result)
  yield atMost('200 reports: wall time', result.median / MODEL_CALL_MS, 12, ' round trips')
  yield atMost('One more report: calls to cluster it and judge its cluster', result.runs[0].later.modelCalls.length, 3)
}

export async function* manyIssues(): AsyncGenerator<Row> {
  const run = await inWorld({}, async ({ repo, run }) => {
    for (let number = 1; number <= 2000; number++) repo.addIssue({ title: `topic${number % 25} x` }).comment('+1')
    return expecting('FEEDBACK_DRY_RUN', await run({ 'feedback-sources': 'issues', 'dry-run': true }))
  })
  const requests = run.requests.filter(({ kind }) => kind !== 'git')
  yield atMost(`${run.result.sources[0].total} open issues, read and triaged: API requests`, requests.length, 25)
}

async function* longBuild(): AsyncGenerator<Row> {
  const module = (id: number) =>
    Array.from({ length: 80 }, (_, line) => `export const value${line} = ${id} * ${line}`).join('\n')
  const files = Object.fromEntries(Array.from({ length: 28 }, (_, id) => [`lib/m${id}.js`, module(id)]))
  const builder = inTurn(...Object.keys(files).map((path) => call('read', { path })), calls([FIX, NEW_TEST]), finish())
  const result = await repeat(() =>
    inWorld({ files, scripts: { finish: builder } }, async ({ run }) => expecting('FEEDBACK_OK_BUILT', await run())),
  )
  const turns = result.runs[0].modelCalls.filter(({ tools }) => tools.includes('finish'))
  const share = sum(turns.map(({ cachedBytes }) => cachedBytes)) / sum(turns.map(({ bytes }) => bytes))
  yield footprint(`A build of ${turns.length} turns`, result)
  yield atLeast('Its input that repeats a cached prefix', 100 * share, 90, '%')
}

async function* ownWork(): AsyncGenerator<Row> {
  const source = (id: number) =>
    `export function f${id}(input) {\n${`  input += ${id}\n`.repeat(60)}  return input\n}\n`
  const files = Object.fromEntries(
    Array.from({ length: 10_000 }, (_, id) => [`pkg/p${id % 40}/d${id % 25}/f${id}.js`, source(id)]),
  )
  const result = await repeat(() => inWorld({ files }, async ({ run }) => expecting('FEEDBACK_OK_BUILT', await run())))
  yield footprint('One report to a pull request, 10,000 files', result)
  yield atMost('10,000 files: own work, clone included', result.median / 1000, 3, ' s')

  const items = ['a', 'b', 'c'].map((topic, id) => report(id, topic))
  const three = await inWorld({ items }, async ({ run }) => expecting('FEEDBACK_OK_BUILT', await run({ 'max-prs': 3 })))
  yield atMost(
    `Setups for ${three.result.pull_requests.length} builds in one repo`,
    three.log.match(/^Setup:/gm).length,
    1,
  )
}
