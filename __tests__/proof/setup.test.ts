// What setup is given, and what it is kept from.
import { join } from 'node:path'
import { expect, onTestFinished, test } from 'vitest'
import { writeReview } from '../../src/record/receipt.js'
import { ANNOUNCEMENT, approvedIssue, ending, featureWorld } from '../feature/support.js'
import { serve } from '../stand-ins/loopback.js'
import { call, calls, inTurn } from '../stand-ins/model/index.js'
import { byRole, FIX, finish, INSTANT_CHECK, INSTANT_COMMANDS, NEW_TEST, SAMPLE_FILES } from '../support/sample.js'
import { build, write } from './support.js'

const fix = () => calls([FIX, NEW_TEST, finish(undefined, { extra: ANNOUNCEMENT })])
const UNSET = { 'setup-command': '', 'check-command': '' }
const { 'package.json': _, ...NO_MANIFEST } = SAMPLE_FILES
const UNDETECTABLE = { ...NO_MANIFEST, '.github/workflows/ci.yml': 'run: ./verify' }
const asked = ({ modelCalls }) => modelCalls.filter(({ tools }) => tools.includes('commands'))

const SETUP = 'test "$GOPROXY" -a ! "$NODE_AUTH_TOKEN" && touch ready'

test('commands that the model works out must run tests, and are kept until their source changes', async () => {
  const commands = inTurn(
    call('commands', { check: 'echo All good' }),
    call('commands', { setup: SETUP, check: `test -e ready || exit; ${INSTANT_CHECK}` }),
  )
  const world = await featureWorld({
    repo: { files: UNDETECTABLE },
    inputs: UNSET,
    script: byRole({ commands, finish: fix }),
  })
  approvedIssue(world.repo, { title: 'Zebra pages are short' })
  // Its setup gets the mirror, and not the token.
  const job = { env: { GOPROXY: 'https://mirror.test', NODE_AUTH_TOKEN: 'private0123456789' } }
  const run = await world.run({}, job)
  expect(run.result.repos[0].proof).toBe('red-green')
  expect(asked(run)[0].text).toContain('run: ./verify')
  expect(asked(run)[1].toolResults[0].text).toMatch(/named no test.*All good/s)
  expect(asked(run)[1].text).not.toContain('Zebra')
  expect(run.summary).toContain(`setup-command: |\n  ${SETUP}\ncheck-command: |\n  test -e ready`)

  const again = await world.run({ target: 'check', 'anthropic-api-key': '' }, job)
  expect([again.result.repos[0].outcome, again.modelCalls.length]).toEqual(['ready', 0])
  world.repo.commit('main', { '.github/workflows/ci.yml': 'run: ./verify --all' })
  expect(asked(await world.run({ target: 'check' }, job))).toHaveLength(2)
})

test('a repo whose tests cannot be run is told why, and nothing is built or asked again', async () => {
  const script = byRole({ commands: () => call('commands', { cannot: 'The tests need Docker.' }) })
  const world = await featureWorld({ repo: { files: UNDETECTABLE }, inputs: UNSET, script })
  approvedIssue(world.repo)
  for (const paidFor of [1, 0]) {
    const { result, modelCalls } = await world.run()
    expect(result.repos[0]).toMatchObject({
      outcome: 'blocked',
      reason: expect.stringMatching(/has tests.*need Docker/),
    })
    expect(modelCalls).toHaveLength(paidFor)
  }
})

test('target: check reports the commands and the failing tests, with no key and no write', async () => {
  const world = await featureWorld({ repo: { files: { ...SAMPLE_FILES, 'test/second.test.js': '' } } })
  const inputs = { ...INSTANT_COMMANDS, 'setup-command': ':', target: 'check', 'anthropic-api-key': '' }
  const run = await world.run(inputs)
  expect([...ending(run), run.writes]).toEqual(['ok', 'FEATURE_OK', 0, []])
  expect(run.result.repos).toMatchObject([{ setup_command: ':', tests_found: 2, failing: ['second page'] }])
  const broken = await world.run({ ...inputs, 'setup-command': 'no-such-tool' })
  expect([broken.exitCode, broken.errors[0].message]).toEqual([1, expect.stringContaining('has no no-such-tool')])
})

