import { setTimeout as sleep } from 'node:timers/promises'
import pLimit from 'p-limit'
import {
  addPull,
  BOT,
  BUG,
  claimsCall,
  FALSE_ALARM,
  NO_CACHE,
  type Run,
  reviewOptions,
  startWorld,
  subjectOf,
} from '../../__tests__/stand-ins/index.js'
import { atLeast, atMost, type Benchmark, footprint, repeat } from './frame.js'

const CALL_MS = 1000
const REQUEST_MS = 100
const FILES = 10
const source = (n: number) => `export const value = ${n}\n`.repeat(60)
const pathOf = (n: number) => `src/part-${n % FILES}.js`

/** One claim in four is true, which takes a second call for its history. */
function rule(request) {
  const n = Number(/Claim (\d+)/.exec(subjectOf(request))[1])
  return claimsCall([
    { ...(n % 4 ? FALSE_ALARM : BUG), evidence: [{ path: pathOf(n), line: 1 + Math.floor(n / FILES) }] },
  ])
}

async function reviewed(threads: number, more = {}) {
  const world = await startWorld(reviewOptions({}, more))
  world.model.script = rule
  const files = Object.fromEntries(Array.from({ length: FILES }, (_, n) => [pathOf(n), source(n)]))
  const pull = addPull(world, { files })
  for (let n = 0; n < threads; n++) {
    const body = `Claim ${n}. ${'This may go wrong in production. '.repeat(40)}`
    pull.thread({ author: BOT, path: pathOf(n), line: 1 + Math.floor(n / FILES), body })
  }
  async function run(...args: Parameters<typeof world.run>) {
    const finished = await world.run(...args)
    const verdicts = finished.result.items.filter(({ verdict }) => verdict === 'confirmed' || verdict === 'refuted')
    if (verdicts.length !== threads || finished.outputs.status !== 'ok') throw new Error(finished.summary)
    return finished
  }
  return { world, pull, run }
}

const conversations = ({ modelCalls }: Run) => modelCalls.filter(({ turn }) => turn === 1)

async function* fortyClaims() {
  const { world, run } = await reviewed(40, { github: { latency: { perRequestMs: REQUEST_MS } } })
  world.cache.intercept(() => sleep(REQUEST_MS))
  const answering = (atOnce: number) => {
    const limit = pLimit(atOnce)
    world.model.script = (request) => limit(() => sleep(CALL_MS, rule(request)))
  }
  try {
    answering(Infinity)
    const together = await repeat(() => run({}, NO_CACHE))
    yield footprint('40 claims, 1 s a model call, 100 ms a request', together)
    const cold = conversations(together.runs[0]).filter(({ cachedBytes }) => cachedBytes === 0)
    yield atMost('Conversations that missed the shared prefix', cold.length, 1)

    answering(1)
    const inTurn = await run()
    yield {
      measure: 'The same with the model answering in turn, one run',
      value: `${(inTurn.wallMs / 1000).toFixed(2)} s`,
    }
    yield atLeast('Faster than in turn', inTurn.wallMs / together.median, 5, 'x')

    const idle = await repeat(run)
    yield footprint('Rerun with nothing changed, state from the cache', idle)
    yield atMost('Its wall time', idle.median / 1000, 0.8, ' s')
    yield atMost('Its model calls and clones', idle.runs[0].modelCalls.length + Number(idle.runs[0].cloned), 0)

    answering(Infinity)
    world.repo.commit('paging', { [pathOf(0)]: source(99) })
    yield atMost('Claims judged again after a push to the file of 4', conversations(await run()).length, 4)
  } finally {
    await world.close()
  }
}

async function* memory() {
  const { world, pull, run } = await reviewed(500)
  try {
    const cold = await run({ 'max-cost-usd': 50 })
    yield footprint('500 threads, one run', { runs: [cold], median: cold.wallMs, min: cold.wallMs, max: cold.wallMs })
    yield atMost('Peak memory, 500 threads all judged', cold.peakRssMb, 200, ' MB')
    const megabyte = `2027-01-02T03:04:05.6789012Z ${'compiling '.repeat(7)}\n`.repeat(10_000)
    const log = () => [...Array(50).fill(megabyte), '##[error]The last line\n']
    pull.checkRun({ name: 'test', conclusion: 'failure', log })
    const logged = await run()
    if (!logged.summary.includes('The last line')) throw new Error('The excerpt misses the error.')
    yield atMost('Peak memory, 500 saved verdicts and a 50 MB job log', logged.peakRssMb, 200, ' MB')
  } finally {
    await world.close()
  }
}

export default (async function* () {
  yield* fortyClaims()
  yield* memory()
} satisfies Benchmark)
