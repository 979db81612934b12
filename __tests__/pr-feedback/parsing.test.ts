import { Readable } from 'node:stream'
import { expect, test } from 'vitest'
import { headline, logExcerpt, ONLY_OUR_GATE } from '../../src/github/pulls/log-excerpt.js'
import { parseCount, probeSchema, selectFor } from '../../src/modes/pr-feedback/judge/data.js'

const noise = (lines, text = 'working') => Array(lines).fill(text)
const step = (script) => [`##[group]Run ${script}`, script, '##[endgroup]']
const EXIT = '##[error]Process completed with exit code 1.'
const GATE = '##[error]fail-on is P1, and 2 rows are at least that urgent.'
const OUR_STEP = [...step('feedback-action@v1'), ...noise(9, '##[error]A confirmed bug.'), GATE]

test.each([
  [
    'far above the exit',
    [...step('npm test'), ...noise(99), 'not ok 3 - pages', ...noise(300), EXIT],
    'not ok 3 - pages',
  ],
  [
    'after a step that only warned',
    [...step('npm ci'), 'Error: retrying', ...step('tsc'), 'a.ts: error TS2322: no', EXIT],
    'a.ts: error TS2322: no',
  ],
  [
    'after a passing test that names an error',
    [...step('t'), '✓ throws TypeError: x', ...noise(60), 'FAIL a.test.js', EXIT],
    'FAIL a.test.js',
  ],
  [
    'not in the script that the step echoes',
    [...step('make || echo ERROR'), 'make: no rule', EXIT],
    'Process completed with exit code 1.',
  ],
  ['after our own fail-on', [...OUR_STEP, ...step('npm test'), 'FAIL a.test.js', EXIT], 'FAIL a.test.js'],
  ['given by an action', [...step('lint@v1'), ...noise(80), '##[error]Tabs in a.js', ...noise(80)], 'Tabs in a.js'],
  [
    'with no mark from the runner',
    [...step('go test'), ...noise(80), 'panic: nil map', ...noise(80)],
    'panic: nil map',
  ],
])('a log excerpt holds an error %s', async (_, lines, expected) => {
  const log = [...lines, 'Post job cleanup.', ...noise(200, 'cleaning')].map(
    (line) => `2027-01-02T03:04:05.6Z ${line}\r\n`,
  )
  const excerpt = await logExcerpt(Readable.from(log.join('').match(/[\s\S]{1,37}/g)))
  expect(headline(excerpt)).toBe(expected)
  expect(excerpt.split('\n').length).toBeLessThanOrEqual(50)
  expect(excerpt).not.toMatch(/cleaning|2027/)
})

test('a job that only our fail-on failed is known by its log, whatever that step annotated', async () => {
  const log = [...OUR_STEP, ...step('echo done'), 'Error: only printed', 'Post job cleanup.'].join('\r\n')
  expect(await logExcerpt(Readable.from([log]))).toBe(ONLY_OUR_GATE)
})

test.each([
  [{ test: 'null' }, 't.owner IS NULL'],
  [{ test: 'equals', value: 'on hold' }, "t.owner = 'on hold'"],
  [{ test: 'equals', value: false, column: 'isLive' }, 't."isLive" = false'],
  [
    { test: 'dangling', target: { table: 'app.users', column: 'id' } },
    't.owner IS NOT NULL AND NOT EXISTS (SELECT 1 FROM app.users r WHERE r.id = t.owner)',
  ],
])('SQL for %j', (probe, condition) => {
  expect(selectFor(probeSchema.parse({ table: 'runs', column: 'owner', ...probe }))).toBe(
    `SELECT COUNT(CASE WHEN ${condition} THEN 1 END) AS matching, COUNT(*) AS total FROM runs t;\n`,
  )
})

test.each([
  { table: 'runs; select 1' },
  { column: 'a b' },
  { column: 'owner\n' },
  { value: "it's" },
  { value: 'a\\' },
  { value: undefined },
  { test: 'dangling' },
])('a probe with %j is refused', (change) => {
  const probe = { table: 'runs', column: 'owner', test: 'equals', value: 'a' }
  expect([probe, { ...probe, ...change }].map((each) => probeSchema.safeParse(each).success)).toEqual([true, false])
})

test.each([
  ['3|250', true],
  [' matching | total \n----------+-------\n        3 |   250\n(1 row)', true],
  ['Warning 1287: old client\nmatching\ttotal\n3\t250', true],
  ['"matching","total"\n"3","250"', true],
  ['[{"matching": 3, "total": "250"}]', true],
  ['250|3', false],
  ['3.250', false],
  ['', false],
])('the count in %j', (output, found) => {
  expect(parseCount(output)).toEqual(found ? { matching: 3, total: 250 } : undefined)
})
