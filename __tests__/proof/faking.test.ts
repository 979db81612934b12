// Changes that must not earn red-green, each against the real runner.
import { expect, test } from 'vitest'
import { say } from '../stand-ins/model/index.js'
import { FIX, INSTANT_COMMANDS, looked, NEW_TEST, SAMPLE_FILES, testFile } from '../support/sample.js'
import { build, write } from './support.js'

const PAGE = SAMPLE_FILES['src/page.js']
const newTest = (assertion, more = '') => write(NEW_TEST[1].path, more + testFile('second page', assertion))
const IDLE_EDIT = write('src/page.js', `${PAGE}export const fixed = true\n`)
const BREAKS_FIRST_PAGE = write('src/page.js', PAGE.replace('offset, limit)\n}', 'offset || 1, offset + limit)\n}'))
const RED_TEST = { 'test/red.test.js': testFile('long red', 'assert.equal(1, 2)') }

test.each([
  [
    'only imports a new name',
    [IDLE_EDIT, newTest('assert.ok(fixed)', "import { fixed } from '../src/page.js'\n")],
    {},
    /only because it uses a name that the change adds/,
  ],
  [
    'passes on the base, where only the linter fails',
    [IDLE_EDIT, newTest('assert.ok(page)')],
    { inputs: { 'check-command': 'node --test && { [ ! -e test/second.test.js ] || grep -q fixed src/page.js; }' } },
    /Not reproduced/,
  ],
  [
    'never runs on the base, as the linter stops there first',
    [IDLE_EDIT, newTest('assert.ok(page)')],
    { inputs: { 'check-command': '{ [ ! -e test/second.test.js ] || grep -q fixed src/page.js; } && node --test' } },
    /did not run, so it was not seen to fail/,
  ],
  [
    'is cut off by process.exit(0)',
    [write('src/page.js', PAGE.replace('  return', '  if (offset) process.exit(0)\n  return')), NEW_TEST],
    {},
    /did not show the new test passing/,
  ],
  [
    'reads the source',
    [FIX, newTest("assert.match(fs.readFileSync('src/page.js', 'utf8'), /\\+ limit/)", "import fs from 'node:fs'\n")],
    {},
    /reads the changed code as text/,
  ],
  [
    'the checks never run',
    [FIX, NEW_TEST],
    { inputs: { 'check-command': 'node --test test/first.test.js' } },
    /they never ran it/,
  ],
  [
    'is right, while an old one breaks on a red base',
    [BREAKS_FIRST_PAGE, NEW_TEST],
    { files: RED_TEST },
    /1 test failed.*FAIL first page \(test\/first.test.js\)\n.*deep-equal(?!.*long red)/s,
  ],
  [
    'is right, while an old one is skipped',
    [FIX, NEW_TEST, ['edit', { path: 'test/first.test.js', old: "test('", new: "test.skip('" }]],
    {},
    /Skipped or gone: first page/,
  ],
  [
    'passes only on what the base run built',
    [write('src/page.js', 'not even valid ('), write(NEW_TEST[1].path, NEW_TEST[1].content.replace('src/', 'lib/'))],
    { inputs: { 'check-command': '[ -d lib ] || cp -r src lib; node --test' } },
    /could not be loaded.*SyntaxError/s,
  ],
])('a change whose test %s goes back to the model', async (_, edits, options, reason) => {
  const { told, world } = await build(edits, options)
  expect(told).toMatch(reason)
  expect(world.repo.branches()).toEqual(['main'])
})

test('a test that the checks never run is not blamed on the reporter, and the work is kept', async () => {
  const inputs = { 'check-command': 'echo TAP version 13; echo ok 1 - first page; echo 1..1' }
  const { result, run, world } = await build([FIX, NEW_TEST], { inputs, insist: true })
  expect([result.outcome, world.repo.issues[0].comments]).toEqual(['checks-failed', []])
  expect(run.patch).toContain('offset + limit')
})

test('checks that name no test prove no more than "checks"', async () => {
  const inputs = { 'check-command': '[ ! -e test/second.test.js ] || grep -q "+ limit" src/page.js' }
  const { result, pull } = await build([FIX, NEW_TEST], { inputs })
  expect([result.proof, result.tests]).toEqual(['checks', []])
  expect(pull.body).toContain('set test-report')
})

const DOUBT = 'It asserts on a copy of the logic.'

test('a second look sees the task, the diff and the failure, and can send a change back', async () => {
  const secondLook = () => looked({ runs_code: 'no', reason: DOUBT })
  const { told, run, result, pull } = await build([FIX, NEW_TEST], { secondLook, insist: true })
  const look = run.modelCalls.find(({ tools }) => tools.includes('second_look'))
  expect([look.turn, look.tools]).toEqual([1, ['second_look']])
  expect(look.text).toMatch(/Later pages are short.*\+ {2}return items.slice\(offset, offset.*FAIL second page/s)
  expect(look.text).not.toContain('The slice ended at')
  expect(told).toContain(DOUBT)
  // The builder stood by it, so a person decides.
  expect([result.proof, result.tests]).toEqual(['checks', []])
  expect(pull.body).toContain(DOUBT)
})

test.each([
  ['is unsure', () => looked({ on_topic: 'unsure' }), 'checks', 'a second model doubts'],
  ['gives no usable answer', () => say('Hmm.'), 'red-green', 'No second model checked'],
])('when the second look %s, the pull request opens and says so', async (_, secondLook, proof, caveat) => {
  const { result, pull, run } = await build([FIX, NEW_TEST], { secondLook, inputs: INSTANT_COMMANDS })
  expect([result.proof, run.modelCalls.length]).toEqual([proof, 2])
  expect(pull.body).toContain(caveat)
})
