// The reports in fixtures/reports are what the real runners wrote for the samples in __tests__/toolchains.
import { execFileSync } from 'node:child_process'
import { mkdtempSync, readFileSync, rmSync, symlinkSync } from 'node:fs'
import { tmpdir } from 'node:os'
import { join } from 'node:path'
import { expect, onTestFinished, test } from 'vitest'
import { readReports } from '../../src/proof/results/reports.js'
import { writeFiles } from '../stand-ins/runner-folders.js'

const FIXTURES = '__tests__/fixtures/reports'
const [CART, PAGE] = ['test/cart.test.js', 'test/page.test.js']
const JAVA = 'cart/src/test/java/shop/CartTest.java'
const BROKEN_JAVA = 'page/src/test/java/shop/BrokenTest.java'

const cart = (file: string, [adds, totals, later] = ['cart > adds', 'cart > totals', 'cart > later']) => [
  `passed ${file}: ${adds}`,
  `failed ${file}: ${totals}`,
  `skipped ${file}: ${later}`,
]
const TURNS = `passed ${PAGE}: turns`
const JAVASCRIPT = [...cart(CART), TURNS, TURNS]
const JUNIT = cart(JAVA, ['shop.CartTest > adds', 'shop.CartTest > totals', 'shop.CartTest > later'])
const GO = cart('cart_test.go', ['TestCart/adds', 'TestCart/totals', 'TestCart/later'])
const GO_PAGE = ['passed page/page_test.go: TestTurns', 'passed page/other_test.go: TestCart']

const linesOf = ({ tests }) => tests.map(({ status, file = '?', name }) => `${status} ${file}: ${name}`)

test.each([
  ['ava', [...cart(CART), TURNS]],
  ['bun', JAVASCRIPT, 'test/broken.test.js'],
  ['deno', JAVASCRIPT],
  ['deno-unloaded', [], 'test/broken.test.js'],
  ['jest', JAVASCRIPT, 'test/broken.test.js'],
  ['node-tap', JAVASCRIPT],
  ['go', [...GO, ...GO_PAGE]],
  ['go-exit', [...GO, ...GO_PAGE, 'failed quit_test.go: TestExits']],
  ['go-unloaded', GO, 'page/broken_test.go'],
  [
    'cargo',
    [
      ...cart('src/cart.rs', ['cart::tests::refuses', 'cart::tests::totals', 'cart::tests::later']),
      'passed src/lib.rs: open (doctest)',
      'passed tests/page.rs: turns',
      'passed tests/shelf.rs: holds',
      'passed price-list/src/lib.rs: rounds',
      'passed price-list/tests/page.rs: turns',
    ],
  ],
  ['cargo-unloaded', [], 'tests/broken.rs'],
  ['maven', JUNIT, BROKEN_JAVA],
  ['gradle', JUNIT, BROKEN_JAVA],
  [
    'phpunit',
    [
      ...cart(
        'tests/CartTest.php',
        ['Adds', 'Totals', 'Later'].map((name) => `Shop.CartTest > test${name}`),
      ),
      'passed tests/PageTest.php: Shop.PageTest > testTurns',
    ],
  ],
  [
    'dotnet',
    [
      ...cart('CartTests.cs', ['Shop.CartTests > Adds', 'Shop.CartTests > Totals', 'Shop.CartTests > Later']),
      'passed PageTests.cs: Shop.PageTests > Turns',
    ],
  ],
  ['dotnet-unloaded', [], 'BrokenTests.cs'],
  ['ctest', ['passed tests/adds.c: adds', 'failed tests/totals.c: totals', 'skipped tests/later.c: later']],
  ['ctest-unloaded', [], 'tests/broken.c'],
])('the %s report is read', async (runner, expected, unloaded?: string) => {
  const files = [...new Set(expected.map((line) => / (.*?): /.exec(line)[1])), ...(unloaded ? [unloaded] : [])]
  const report = await readReports(join(FIXTURES, runner), '/repo', files)
  expect(linesOf(report).sort()).toEqual(expected.toSorted())
  expect(report.loadFailures).toEqual(unloaded ? [{ file: unloaded, message: expect.stringMatching(/missing/i) }] : [])
  for (const { failure } of report.tests.filter(({ name }) => /totals/i.test(name))) {
    expect(failure.slice(0, 400)).toMatch(/41.*42|42.*41/s)
    expect(failure).not.toContain('/repo/')
  }
})

