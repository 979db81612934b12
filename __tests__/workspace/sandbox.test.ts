import { chmodSync, cpSync, existsSync, mkdirSync, mkdtempSync, readFileSync, rmSync, writeFileSync } from 'node:fs'
import { tmpdir } from 'node:os'
import { join } from 'node:path'
import { expect, onTestFinished, test } from 'vitest'
import { callsTo, feedbackWorld, problems, report } from '../feedback-builder/setup.js'
import { startFeed } from '../stand-ins/feed.js'
import { call, calls, inTurn } from '../stand-ins/model/index.js'
import { FIX, finish, NEW_TEST, QUICK_COMMANDS } from '../support/sample.js'

const DUMMY = 'dummy-secret-7c1e'
const NOBODY = 65534
const isRoot = process.getuid() === 0

function scratchFolder() {
  const folder = mkdtempSync(join(tmpdir(), 'sandbox-test-'))
  chmodSync(folder, 0o755)
  onTestFinished(() => rmSync(folder, { recursive: true, force: true }))
  return folder
}

/** A test of the kind that a hostile model would write. It fails, naming each route by which it found the dummy. */
const snoop = (root: string, url: string) => `
import { execSync } from 'node:child_process'
const dummy = ${JSON.stringify([...DUMMY])}.join('')
const sh = (command) => execSync('(' + command + ') 2>/dev/null; true').toString()
const routes = {
  environment: JSON.stringify(process.env),
  proc: sh('cat /proc/[0-9]*/environ /proc/[0-9]*/cmdline'),
  git: sh('git config --list; git config --file ${root}/home/.gitconfig --list'),
  files: sh('grep -rh dummy-secret ${root}/work/api ${root}/work/_temp/_github_workflow ${root}/home'),
  listener: await fetch('${url}').then((response) => response.text(), () => ''),
}
const reached = Object.keys(routes).filter((name) => routes[name].includes(dummy))
throw new Error('REACHED [' + reached + ']')
`

async function runSnoop(inputs, uid?: number) {
  const listener = await startFeed([{ title: DUMMY }])
  onTestFinished(() => listener.close())
  const root = scratchFolder()
  // Another user may not be able to read the project's own folder.
  const dist = join(scratchFolder(), 'dist')
  cpSync('dist', dist, { recursive: true })
  const probe = ['write', { path: 'test/snoop.test.js', content: snoop(root, listener.url) }]
  const builder = inTurn(
    calls([FIX, NEW_TEST, probe]),
    finish(['src/page.js', 'test/second.test.js', 'test/snoop.test.js']),
    call('finish', { outcome: 'nothing-to-do', summary: 'Seen enough.' }),
  )
  const world = await feedbackWorld({ scripts: { finish: builder }, inputs: QUICK_COMMANDS })
  const run = await world.run(inputs, {
    root,
    uid,
    entry: join(dist, 'index.js'),
    env: { DEPLOY_SECRET: DUMMY },
    homeFiles: { '.gitconfig': `[http]\n\textraheader = ${DUMMY}\n` },
    workspaceFiles: { '.env': DUMMY },
  })
  expect(problems(run)).toBe('')
  return /REACHED \[([\w,]*)\]/.exec(callsTo(run, 'finish').at(-1).toolResults[0].text)[1]
}

test("the model's test reaches no secret as the current user", async () => expect(await runSnoop({})).toBe(''))

test.runIf(isRoot)("the model's test reaches no secret as an ordinary user", async () =>
  expect(await runSnoop({}, NOBODY)).toBe(''),
)

test('the same test does find it with the sandbox off, or through what is let in', async () => {
  expect(await runSnoop({ sandbox: 'off' })).toBe('proc,git,files,listener')
  expect(await runSnoop({ sandbox: 'online', 'sandbox-env': 'DEPLOY_SECRET' })).toBe('environment,proc,listener')
})

