// Builds through dist/ on the route that hosted runners take, where the sandbox is started by sudo.
import { execSync } from 'node:child_process'
import { existsSync, mkdtempSync, readFileSync } from 'node:fs'
import { homedir, tmpdir } from 'node:os'
import { join, resolve } from 'node:path'
import { expect, test } from 'vitest'
import { ANNOUNCEMENT, approvedIssue, featureWorld } from '../feature/support.js'
import { callsTo, feedbackWorld, report } from '../feedback-builder/setup.js'
import { call, calls, inTurn } from '../stand-ins/model/index.js'
import { FIX, finish, NEW_TEST, SAMPLE_FILES } from '../support/sample.js'
import { javaTest, MAVEN_SETTINGS, pom } from './maven.js'
import { QUICK_JAVA } from './project.js'

const GIVE_UP = call('finish', { outcome: 'nothing-to-do', summary: 'Given up.' })
const shell = (command: string) => ['shell', { command }]
const write = (path: string, content: string) => ['write', { path, content }]
const mend = (path: string) => ['edit', { path, old: '41', new: '42' }]

/** Builds an issue. */
async function build({ files = SAMPLE_FILES, inputs = {}, script, ...machine }) {
  const commands = { 'setup-command': '', 'check-command': '', 'sandbox-env': 'JAVA_TOOL_OPTIONS', ...inputs }
  const world = await featureWorld({ repo: { files }, script, inputs: commands })
  approvedIssue(world.repo)
  const { run, log } = await onHostedRunner(world, machine)
  return { run, log, answers: run.modelCalls[1]?.toolResults.map(({ text }) => text) }
}

/** Fails if the run leaves a process, its scratch folder or a file of root's behind. */
async function onHostedRunner(world, { diskSize = '', wrapper = [] } = {}) {
  const root = mkdtempSync(join(tmpdir(), 'hosted-'))
  const rustup = [
    execSync('command -v rustup').toString().trim(),
    process.env.RUSTUP_HOME ?? join(homedir(), '.rustup'),
  ]
  const run = await world.run(
    {},
    {
      root,
      node: [
        ...(process.getuid() === 0 ? [] : ['sudo', '-n', '--preserve-env']),
        ...[resolve('__tests__/toolchains/hosted-runner.sh'), root, ...rustup, diskSize, ...wrapper, 'node'],
      ],
      entry: '/home/runner/work/_actions/dist/index.js',
      env: { JAVA_TOOL_OPTIONS: QUICK_JAVA },
    },
  )
  const log = `${run.stdout}${run.stderr}`
  const left = join(root, 'left')
  expect(existsSync(left) && readFileSync(left, 'utf8'), log).toBe('')
  return { run, log }
}

const MAVEN = 'mvn -B -q -s settings.xml'
const JAVA_PRICE = 'src/main/java/shop/Price.java'

test.each([
  { language: 'Node', files: SAMPLE_FILES, edits: [FIX, NEW_TEST], name: 'second page' },
  {
    language: 'Python',
    files: { 'price.py': 'def total(): return 41\n', 'test_old.py': 'def test_old(): pass\n' },
    inputs: { 'setup-command': 'none', 'check-command': '/opt/pipx_bin/pytest' },
    edits: [mend('price.py'), write('test_price.py', 'import price\ndef test_total(): assert price.total() == 42\n')],
    name: 'test_total',
  },
  {
    language: 'Go',
    files: {
      'go.mod': 'module example.com/shop\n\ngo 1.20\n',
      'price.go': 'package shop\nfunc Total() int { return 41 }\n',
      'old_test.go': 'package shop\nimport "testing"\nfunc TestOld(t *testing.T) {}\n',
    },
    edits: [
      mend('price.go'),
      write(
        'price_test.go',
        'package shop\nimport "testing"\nfunc TestTotal(t *testing.T) { if Total() != 42 { t.Fatal(Total()) } }\n',
      ),
    ],
    name: 'TestTotal',
  },
  {
    language: 'Rust',
    files: {
      '.gitignore': 'target\nCargo.lock\n',
      'Cargo.toml': '[package]\nname = "shop"\nversion = "0.1.0"\nedition = "2021"\n',
      'src/lib.rs': 'pub fn total() -> u8 { 41 }\n#[test] fn old() {}\n',
    },
    edits: [mend('src/lib.rs'), write('tests/price.rs', '#[test] fn totals() { assert_eq!(shop::total(), 42) }\n')],
    name: 'totals',
  },
  {
    language: 'Java',
    files: {
      '.gitignore': 'target\n',
      'pom.xml': pom('shop'),
      'settings.xml': MAVEN_SETTINGS,
      [JAVA_PRICE]: 'package shop;\nclass Price { static int total() { return 41; } }\n',
      'src/test/java/shop/OldTest.java': javaTest('OldTest', '@Test public void old() {}'),
    },
    // The checks are offline, so they pass only if what setup put in ~/.m2 is kept.
    inputs: { 'setup-command': `${MAVEN} test`, 'check-command': `${MAVEN} -o test` },
    edits: [
      mend(JAVA_PRICE),
      write(
        'src/test/java/shop/PriceTest.java',
        javaTest('PriceTest', '@Test public void totals() { Assert.assertEquals(42, Price.total()); }'),
      ),
    ],
    name: 'shop.PriceTest > totals',
  },
])('a $language change is proven', async ({ files, inputs, edits, name }) => {
  const paths = edits.map(([, { path }]) => path)
  const script = inTurn(calls([...edits, finish(paths, { extra: ANNOUNCEMENT })]), GIVE_UP)
  const { run, log, answers } = await build({ files, inputs, script })
  const [result] = JSON.parse(run.outputs.result).repos
  expect(result, `${log}${answers}`).toMatchObject({ proof: 'red-green', tests: [name] })
})

