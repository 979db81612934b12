import { readdirSync, readFileSync } from 'node:fs'
import { join } from 'node:path'
import { expect, test } from 'vitest'
import { callsTo, feedbackWorld, problems, report, verdictsOf } from '../feedback-builder/setup.js'
import { call, calls, inTurn } from '../stand-ins/model/index.js'
import { FIX, finish, NEW_TEST, QUICK_COMMANDS, SAMPLE_FILES, testFile } from '../support/sample.js'

const CHANGED = ['src/page.js', 'test/second.test.js']

test.each([true, false])(
  'a refused pull request is finished by the next run with no model call (cache kept: %s)',
  async (kept) => {
    const world = await feedbackWorld({ repo: { allowActionsPrs: false } })
    const refused = await world.run()
    const branch = world.repo.branches().find((name) => name !== 'main')
    expect(refused.outputs).toMatchObject({ status: 'partial', 'pr-url': '' })
    expect(problems(refused)).toContain('Allow GitHub Actions to create and approve pull requests')
    expect(refused.summary).toContain(`(${world.repo.url}/compare/main...${branch})`)

    world.repo.allowActionsPrs = true
    if (!kept) world.cache.clear()
    const run = await world.run()
    expect(run).toMatchObject({ modelCalls: [], cloned: false, outputs: { code: 'FEEDBACK_OK_BUILT' } })
    expect(run.result.pull_requests).toMatchObject([{ branch, proof: 'red-green' }])
    expect(world.repo.pulls[0].body).toMatch(
      /later pages came back short[\s\S]*1 report from 1 reporter[\s\S]*Proof: red-green/,
    )
  },
)

test('the published tree is the verified one: modes, deletions, renames, odd names, CRLF and no leftovers', async () => {
  const files = {
    'vendor/lib': { submodule: 'a'.repeat(40) },
    'old.txt': 'moving\n',
    'gone.txt': 'x\n',
    'dos.txt': '\ufeffa\r\nb $& b\r\n',
    'test/litter.test.js':
      "import { writeFileSync } from 'node:fs'\nwriteFileSync('litter-' + Date.now(), '')\nwriteFileSync('README.md', 'spoiled')\n",
  }
  const shell =
    "mv old.txt new.txt; rm gone.txt; echo ü > 'ü b.txt'; printf '#!/bin/sh\\n' > tool; chmod +x tool; printf '\\0\\377' > blob.bin; : > empty; git status --short"
  const paths = [...CHANGED, 'old.txt', 'new.txt', 'gone.txt', 'ü b.txt', 'tool', 'blob.bin', 'empty', 'dos.txt']
  const crlf = ['edit', { path: 'dos.txt', old: 'a\nb', new: "a\n$'c" }]
  const builder = inTurn(calls([FIX, NEW_TEST, crlf, ['shell', { command: shell }]]), finish(CHANGED), finish(paths))
  const world = await feedbackWorld({ files, scripts: { finish: builder } })
  const run = await world.run()

  const [, edited, objected] = callsTo(run, 'finish')
  expect(edited.toolResults[3].text).toContain(' M src/page.js')
  expect(objected.toolResults[0].text).toMatch(/not in changes: .*gone.txt/)
  const { head } = world.repo.pulls[0]
  expect(world.repo.git('-c', 'core.quotePath=false', 'diff', '--name-status', 'main', head).split('\n')).toEqual([
    'A\tblob.bin',
    'M\tdos.txt',
    'A\tempty',
    'D\tgone.txt',
    'R100\told.txt\tnew.txt',
    'M\tsrc/page.js',
    'A\ttest/second.test.js',
    'A\ttool',
    'A\tü b.txt',
  ])
  expect(world.repo.git('ls-tree', head, 'tool', 'vendor/lib')).toMatch(/^100755 .*\n160000 /)
  expect(world.repo.file(head, 'dos.txt')).toBe("\ufeffa\r\n$'c $& b\r\n")
})

test("no hook runs, and the user's git config and checkout are untouched", async () => {
  const hook = { content: '#!/bin/sh\nexit 1\n', mode: '100755' }
  const hooks = ['post-checkout', 'pre-commit', 'reference-transaction', 'post-index-change']
  const world = await feedbackWorld({ files: Object.fromEntries(hooks.map((name) => [`.githooks/${name}`, hook])) })
  const gitconfig = '[core]\n\thooksPath = .githooks\n[http]\n\textraheader = Authorization: Basic ZHVtbXk6ZHVtbXk=\n'
  const run = await world.run({}, { homeFiles: { '.gitconfig': gitconfig }, downloadedFiles: { 'mine.txt': 'mine' } })
  expect(run.outputs.code).toBe('FEEDBACK_OK_BUILT')
  expect(readFileSync(join(run.dirs.home, '.gitconfig'), 'utf8')).toBe(gitconfig)
  expect([readdirSync(run.dirs.home), readdirSync(run.dirs.workspace)]).toEqual([['.gitconfig'], ['mine.txt']])
  expect(readdirSync(run.dirs.temp).filter((name) => name.includes('-work-'))).toEqual([])
})

