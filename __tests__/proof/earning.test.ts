// Right changes, in repos that are not tidy.
import { execSync } from 'node:child_process'
import { mkdtempSync, rmSync } from 'node:fs'
import { tmpdir } from 'node:os'
import { join } from 'node:path'
import { setTimeout } from 'node:timers/promises'
import { expect, onTestFinished, test } from 'vitest'
import { callsTo, feedbackWorld, problems } from '../feedback-builder/setup.js'
import { call, calls, inTurn, withUsage } from '../stand-ins/model/index.js'
import { FIX, INSTANT_CHECK, INSTANT_COMMANDS, NEW_TEST, SAMPLE_FILES, testFile } from '../support/sample.js'
import { build, write } from './support.js'

const PAGE = SAMPLE_FILES['src/page.js']

test('the pull request shows the test, its assertion, the hunks that no test needed, and a command that fails', async () => {
  const files = { 'src/page.js': `${PAGE}\nexport const MOST = 100\n`, 'src/admin.js': 'export const open = false\n' }
  const smuggled = [
    ['edit', { path: 'src/page.js', old: '100', new: '1e9' }],
    write('src/admin.js', 'export const open = true\n'),
    write('README.md', 'Pages are whole.\n'),
  ]
  const { result, pull, world } = await build([FIX, NEW_TEST, ...smuggled], { files })
  expect(result).toMatchObject({ proof: 'red-green', tests: ['second page'] })
  expect(pull.body).toMatch(/`second page` in `test\/second.test.js`\s+```text\n[^`]*deep-equal/)
  expect(/did not notice:\n\n((?:- .*\n)+)/.exec(pull.body)[1]).toBe('- `src/admin.js:1`\n- `src/page.js:5`\n')

  const cwd = mkdtempSync(join(tmpdir(), 'reviewer-'))
  onTestFinished(() => rmSync(cwd, { recursive: true }))
  execSync(`git clone -q -b ${pull.head} ${world.repo.gitDir} .`, { cwd })
  const command = /```sh\n([^`]*)```/.exec(pull.body)[1]
  expect(execSync(`{ ${command} } || echo FAILED`, { cwd }).toString()).toMatch(/second page.*FAILED/s)
})

test('a red test and a red linter on the base are listed, and block nothing', async () => {
  const scripts = { test: 'node --test', lint: 'exit 3' }
  const files = {
    'package.json': JSON.stringify({ type: 'module', scripts }),
    'test/red.test.js': testFile('long red', 'assert.equal(1, 2)'),
  }
  const world = await feedbackWorld({ files, inputs: { 'check-command': '' } })
  const run = await world.run()
  const [{ body, draft }] = world.repo.pulls
  expect([run.result.pull_requests, draft]).toMatchObject([[{ proof: 'red-green', tests: ['second page'] }], false])
  expect(body).toContain('still red:\n\n- `long red (test/red.test.js)`\n- `npm run lint (exit code 3)`')
})

test('a rewritten expectation leads the pull request', async () => {
  const edits = [
    write('src/page.js', PAGE.replace('offset, limit)\n}', 'offset || 1, offset + limit)\n}')),
    NEW_TEST,
    ['edit', { path: 'test/first.test.js', old: '[1, 2])', new: '[2])' }],
  ]
  const { pull, world } = await build(edits)
  expect(pull.body).toMatch(
    /^<!--.*\n> \[!WARNING\]\n> \*\*This changes what an existing test expects.*\n\n`first page` in/,
  )
  expect(world.repo.git('log', '-1', '--format=%B', pull.head)).toContain('existing tests expect: `first page`')
})

test("a feature's test may fail for a missing name, and the pull request says so", async () => {
  const content = `import { size } from '../src/page.js'\n${testFile('size', 'assert.equal(size([1]), 1)')}`
  const edits = [
    write('src/page.js', `${PAGE}export const size = (items) => items.length\n`),
    write('test/size.test.js', content),
  ]
  const { result, pull } = await build(edits, { handIn: { type: 'feat' } })
  expect(result).toMatchObject({ proof: 'red-green', tests: ['size'] })
  expect(pull.body).toMatch(/does not exist yet.*not provide an export named 'size'/s)
})

test('a fix in files that are named like tests is proven', async () => {
  const paths = ['src/fixtures/list.js', 'src/openapi-spec.js', 'src/ab_test.js']
  const imports = paths.map((path, index) => `import n${index} from '../${path}'\n`).join('')
  const files = Object.fromEntries(paths.map((path) => [path, 'export default 0\n']))
  const fixes = paths.map((path) => write(path, 'export default 1\n'))
  const { result } = await build(
    [...fixes, write('test/sum.test.js', imports + testFile('sum', 'assert.equal(n0 + n1 + n2, 3)'))],
    { files },
  )
  expect(result).toMatchObject({ proof: 'red-green', tests: ['sum'] })
})

test('a change that mends only a test is a pull request', async () => {
  const files = { 'test/red.test.js': testFile('long red', 'assert.equal(1, 2)') }
  const { result } = await build([['edit', { path: 'test/red.test.js', old: '1, 2)', new: '2, 2)' }]], { files })
  expect(result).toMatchObject({ outcome: 'opened', proof: 'checks' })
})

test.each(['offline', 'off'])('every run starts from the end of setup, with sandbox: %s', async (sandbox) => {
  const inputs = {
    sandbox,
    'setup-command': 'mkdir -p docs/api deps && echo made > docs/api/index.html && echo 1 > deps/one && echo 1 > ~/one',
    'check-command':
      [
        '[ ! -e test.db ] && [ ! -e ~/test.db ] && [ "$(cat deps/one ~/one)" = "$(printf "1\\n1")" ]',
        '[ -e src/old.js ] || [ -e docs/paging.md ]; [ ! -e src/old.js ] || [ ! -e docs/paging.md ]',
        'mkdir -p docs/coverage; touch test.db ~/test.db docs/coverage/x; echo 2 | tee deps/one > ~/one',
      ]
        .map((line) => `{ ${line}; } || exit 9\n`)
        .join('') + INSTANT_CHECK,
  }
  const files = { '.gitignore': 'test.db\ndeps\n', 'src/old.js': '// Unused.\n' }
  const tamper = ['shell', { command: 'rm src/old.js ~/one; echo 3 > deps/one; touch test.db', path: 'src/old.js' }]
  const edits = [FIX, NEW_TEST, write('docs/paging.md', 'Pages.\n'), tamper]
  const { result, world, pull } = await build(edits, { files, inputs })
  expect(result.proof).toBe('red-green')
  expect(world.repo.git('diff', '--name-only', 'main', pull.head)).toBe(
    'docs/paging.md\nsrc/old.js\nsrc/page.js\ntest/second.test.js',
  )
})

test("the builder's caution reaches the reviewer", async () => {
  const { world } = await build([FIX, NEW_TEST], {
    inputs: INSTANT_COMMANDS,
    handIn: { caution: 'A negative offset is still wrong.' },
  })
  expect(world.repo.pulls[0].body).toContain('> A negative offset is still wrong.')
})

test('a listed file that git ignores is never left out in silence', async () => {
  const { told } = await build([FIX, NEW_TEST, write('build/page.js', '')], { files: { '.gitignore': 'build\n' } })
  expect(told).toContain('git ignores them, so they cannot be committed: build/page.js')
})

test('the model can read what setup installed', async () => {
  const finish = inTurn(call('read', { path: 'deps/one.js' }), call('finish', { outcome: 'needs-info', summary: '?' }))
  const world = await feedbackWorld({
    scripts: { finish },
    inputs: { 'setup-command': 'mkdir deps; echo installed > deps/one.js' },
  })
  expect(callsTo(await world.run(), 'finish')[1].toolResults[0].text).toContain('1\tinstalled')
})

test('test-report names the JUnit files of a runner that is not recognised', async () => {
  const failure = '$(grep -q "+ limit" src/page.js || echo \'<failure message="got an empty page"/>\')'
  const report = `<testsuite name='pages'><testcase name='second'>${failure}</testcase></testsuite>`
  const inputs = {
    'check-command': `[ ! -e test/second.test.js ] || echo "${report}" > out.xml`,
    'test-report': '*.xml',
  }
  const { result, pull } = await build([FIX, NEW_TEST], { inputs })
  expect(result).toMatchObject({ proof: 'red-green', tests: [expect.stringContaining('second')] })
  expect(pull.body).toContain('got an empty page')
})

test.each([
  [
    'shows the bug',
    'assert.deepEqual(all.page([1, 2, 3], 2, 2), [3])',
    'red-green',
    /deep-equal.*\n\(\nset -eo pipefail\n.*\n\)\n/s,
  ],
  ['only lacks a new name', 'assert.equal(all.size([1]), 1)', null, /uses a name that the change adds/],
])('a script of plain assertions is one test, where it %s', async (_, assertion, proof, said) => {
  const start = "import assert from 'node:assert'\nimport * as all from './src/page.js'\n"
  const size = ['shell', { command: "echo 'export const size = (items) => items.length' >> src/page.js" }]
  const { result, pull, told } = await build([FIX, size, write('test.js', start + assertion)], {
    files: { 'test.js': start },
    inputs: { 'check-command': 'echo 1..1\nnode test.js && echo "ok - test.js" || echo "not ok - test.js"' },
  })
  expect(result.proof).toBe(proof)
  expect(pull?.body ?? told).toMatch(said)
})

test('the model starts while the base is being checked, and is stopped if that can run no test', async () => {
  const finish = async () => {
    await setTimeout(300)
    return call('read', { path: 'README.md' })
  }
  const world = await feedbackWorld({
    scripts: { finish },
    inputs: { 'check-command': 'sleep 2; echo no database; exit 1' },
  })
  const run = await world.run()
  expect(problems(run)).toMatch(/fail before any change.*name no test/)
  expect(run.log).toMatch(/build \d, turn 1: read.*Checks on the base: failed/s)
  expect(run.result.clusters[0].note).not.toContain('build-failed')
})

const spendTheRest = () => withUsage(call('read', { path: 'README.md' }), { output_tokens: 20_000 })

test.each([
  ['a whole fix is proven and published', [FIX, NEW_TEST], 'FEEDBACK_OK_BUILT'],
  ['less than that is kept in patch-file', [FIX], 'FEEDBACK_OK_TRIAGED'],
])('when the money runs out, %s', async (_, edits, code) => {
  const finish = ({ turn }) => (turn === 1 ? calls(edits) : spendTheRest())
  const world = await feedbackWorld({ scripts: { finish }, inputs: { ...INSTANT_COMMANDS, 'max-cost-usd': 1 } })
  const run = await world.run()
  expect([run.outputs.code, run.patch]).toEqual([code, expect.stringContaining('offset + limit')])
  expect(world.repo.pulls.map(({ body }) => /cut short.*max-cost-usd/.test(body))).toEqual(
    edits.length > 1 ? [true] : [],
  )
})

test('when the time runs out, enough is kept back to prove and publish', async () => {
  const finish = ({ turn }) => (turn === 1 ? calls([FIX, NEW_TEST]) : call('shell', { command: 'sleep 600' }))
  const world = await feedbackWorld({ scripts: { finish }, inputs: { ...INSTANT_COMMANDS, 'max-minutes': 0.25 } })
  expect((await world.run()).result.pull_requests).toMatchObject([{ proof: 'red-green' }])
})