function folderWith(reports: Record<string, string>) {
  const folder = mkdtempSync(join(tmpdir(), 'reports-'))
  onTestFinished(() => rmSync(folder, { recursive: true }))
  writeFiles(folder, reports)
  return folder
}

const read = (reports: Record<string, string>) => readReports(folderWith(reports), '/repo', [CART, PAGE])
const junit = (inside = '') => `<testsuite><testcase classname="${CART}" name="adds">${inside}</testcase></testsuite>`
const DENO = readFileSync(join(FIXTURES, 'deno/report.junit'), 'utf8')

test.each([
  [
    'plain TAP',
    { 'output.stdout': '> npm test\n1..3\nok 1 adds\nnot ok 2 totals\nok 3 later # skip soon\n' },
    ['passed ?: adds', 'failed ?: totals', 'skipped ?: later'],
  ],
  [
    'TAP from a loop over files',
    { 'output.stdout': `TAP version 13\nok - ${CART}\nnot ok - ${PAGE}\n` },
    [`passed ${CART}: ${CART}`, `failed ${PAGE}: ${PAGE}`],
  ],
  [
    'the same, with a progress bar and other odd line ends',
    { 'output.stdout': `TAP version 13\r\n10%\r100%\nok - ${CART}\r\na\u2028b\nnot ok - ${PAGE}\n` },
    [`passed ${CART}: ${CART}`, `failed ${PAGE}: ${PAGE}`],
  ],
  [
    'the same, with output as comments',
    { 'output.stdout': `TAP version 13\n# Started\nok - ${CART}\n# .\nnot ok - ${PAGE}\n` },
    [`passed ${CART}: ${CART}`, `failed ${PAGE}: ${PAGE}`],
  ],
  [
    'the same, where a file did not compile',
    { 'output.stdout': `1..2\nok - ${CART}\nnot ok - ${PAGE}\n`, 'output.stderr': `${PAGE}(1,1): error TS1: no\n` },
    [`passed ${CART}: ${CART}`],
  ],
  [
    'the same, where another file ran and failed',
    { 'output.stdout': `1..2\nnot ok - ${CART}\n${PAGE}(1,1): error TS1: no\nnot ok - ${PAGE}\n` },
    [`failed ${CART}: ${CART}`],
  ],
  [
    'the same, where what did not compile is no test',
    { 'output.stdout': `1..1\n${PAGE}(1,1): error TS1: no\nnot ok - ${CART}\n` },
    [],
  ],
  [
    'a CTest program that did not print what it had to',
    {
      'output.stdout':
        '1/1 Test #1: unit .....***Failed  Required regular expression not found. Regex=[Failed: 0\nFine\n]  0.16 sec\n',
    },
    ['failed ?: unit'],
  ],
  [
    "node:test's TAP, with a suite and a file that ran no test",
    {
      'output.stdout': `TAP version 13\n# Subtest: cart\n    ok 1 - adds\n      ---\n      duration_ms: 1\n      ...\n    1..1\nok 1 - cart\nok 2 - ${PAGE}\n  ---\n  duration_ms: 9\n  ...\n1..2\n`,
    },
    ['passed ?: cart > adds'],
  ],
  ['a line that only looks like TAP', { 'output.stdout': 'ok example.com/shop 0.01s\n' }, []],
  ['a file from test-report', { 'left.named': junit() }, [`passed ${CART}: adds`]],
  [
    'a file from test-report that repeats a runner',
    { 'a.junit': junit(), 'b.named': junit() },
    [`passed ${CART}: adds`],
  ],
  [
    'a test that fails in one of two runs',
    { 'a.junit': junit('<error/>'), 'b.junit': junit() },
    [`failed ${CART}: adds`],
  ],
  [
    'a name with a control character, as Bun writes it',
    { 'a.bun': `\n[JUnit report]\n${junit().replace('adds', 'adds&#0;\0')}` },
    [expect.stringContaining(`passed ${CART}: adds`)],
  ],
  ['a test that is named after a fixture', { 'a.junit': junit().replace('adds', PAGE) }, [`passed ${CART}: ${PAGE}`]],
  ['a script that stands in as a test', { 'a.junit': junit('<failure/>').replace('adds', CART) }, []],
  ['a report that is cut short', { 'a.junit': DENO.slice(0, -30) }, []],
  ['XML that declares entities', { 'a.junit': `<!DOCTYPE a [<!ENTITY b "c">]>${junit()}` }, []],
  [
    "jest-junit's stand-in for a file that did not load",
    {
      'a.named':
        '<testsuite><testcase classname="Test suite failed to run" name="a.js"><error/></testcase></testsuite>',
    },
    [],
  ],
  [
    'a test that was started and never ended',
    { 'a.events': `{"status":"started","names":["adds"],"file":"${CART}"}\n{"status":"pas` },
    [`failed ${CART}: adds`],
  ],
])('%s', async (_, reports, expected) => expect(linesOf(await read(reports))).toEqual(expected))