test("the model's shell has an overlay and no root, and what it does reaches no check and no later build", async () => {
  const commands = [
    'stat -f -c %T . ~; id -u; grep CapEff /proc/self/status; readlink /proc/self/ns/user; echo piped > /dev/stderr',
    `rm -r installed/a && node -e "fs.renameSync('installed/b', 'installed/c')"; sleep 600 &`,
    // The kernel marks a deleted file with one of root's, which is here inside a folder that cannot be emptied.
    'ls installed/*; rm ~/kept/file && chmod 0 ~/kept',
  ]
  const world = await feedbackWorld({
    items: [report(1, 'first'), report(2, 'second')],
    scripts: { finish: inTurn(calls([...commands.map(shell), FIX, NEW_TEST]), finish(), GIVE_UP) },
    inputs: {
      'max-prs': 2,
      'setup-command': 'mkdir -p installed/{a,b} ~/kept && touch {installed/{a,b},~/kept}/file && echo > /dev/stdout',
      'check-command': 'rm installed/{a,b}/file ~/kept/file && chmod 555 ~/kept && node --test',
    },
  })
  const { run, log } = await onHostedRunner(world)
  const answers = callsTo(run, 'finish').flatMap(({ toolResults }) => toolResults.slice(0, 3).map(({ text }) => text))
  const expected = [
    // The machine's own user namespace has a fixed number.
    'overlayfs\noverlayfs\n1001\nCapEff:\t0000000000000000\nuser:[4026531837]\npiped\n[exit code 0]',
    '[exit code 0]',
    'file\n[exit code 0]',
  ]
  expect(answers, log).toEqual([...expected, ...expected])
  expect(JSON.parse(run.outputs.result).pull_requests, log).toMatchObject([
    { proof: 'red-green' },
    { proof: 'red-green' },
  ])
})

test('a command that fills the disk or never stops printing is stopped, and the next one runs', async () => {
  const commands = ['fallocate -l 300M big; sleep 600', 'rm big; yes', 'echo next']
  const { answers, log } = await build({
    diskSize: '400M',
    inputs: { 'setup-command': 'none', 'check-command': 'true' },
    script: inTurn(calls(commands.map(shell)), GIVE_UP),
  })
  expect(
    answers.map((text) => text.split('\n').at(-1)),
    log,
  ).toEqual(["[stopped as the runner's disk was nearly full]", '[stopped for endless output]', '[exit code 0]'])
})

test.each([
  // Cancelled, it tidies up. Killed, it cannot, so the wrapper does.
  ['cancelled', 'kill -TERM $!; wait $!'],
  ['killed', 'kill -KILL $!; chmod -R u+rwX "$RUNNER_TEMP"; rm -rf /home/runner/work/_temp/*'],
])('no sandboxed process outlives a job that is %s', async (_, ending) => {
  const sleeping = 'for _ in {1..1200}; do pgrep -x -f "sleep 600" && break; sleep 0.1; done'
  const { run, log } = await build({
    inputs: { 'setup-command': 'none', 'check-command': 'true' },
    script: inTurn(calls([shell('sleep 600; echo')]), GIVE_UP),
    wrapper: ['bash', '-c', `"$@" & ${sleeping} | sed 's/.*/It sleeps./'; ${ending}`, 'bash'],
  })
  expect(log).toContain('It sleeps.')
  expect(run.modelCalls).toHaveLength(1)
})