test("a registry's token reaches setup in the workflow's own repos, and nothing after it", async () => {
  const token = 'npm_private0123456789'
  const seen = []
  const registry = await serve(({ headers }) => {
    seen.push(headers.authorization)
    return { status: 200, body: { username: 'reader' } }
  })
  onTestFinished(() => registry.close())
  const look = 'env; cat ~/.npmrc; grep -r private0 . ~ | rev'
  const world = await featureWorld({
    script: inTurn(
      call('shell', { command: `{ ${look}; } | rev` }),
      call('finish', { outcome: 'nothing-to-do', summary: 'No.' }),
    ),
    inputs: { 'setup-command': 'npm whoami; echo "$NODE_AUTH_TOKEN" | tee ~/log left-behind' },
  })
  approvedIssue(world.repo)
  const root = join(world.repo.gitDir, '../job')
  const npmrc = `${registry.url.replace('http:', '')}/:_authToken=\${NODE_AUTH_TOKEN}\nregistry=${registry.url}/`
  const job = {
    root,
    homeFiles: { npmrc },
    env: { NODE_AUTH_TOKEN: token, NPM_CONFIG_USERCONFIG: join(root, 'home/npmrc') },
  }
  const run = await world.run({}, job)
  expect(seen).toEqual([`Bearer ${token}`])
  const shown = run.modelCalls[1].toolResults[0].text
  expect(shown).toContain('nekoThtua_')
  expect(shown).not.toMatch(/private0|0etavirp|REDACTED/i)

  world.github.addRepo('other/lib', { files: SAMPLE_FILES })
  const tell = { 'setup-command': 'echo "[$NODE_AUTH_TOKEN]"; false' }
  expect((await world.run({ ...tell, target: 'check:other/lib' }, job)).summary).toContain('[]')
  const own = await world.run({ ...tell, target: 'check' }, { env: { NODE_AUTH_TOKEN: world.token } })
  expect(own.summary).toMatch(/\[\].*not given NODE\\?_AUTH/s)
})

test("submodules are fetched, and another owner's without the token", async () => {
  const check = `test "$(cat data/cases.txt)" = three && test ! -e secret/cases.txt || exit; ${INSTANT_CHECK}`
  const setup = 'git submodule update --init data && ! grep -r -i authorization .git data/.git'
  const world = await featureWorld({ script: fix, inputs: { 'setup-command': setup, 'check-command': check } })
  const [own, others] = ['acme/data', 'other/data'].map((name) =>
    world.github.addRepo(name, { private: true, files: { 'cases.txt': 'three' } }),
  )
  world.repo.commit('main', {
    '.gitmodules': `[submodule "a"]\npath = data\nurl = ../data.git\n[submodule "b"]\npath = secret\nurl = ${others.url}\n`,
    data: { submodule: own.git('rev-parse', 'main') },
    secret: { submodule: others.git('rev-parse', 'main') },
  })
  approvedIssue(world.repo)
  expect((await world.run()).result.repos[0].proof).toBe('red-green')
  expect(world.repo.pulls[0].body).toContain('The submodule secret could not be fetched')
})

test('a changed manifest is installed afresh, with no install script and none of the change', async () => {
  const manifest = (version) =>
    JSON.stringify({
      type: 'module',
      dependencies: { size: `file:vendor/${version}` },
      scripts: { preinstall: `touch ran-for-${version}` },
    })
  const size = (version) => ({ [`vendor/${version}/package.json`]: `{"name":"size","version":"${version}.0.0"}` })
  const check = `ls ran-for-2 && exit; echo TAP version 13
    [ -e test/second.test.js ] || { echo ok 1 - first page; echo 1..1; exit; }
    echo ok 1 - first page; grep -q 2.0.0 node_modules/size/package.json && echo ok 2 - second || echo not ok 2 - second; echo 1..2`
  const { result } = await build([write('package.json', manifest(2)), NEW_TEST], {
    files: { 'package.json': manifest(1), ...size(1), ...size(2) },
    inputs: { 'setup-command': '', 'check-command': check, 'protected-paths': '!package.json' },
  })
  expect(result.proof).toBe('red-green')
})

test("in a repair, setup runs the base's scripts and the checks see the head", async () => {
  const world = await featureWorld({
    repo: { files: { ...SAMPLE_FILES, 'install.sh': 'echo base > installed-by' } },
    script: inTurn(
      call('shell', { command: 'cat installed-by install.sh' }),
      call('finish', { outcome: 'nothing-to-do', summary: 'No.' }),
    ),
  })
  const { number, headSha: sha } = world.repo.addPull({ files: { 'install.sh': 'echo head > installed-by' } })
  const run = await world.run({
    target: `repair:acme/api#${number}@${sha}`,
    review: writeReview({ repo: 'acme/api', number, sha }, [{ severity: 'critical', text: 'Pages are short' }]),
    'setup-command': 'sh install.sh',
  })
  expect(run.modelCalls[1].toolResults[0].text).toMatch(/^base\necho head/)
})

test('a check that mends the change for itself sends it back', async () => {
  const { told } = await build([FIX, NEW_TEST], {
    inputs: { 'check-command': `sed -i 's/offset + limit)/offset + limit);/' src/page.js; ${INSTANT_CHECK}` },
  })
  expect(told).toContain('they rewrite src/page.js')
})

test('a file that was committed with CRLF under eol=crlf is no part of a change', async () => {
  const files = { '.gitattributes': '*.bat text eol=crlf\n', 'a.bat': 'a\r\n', 'mixed.bat': 'a\r\nb\n' }
  const { result, run } = await build([['shell', { command: 'touch *.bat' }], FIX, NEW_TEST], {
    files,
    inputs: INSTANT_COMMANDS,
  })
  expect([result.proof, run.patch.includes('.bat')]).toEqual(['red-green', false])
})
