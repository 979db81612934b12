import { expect, test } from 'vitest'
import { toCheckRun } from '../../src/proof/check-run.js'
import { decide } from '../../src/proof/decide.js'
import { findRed } from '../../src/proof/red.js'
import { explainBlindBase, explainShortfall } from '../../src/proof/wording.js'

const text = (path, before, added, removed = '') => ({
  path,
  oldMode: before ? '100644' : '000000',
  mode: '100644',
  before,
  after: before.replace(removed, '') + added,
  hunks: [{ at: 1, added: [added], removed: removed ? [removed] : [] }],
})

const CODE = text('src/a.js', 'export const a = 1\n', 'export const b = 2\n')
const NEW = text('test/new.js', '', "test('new', () => is(b, 2))\n")
const EDITED = text('test/old.js', "test('old', () => {\n  is(a, 1)\n", '  is(a, 2)\n', '  is(a, 1)\n')
const SNAPSHOT = text('test/__snapshots__/old.snap', 'one\n', 'two\n', 'one\n')

/** `old new!` is a run in which `old` passed and `new` failed. `?` is skipped. `unit` names no file. */
function run(tests, { failure = 'expected 2', file, ...command } = {}) {
  const results = (tests.match(/\S+/g) ?? []).map((word) => {
    const name = word.replace(/\W/, '')
    const status = { '!': 'failed', '?': 'skipped' }[word.at(-1)] ?? 'passed'
    return { name, file: name === 'unit' ? undefined : (file ?? `test/${name}.js`), status, failure }
  })
  const usual = { command: 'test', passed: !tests.includes('!'), ending: 'exit code 1', output: '', loadFailures: [] }
  return toCheckRun([{ ...usual, tests: results, ...command }])
}

/** The same, with passing cases of a table. */
function withCases(tests, ...names) {
  const { commands, tests: others } = run(tests)
  const cases = names.map((name) => ({ name, file: 'test/table.py', status: 'passed' }))
  return toCheckRun([{ ...commands[0], tests: [...others.values(), ...cases], loadFailures: [] }])
}
const TABLE = withCases('old', 'paint[style0-red]', 'paint[style1-red]', '[1] 5')

const CRASH = run('', { passed: false })
const TIME_OUT = { passed: false, stopped: true, ending: 'timed out after 20 min 0 s' }
const SOUND = { base: 'old', change: 'old new', red: 'old new!' }
const FALLS_BACK = { 'new-tests': 'change', 'change-again': 'change', 'red-again': 'red', 'base-again': 'base' }

function decided(given, more = {}) {
  const runs = { ...SOUND, ...given }
  const asked = []
  const runOf = (name) => {
    const found = runs[name] ?? runs[FALLS_BACK[name]]
    return typeof found === 'string' ? run(found) : found
  }
  const follow = (steps) => {
    for (let step = steps.next(); ; step = steps.next(runOf(step.value.name))) {
      if (step.done) return step.value
      asked.push(step.value.name)
    }
  }
  const claim = { files: [CODE, NEW], isFix: true, mustReproduce: true, ...more }
  const result = follow(decide(claim, runOf('base'), follow(findRed(claim, runOf('base')))))
  return { ...result, asked, ending: result.proof ?? result.noRed?.why ?? 'harm' }
}

const FEATURE = { isFix: false, mustReproduce: false }
const LACKS_B = run('old new!', { failure: 'TypeError: b is not a function' })
const ONE_PROGRAM = { base: 'unit', change: 'unit', red: 'unit!', 'old-tests': 'unit' }
const ROOT_TESTS = text('tests.c', 'CHECK(a == 1);\n', 'CHECK(a > 0);\n')
const XML_TESTS = { ...ROOT_TESTS, path: 'xmltest.cpp' }
const XML = (mark) => run(`xmltest${mark}`, { file: XML_TESTS.path })
const UNLOADED = run('other', { loadFailures: [{ file: EDITED.path, message: 'ImportError' }] })
const OLD_ONLY = { change: 'old', red: 'old!', 'old-tests': 'old!' }