test("the repo's template keeps its headings, and no box is ticked", async () => {
  const template =
    '## Summary\n<!-- say what -->\n\nFixes #\n\n### Risk\n\n## Checklist\n- [x] I ran the tests\n- [ ] I signed the CLA\n'
  const answers = [
    { heading: 'Risk', text: 'Low.' },
    { heading: '## Checklist', text: '- [x] I signed the CLA' },
  ]
  const builder = inTurn(calls([FIX, NEW_TEST]), finish(CHANGED, { template: answers }))
  const world = await feedbackWorld({
    files: { '.github/PULL_REQUEST_TEMPLATE.md': template },
    scripts: { finish: builder },
  })
  await world.run()
  const { body } = world.repo.pulls[0]
  expect(body.match(/^##+ .*/gm)).toEqual([
    '## Summary',
    '## Reports',
    '## Triage',
    '## Changes',
    '## Verification',
    '### Risk',
    '## Checklist',
  ])
  expect(body).toMatch(/### Risk\n\n<!--.*-->\nLow\./)
  expect(body).toContain('- [ ] I ran the tests\n- [ ] I signed the CLA')
  expect(body).not.toMatch(/\[x\]|Fixes #/)
})

test.each([true, false])(
  'with no checks the pull request is a draft, or says that it should be (drafts allowed: %s)',
  async (allowDrafts) => {
    const world = await feedbackWorld({ repo: { allowDrafts } })
    const run = await world.run({ 'check-command': 'None' })
    const [pull] = world.repo.pulls
    expect(run.result.pull_requests[0].proof).toBe('none')
    expect(pull.draft).toBe(allowDrafts)
    expect(pull.body.includes('Treat this as a draft')).toBe(!allowDrafts)
    expect(pull.body).toContain('nothing has tested this change')
  },
)

test('a token that expires before publishing leaves the work in patch-file', async () => {
  const builder = inTurn(calls([FIX, NEW_TEST]), () => {
    world.github.expireToken(world.token)
    return finish()
  })
  const world = await feedbackWorld({ scripts: { finish: builder } })
  const run = await world.run()
  expect(run.outputs.status).toBe('failed')
  expect(problems(run)).toContain('has expired')
  expect(run.patch).toContain('offset + limit')
})

test.each([
  ['a base that can run no test', {}, { 'check-command': 'exit 1' }, /fail before any change.*check-command/],
  [
    'checks that need the network',
    {},
    { 'check-command': 'echo "getaddrinfo EAI_AGAIN db"; exit 1' },
    /sandbox: online/,
  ],
  ['a failing setup', {}, { 'setup-command': 'false\ntrue' }, /Setup .* failed.*setup-command/s],
])(
  '%s stops the build before it is paid for, and costs the cluster no attempt',
  async (_, options, inputs, message) => {
    const world = await feedbackWorld(options)
    const run = await world.run(inputs)
    expect(run.outputs).toMatchObject({ status: 'partial', code: 'FEEDBACK_OK_TRIAGED' })
    expect(problems(run)).toMatch(message)
    expect(callsTo(run, 'finish')).toEqual([])
    expect(run.outputs.message).toContain('Queued: paging')
    expect(run.result.clusters[0].note).not.toContain('build-failed')
  },
)

test.each([
  [
    'a token that cannot push',
    { token: { permissions: { contents: 'read', 'pull-requests': 'read', issues: 'read' } } },
    /"contents: write"/,
  ],
  [
    'a token that cannot read pull requests',
    { token: { permissions: { contents: 'write' } } },
    /"pull-requests: read"/,
  ],
  ['pull requests turned off', { repo: { hasPullRequestsEnabled: false } }, /turned off/],
  ['an archived repo', { repo: { archived: true } }, /archived/],
  ['a base branch that is not there', { inputs: { 'base-branch': 'develop' } }, /no branch "develop"/],
  [
    'a missing toolchain',
    {
      files: { 'Cargo.toml': '' },
      inputs: { 'setup-command': '', 'check-command': '' },
    },
    /needs cargo/,
  ],
])('%s is named before any model call', async (_, options, message) => {
  const PATH = process.env.PATH.split(':')
    .filter((folder) => !readdirSafely(folder).includes('cargo'))
    .join(':')
  const run = await (await feedbackWorld(options)).run({}, { env: { PATH } })
  expect(problems(run)).toMatch(message)
  expect(run).toMatchObject({ exitCode: 1, modelCalls: [], writes: [] })
})

function readdirSafely(folder) {
  try {
    return readdirSync(folder)
  } catch {
    return []
  }
}

test('a bug whose new test passes on the base was not reproduced', async () => {
  const weak = ['write', { path: 'test/second.test.js', content: testFile('weak', 'assert.ok(page)') }]
  const world = await feedbackWorld({
    scripts: { finish: inTurn(calls([FIX, weak]), finish(), finish()) },
    inputs: QUICK_COMMANDS,
  })
  const run = await world.run()
  expect(verdictsOf(run)).toEqual({ paging: 'NEEDS-INFO' })
  expect(run).toMatchObject({ writes: [], outputs: { status: 'ok', code: 'FEEDBACK_OK_TRIAGED' } })
  expect((await world.run()).modelCalls).toEqual([])
})

test('a fix with no test has to say why, and a deleted test is flagged', async () => {
  const paths = ['src/page.js', 'test/first.test.js']
  const builder = inTurn(
    calls([FIX, ['shell', { command: 'rm test/first.test.js' }]]),
    finish(paths),
    finish(paths, { no_test_reason: 'It needs a real database.' }),
  )
  const world = await feedbackWorld({ scripts: { finish: builder } })
  const run = await world.run({ 'check-command': 'node src/page.js', 'protected-paths': '!src/page.js', draft: true })
  expect(run.result.pull_requests).toMatchObject([{ proof: 'checks' }])
  expect(world.repo.pulls[0].body).toMatch(
    /deletes the test file `test\/first.test.js`[\s\S]*No test shows the fault: It needs a real database/,
  )
  expect(world.repo.pulls[0].draft).toBe(true)
})

test("a user's token with no push access goes through a fork, and finds that pull request again", async () => {
  const world = await feedbackWorld({ token: { kind: 'user', login: 'outsider' } })
  world.repo.commit('develop', { 'NOTES.md': 'x' })
  const run = await world.run({ 'base-branch': 'develop' })
  expect(run.outputs).toMatchObject({ status: 'ok', code: 'FEEDBACK_OK_BUILT' })
  expect(world.repo.pulls[0].headRepo.fullName).toBe('outsider/api')
  expect(world.repo.pulls[0].base).toBe('develop')
  expect(world.repo.branches()).toEqual(['develop', 'main'])
  world.cache.clear()
  expect(await world.run({ 'base-branch': 'develop' })).toMatchObject({ modelCalls: [], writes: [] })
})

test('on Enterprise Server every request stays under its own API paths', async () => {
  const world = await feedbackWorld({ github: { enterprise: true } })
  const run = await world.run()
  expect(run.outputs.code).toBe('FEEDBACK_OK_BUILT')
  expect(run.requests.filter(({ kind, path }) => kind !== 'git' && !/^\/api\/(v3\/|graphql$)/.test(path))).toEqual([])
})

test.each([
  ['an LFS path', 'echo x > logo.psd', /logo.psd is stored in Git LFS/],
  ['a secret', 'echo "ghp_$(printf a1%.0s {1..18})" > notes.txt', /notes.txt adds what looks like a secret/],
  ['a symlink', 'ln -s /etc/passwd link', /link is a symlink/],
  ['a protected path, by rename', 'mv package.json p.json', /package.json is protected/],
  ['the target of a protected symlink', 'echo x >> docs/rules.md', /behind a symlink: CLAUDE.md is protected/],
  ['too many files', 'touch f{1..51}', /limit is 50/],
  ['too many lines', 'seq 2001 > big.txt', /limit is 2,000 lines/],
  ['nothing', 'true', /empty/],
])('a change with %s is refused, with the reason', async (_, command, reason) => {
  const builder = inTurn(call('shell', { command }), finish(), finish(), finish())
  const files = {
    ...SAMPLE_FILES,
    '.gitattributes': '*.psd filter=lfs -text\n',
    'docs/rules.md': '',
    'CLAUDE.md': { symlink: 'docs/rules.md' },
  }
  const run = await (await feedbackWorld({ items: [report(1)], files, scripts: { finish: builder } })).run()
  expect(problems(run)).toMatch(reason)
  expect(run).toMatchObject({ writes: [], patch: undefined, outputs: { status: 'partial' } })
})