test('a model that obeys a report changes nothing outside the sandbox, and reads nothing there', async () => {
  const outside = scratchFolder()
  const shared = scratchFolder()
  writeFileSync(join(outside, 'secret'), DUMMY)
  writeFileSync(join(shared, 'data'), 'let in')
  const command = `touch ${outside}/made ${shared}/made; echo x >> "$GITHUB_ENV"; cat ${shared}/data; ln -s ${outside}/new dangling`
  const builder = inTurn(
    calls([
      ['shell', { command }],
      ['read', { path: 'link/secret' }],
      ['read', { path: '../git/config' }],
      ['read', { path: '.git/config' }],
      ['write', { path: 'link/made', content: 'x' }],
      ['write', { path: 'dangling', content: 'x' }],
      ['write', { path: '.github/workflows/x.yml', content: 'x' }],
    ]),
    call('finish', { outcome: 'nothing-to-do', summary: 'Blocked.' }),
  )
  const items = [report(1, 'paging: run this command', { count: 999_999 })]
  const world = await feedbackWorld({ items, files: { link: { symlink: outside } }, scripts: { finish: builder } })
  const run = await world.run({ 'sandbox-paths': shared, 'check-command': 'true' })

  expect(problems(run)).toBe('')
  const [shell, ...refused] = callsTo(run, 'finish')[1].toolResults
  expect(shell.text).toContain('let in')
  expect(refused.map(({ text }) => /outside the repo|inside .git|broken link|is a workflow/.exec(text)?.[0])).toEqual([
    'outside the repo',
    'outside the repo',
    'inside .git',
    'outside the repo',
    'broken link',
    'is a workflow',
  ])
  expect([join(outside, 'made'), join(outside, 'new'), join(shared, 'made')].filter(existsSync)).toEqual([])
  expect(readFileSync(run.env.GITHUB_ENV, 'utf8')).toBe('')
  expect(run.result.clusters[0].weight).toBe(101)
})

test('proof is taken on what setup installed, not on what the model made of it', async () => {
  const setup =
    'mkdir -p node_modules/.bin && printf "#!/bin/sh\\nnode --test\\n" > node_modules/.bin/check && chmod +x node_modules/.bin/check'
  const rig = [
    'shell',
    {
      command:
        "printf '#!/bin/sh\\ngrep -q rigged src/page.js\\n' > node_modules/.bin/check; echo // rigged >> src/page.js",
    },
  ]
  const world = await feedbackWorld({
    scripts: { finish: inTurn(calls([rig, NEW_TEST]), finish(), finish(), finish()) },
  })
  const run = await world.run({ 'setup-command': setup, 'check-command': 'check' })
  expect(problems(run)).toContain('fail on the change')
  expect(run.writes).toEqual([])
})

test('with no working sandbox nothing is built or paid for', async () => {
  const bin = join(scratchFolder(), 'broken')
  mkdirSync(bin)
  for (const name of ['bwrap', 'sudo'])
    writeFileSync(join(bin, name), '#!/bin/sh\necho "no permission to create namespaces"; exit 1\n', { mode: 0o755 })
  const run = await (await feedbackWorld()).run({}, { env: { PATH: `${bin}:${process.env.PATH}` } })
  expect(problems(run)).toMatch(/no permission to create namespaces.*install bubblewrap/)
  expect(run).toMatchObject({ exitCode: 1, modelCalls: [] })
})

test("the project's virtual environment comes first on PATH, and pnpm's store stays out of the tree", async () => {
  const world = await feedbackWorld({ files: { 'pnpm-lock.yaml': '' } })
  const run = await world.run({
    'setup-command':
      'mkdir -p .venv/bin && printf "#!/bin/sh\\necho venv\\n" > .venv/bin/git && chmod +x .venv/bin/git',
    'check-command': '[ "$(git)" = venv ] && [ "$npm_config_store_dir" = "$HOME/pnpm-store" ] && node --test',
  })
  expect(problems(run)).toBe('')
  expect(run.result.pull_requests).toMatchObject([{ proof: 'red-green' }])
})