test.each([
  ['a sound fix', {}, {}, 'red-green'],
  ['a red base', { base: 'old!', change: 'old! new', red: 'old! new!' }, {}, 'red-green'],
  ['a base with no test yet', { base: '', change: 'new', red: 'new!' }, {}, 'red-green'],
  ['a test that passes on the base', { red: 'old new' }, {}, 'passes'],
  ['the same, with an excuse', { red: 'old new' }, { excusesTest: true }, 'passes'],
  ['the same, for a feature', { red: 'old new' }, FEATURE, 'checks'],
  ['another test that fails by chance', { red: 'old! new' }, {}, 'passes'],
  ['a test that fails only once', { 'red-again': 'old new' }, {}, 'flaky'],
  ['a test that passes only once', { 'new-tests': 'new', change: 'old new!' }, {}, 'harm'],
  ['a test that is skipped the second time', { 'new-tests': 'new', change: 'old new?' }, {}, 'flaky'],
  ['a test that is skipped on the base', { red: 'old new?' }, {}, 'not-run-on-base'],
  ['a crash on the base', { red: CRASH }, {}, 'not-run-on-base'],
  ['the same, with an excuse', { red: CRASH }, { excusesTest: true }, 'checks'],
  ['the same, for a feature', { red: CRASH }, FEATURE, 'checks'],
  ['a missing name', { red: LACKS_B }, {}, 'missing-name'],
  ['the same, for a feature', { red: LACKS_B }, FEATURE, 'red-green'],
  ['a name that was never new', { red: run('old new!', { failure: 'a is not a function' }) }, {}, 'red-green'],
  ['a test that never runs', { change: 'old' }, {}, 'not-run'],
  ['the same, for a feature', { change: 'old' }, FEATURE, 'not-run'],
  ['a new test and no fix', {}, { files: [NEW] }, 'passes'],
  ['no test', { change: 'old' }, { files: [CODE] }, 'no-test'],
  ['only a new snapshot', OLD_ONLY, { files: [CODE, SNAPSHOT] }, 'no-test'],
  ['a program of many cases that an edit turns red', ONE_PROGRAM, { files: [CODE, ROOT_TESTS] }, 'red-green'],
  ['the same, if it stays green', { ...ONE_PROGRAM, red: 'unit' }, { files: [CODE, ROOT_TESTS] }, 'untraced'],
  ['the same, if it was red already', { ...ONE_PROGRAM, base: 'unit!' }, { files: [CODE, ROOT_TESTS] }, 'no-test'],
  ['the same, with only a new snapshot', ONE_PROGRAM, { files: [CODE, SNAPSHOT] }, 'no-test'],
  ['the same, beside a new test that passes', { base: 'unit', change: 'unit new', red: 'unit! new' }, {}, 'passes'],
  [
    'the same, in a file named `xmltest.cpp`',
    { base: XML(''), change: XML(''), red: XML('!'), 'old-tests': XML('') },
    { files: [CODE, XML_TESTS] },
    'red-green',
  ],
  ['an edited test whose file never loads', { base: UNLOADED, change: UNLOADED }, { files: [CODE, EDITED] }, 'not-run'],
  ['an edited test', OLD_ONLY, { files: [CODE, EDITED] }, 'red-green'],
  [
    'only a new inline snapshot',
    { ...OLD_ONLY, red: run('old!', { failure: 'Snapshot `old 1` mismatched' }) },
    { files: [CODE, EDITED] },
    'snapshot',
  ],
  ['an old test that breaks', { change: 'old! new' }, {}, 'harm'],
  ['an old test that fails once', { change: 'old! new', 'change-again': 'old new' }, {}, 'red-green'],
  ['an old test that is skipped', { change: 'old? new' }, {}, 'harm'],
  ['an old test that is gone', { change: 'new' }, {}, 'harm'],
  ['the same, with an excuse', { change: 'new' }, { excusesLoss: true }, 'checks'],
  [
    'cases that moved down their table',
    {
      base: TABLE,
      change: withCases('old new', 'paint[style0-blue]', 'paint[style1-red]', 'paint[style2-red]', '[1] 4', '[2] 5'),
    },
    {},
    'red-green',
  ],
  ...[
    ['hash[sha256]', 'hash[sha1]', 'hash[md]'],
    ['read[utf8]', 'read[utf16]', 'read[ascii]'],
    ['send[v0]', 'send[v1]'],
  ].map(([old, ...cases]) => [
    `${old}, replaced by a case with another number`,
    { base: withCases('old', old), change: withCases('old new', ...cases) },
    {},
    'harm',
  ]),
  ['a case that left it', { base: TABLE, change: withCases('old new', 'paint[style2-red]', '[1] 5') }, {}, 'harm'],
  [
    'a case with another value',
    { base: TABLE, change: withCases('old new', 'paint[style0-red]', 'paint[style1-red]', '[1] 6') },
    {},
    'harm',
  ],
  [
    'a test with a new name in every run',
    { base: 'old at1', change: 'old new at2', 'change-again': 'old new at3', 'base-again': 'old at4' },
    {},
    'red-green',
  ],
  ['a linter that turns red', { change: run('old new', { passed: false }) }, {}, 'harm'],
  [
    'a runner that never exits',
    { base: run('old', TIME_OUT), change: run('old new', TIME_OUT), red: run('old new!', TIME_OUT) },
    {},
    'red-green',
  ],
  ['checks that name no test', { base: '', change: '' }, {}, 'checks'],
  ['the same, failing before and after', { base: CRASH, change: CRASH }, {}, 'base-red'],
  ['the same, mended', { base: CRASH, change: '' }, {}, 'checks'],
  ['the same, broken', { base: '', change: CRASH }, {}, 'harm'],
])('%s (%#)', (_, runs, claim, ending) => {
  expect(decided(runs, claim).ending).toBe(ending)
})

test('a sound fix takes one run of the whole suite, and three of its own tests', () => {
  expect(decided({}).asked).toEqual(['new-tests', 'red', 'red-again', 'change'])
})

test('a flake and a changed expectation are named', () => {
  expect(decided({ change: 'old! new', 'change-again': 'old new' }).flaky).toMatchObject([{ name: 'old' }])
  expect(decided(OLD_ONLY, { files: [CODE, EDITED] }).changedExpectations).toMatchObject([{ name: 'old' }])
  expect(decided({ ...OLD_ONLY, 'old-tests': 'old' }, { files: [CODE, EDITED] }).changedExpectations).toEqual([])
})

test('a time-out is named as one', () => {
  expect(explainShortfall(decided({ change: run('', TIME_OUT) })).reason).toContain('`test` timed out after 20 min')
  expect(explainBlindBase(run('', TIME_OUT))).toMatch(/timed out after 20 min.*watch no files/)
})