test('PHPUnit 10 says in its output which file did not load', async () => {
  const message = 'Message:  Class "Missing" not found\nLocation: /repo/tests/ATest.php:3'
  const folder = folderWith({ 'output.stdout': `\nAn error occurred inside PHPUnit.\n\n${message}\n\n#0 {main}\n` })
  expect((await readReports(folder, '/repo', ['tests/ATest.php'])).loadFailures).toEqual([
    { file: 'tests/ATest.php', message: message.replace('/repo/', '') },
  ])
})

test('a link or a pipe among the reports is not read', async () => {
  const folder = folderWith({})
  symlinkSync(join(folderWith({ outside: junit() }), 'outside'), join(folder, 'link.junit'))
  execFileSync('mkfifo', [join(folder, 'pipe.junit')])
  expect((await readReports(folder, '/repo', [CART])).tests).toEqual([])
})

const LACKS_TOTAL = 'TypeError: total is not a function\n    at /repo/test/cart.test.js:3:1\n'

test.each([
  ['in comments before its line', 'TAP version 13\n# 1 is not 2\nnot ok - 01-adds\nok - last\n'],
  ['in comments after it', 'TAP version 13\nnot ok - 01-adds\n# 1 is not 2\nFine\nok - last\n'],
  ["before it, with the next test's comment after", '1..2\n1 is not 2\nnot ok - 01-adds\n# Next\nok - last\n'],
])("a loop's failure is explained by what it printed %s", async (_, output) => {
  const [failed] = (await read({ 'output.stdout': output })).tests
  expect(failed).toMatchObject({ name: '01-adds', failure: expect.stringContaining('1 is not 2') })
  expect(failed.failure).not.toContain('Fine')
})

test.each([
  [
    'before its line',
    { 'output.stdout': `1..3\nError: meant\nok - adds\n${LACKS_TOTAL}not ok - totals\nMore\nok - last\n` },
  ],
  [
    'as errors',
    { 'output.stdout': '1..2\nok - adds\nnot ok - totals\n', 'output.stderr': `A warning\n${LACKS_TOTAL}` },
  ],
])('a test that fails with no reason gets what was printed %s', async (_, reports) => {
  expect((await read(reports)).tests[1].failure).toBe(
    'TypeError: total is not a function\n    at test/cart.test.js:3:1',
  )
})
