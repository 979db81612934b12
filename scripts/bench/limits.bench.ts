import {
  byRole,
  call,
  finish,
  fixTheBug,
  inTurn,
  QUICK_COMMANDS,
  reportsIn,
  SAMPLE_FILES,
  startFeed,
  startWorld,
} from '../../__tests__/stand-ins/index.js'
import { digest } from '../../src/core/text/text.js'
import { stamp, stampMarker } from '../../src/record/stamp.js'
import { atMost, type Row, repeat, seconds } from './frame.js'
import { textRows } from './worst-text.js'

const MB = 1024 * 1024
const times = <T>(length: number, make: (index: number) => T) => Array.from({ length }, (_, index) => make(index))
const report = (id: number) => ({
  id,
  kind: 'bug',
  title: `Page ${id} is short`,
  body: 'Rows are missing. '.repeat(20),
})

const group = (request) =>
  call('group', { clusters: [{ slug: 'paging', reports: reportsIn(request).map(({ report }) => report) }] })
const verdict = inTurn(
  call('read', { path: 'src/page.js' }),
  call('verdict', {
    verdict: 'BUILD',
    note: 'It ends early.',
    slug: 'paging',
    evidence: [{ path: 'src/page.js', line: 2 }],
  }),
)

/** Runs feedback-builder in a new world each time, and insists on the outcome that is being timed. */
async function measure(
  expected: RegExp,
  { body = JSON.stringify([report(0)]), files = {}, command = '', fill = (_repo, _source) => {} },
) {
  const builder = command ? inTurn(call('shell', { command }), finish(), finish(), finish()) : fixTheBug
  const timing = await repeat(async () => {
    const feed = await startFeed(() => ({ status: 200, body }))
    const world = await startWorld({
      script: byRole({ group, verdict, finish: builder }),
      repo: { files: { ...SAMPLE_FILES, ...files } },
    })
    try {
      fill(world.repo, feed.url)
      const run = await world.run({ mode: 'feedback-builder', 'feedback-sources': feed.url, ...QUICK_COMMANDS })
      const outcome = `${run.outputs.code} ${run.outputs.errors}`
      if (!expected.test(outcome)) throw new Error(`Expected ${expected}, but got ${outcome}`)
      return { wallMs: run.wallMs, peakRssMb: run.peakRssMb }
    } finally {
      await Promise.all([world.close(), feed.close()])
    }
  })
  return { ...timing, megabytes: Math.ceil(Math.max(...timing.runs.map(({ peakRssMb }) => peakRssMb))) }
}

const REFUSALS = {
  'a source over 50 MB': [/50 MB/, () => ({ body: `["${'a'.repeat(60 * MB)}"]` })],
  'a source nested 40 million deep': [/100 levels/, () => ({ body: '['.repeat(40 * MB) })],
  'a source of 24 million values': [/2,000,000 values/, () => ({ body: `[${'1,'.repeat(24 * MB)}1]` })],
  'a source of 900,000 items': [/100,000 items/, () => ({ body: JSON.stringify(times(900_000, (id) => ({ id }))) })],
  'a change of 5,000 files, three times': [/limit is 50/, () => ({ command: 'touch f{1..5000}' })],
  'a change of a million lines, three times': [/2,000 lines/, () => ({ command: 'seq 1000000 > a' })],
  'the same in a binary file': [/2,000 lines/, () => ({ command: "(printf '\\0'; seq 1000000) > a" })],
  'a change of 5 GB, three times': [/10 MB/, () => ({ command: 'truncate -s 5G a' })],
} as const

const BUILT = /FEEDBACK_OK_BUILT \[\]/
const JOBS = {
  reports: [2000, BUILT, (size) => ({ body: JSON.stringify(times(size, report)) })],
  'reports, the most allowed': [100_000, BUILT, (size) => ({ body: JSON.stringify(times(size, report)) })],
  files: [
    50_000,
    BUILT,
    (size) => ({ files: Object.fromEntries(times(size, (n) => [`lib/${n % 500}/${n}.txt`, `${n % 100}\n`])) }),
  ],
  'closed pull requests': [
    30_000,
    BUILT,
    (size) => ({ fill: (repo) => times(size, () => repo.addPull({ state: 'closed' })) }),
  ],
  'declined reports, with no cache': [
    2000,
    /FEEDBACK_NO_NEW \[\]/,
    (size) => ({
      body: JSON.stringify(times(size, report)),
      fill: (repo, source) => times(size, (id) => decline(repo, source, id)),
    }),
  ],
} as const

function decline(repo, source: string, id: number) {
  const work = { mode: 'feedback-builder', name: `page-${id}`, keys: [digest(source, String(id))] }
  repo.addPull({ state: 'closed', labels: ['agent-feedback'], body: stampMarker(stamp(work, 'checks')) })
}

const FORMATS = {
  JSON: (rows) => JSON.stringify(rows),
  'JSON Lines': (rows) => rows.map((row) => JSON.stringify(row)).join('\n'),
  CSV: (rows) => [Object.keys(rows[0]), ...rows.map(Object.values)].map((cells) => cells.join(',')).join('\n'),
}

export async function* largestSources(): AsyncGenerator<Row> {
  for (const [name, write] of Object.entries(FORMATS)) {
    const { megabytes } = await measure(BUILT, { body: write(times(100_000, report)) })
    yield atMost(`100,000 reports as ${name}, to a pull request: memory`, megabytes, 400, ' MB')
  }
}

export default async function* limits(): AsyncGenerator<Row> {
  yield* textRows()
  yield* largestSources()
  for (const [name, [expected, setting]] of Object.entries(REFUSALS)) {
    const run = await measure(expected, setting())
    const target = { text: '5 s and 512 MB', met: run.median <= 5000 && run.megabytes <= 512 }
    yield { measure: `Refuses ${name}`, value: `${seconds(run)}, ${run.megabytes} MB`, target }
  }
  for (const [name, [size, expected, setting]] of Object.entries(JOBS)) {
    const [small, large] = [await measure(expected, setting(size / 10)), await measure(expected, setting(size))]
    yield { measure: `${size.toLocaleString('en-US')} ${name}`, value: `${seconds(large)}, ${large.megabytes} MB` }
    yield atMost('  time, against a tenth of that', large.median / small.median, 10, 'x')
    yield atMost('  memory, against a tenth of that', large.megabytes / small.megabytes, 10, 'x')
  }
}
