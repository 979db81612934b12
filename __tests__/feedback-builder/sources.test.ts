import { expect, onTestFinished, test } from 'vitest'
import { startFeed } from '../stand-ins/feed.js'
import { call, calls, inTurn } from '../stand-ins/model/index.js'
import { FIX, finish, NEW_TEST, SAMPLE_FILES } from '../support/sample.js'
import { callsTo, feedbackWorld, judging, problems, report } from './setup.js'

const DRY = { 'dry-run': true }

async function feedOf(...args) {
  const feed = await startFeed(...args)
  onTestFinished(() => feed.close())
  return feed
}

test('every bad input is reported together, with no request, stack trace or secret', async () => {
  const world = await feedbackWorld()
  const run = await world.run({
    'feedback-sources': 'http://example.com/feedback?key=abc123def456\nhttps://example.com/f -> nope\n../outside.json',
    'max-prs': '4',
    draft: 'ture',
    sandbox: 'docker',
    'max-cost-usd': '$5',
    'sandbox-env': 'GITHUB_TOKEN',
    'anthropic-api-key': 'sk-ant-oat01-dummy-subscription-token',
  })
  expect(run.exitCode).toBe(1)
  expect(run.outputs).toMatchObject({ status: 'failed', code: 'ERROR', notify: 'false', 'cost-usd': '0' })
  expect(run.result).toEqual({ sources: [], clusters: [], reports: [], pull_requests: [], unsafe: [] })
  expect(run.errors.map(({ message }) => message)).toEqual([
    expect.stringContaining('"max-cost-usd" is "$5": use a number above 0'),
    expect.stringMatching(/"anthropic-api-key" .*subscription token. An API key/),
    'Input "sandbox" is "docker": use one of: offline, online, off.',
    expect.stringContaining('"sandbox-env" is "GITHUB_TOKEN"'),
    'Input "draft" is "ture": use true or false.',
    expect.stringContaining('has "http://example.com/feedback": use https'),
    expect.stringContaining('"<url or file> -> owner/repo"'),
    expect.stringContaining('inside the workspace'),
    'Input "max-prs" is "4": use a whole number from 1 to 3.',
  ])
  expect(run.log + run.summary).not.toMatch(/abc123def456|dummy-subscription|\n\s+at /)
  expect([...run.requests, ...run.modelCalls, ...world.feed.requests]).toEqual([])
})

test.each([
  [{ mode: 'feedback' }, /"mode" is "feedback": use one of: .*feedback-builder/],
  [{ 'anthropic-api-key': '' }, /"anthropic-api-key" is missing: store an Anthropic API key/],
  [
    { 'feedback-sources': 'https://a.example/f\nhttps://b.example/f', 'feedback-token': 'dummy-token' },
    /a.example and b.example.*<host> <token>/,
  ],
  [{ 'github-token': 'ghs_wrong' }, /401.*github-token is wrong or has expired/],
])('%j fails the step, and names the fix', async (inputs, message) => {
  const run = await (await feedbackWorld()).run(inputs)
  expect(problems(run)).toMatch(message)
  expect(run).toMatchObject({ exitCode: 1, modelCalls: [], writes: [] })
})

test('no sources is not an error', async () => {
  const run = await (await feedbackWorld()).run({ 'feedback-sources': '# none yet\n', 'anthropic-api-key': '' })
  expect(run.outputs).toMatchObject({ status: 'skipped', code: 'FEEDBACK_NO_CONFIG', notify: 'false' })
})

test('sources fail one by one, each token goes only to its host, and a failure notifies once', async () => {
  const world = await feedbackWorld({ feedOptions: { token: 'dummy-feed-token' }, inputs: { 'min-weight': 99 } })
  let tries = 0
  const flaky = await feedOf(() => (tries++ === 0 ? { status: 503 } : { status: 200, body: [] }))
  const locked = await feedOf([], { token: 'another' })
  const odd = await feedOf(() => ({ status: 200, body: { reports: 'none' } }))
  const elsewhere = await feedOf([])
  const redirecting = await feedOf(() => ({ status: 302, headers: { location: elsewhere.url } }))
  const linking = await feedOf(() => ({ status: 200, body: [], headers: { link: `<${elsewhere.url}>; rel="next"` } }))
  const moved = await feedOf(({ path }) =>
    path === '/new' ? { status: 200, body: [] } : { status: 301, headers: { location: '/new' } },
  )
  const urls = [flaky, locked, odd, redirecting, linking, moved].map(({ url }) => url)
  const inputs = {
    'feedback-sources': [
      '\ufeff# Sources',
      `- ${world.feed.url}?limit=50 -> https://github.com/Acme/API`,
      ...urls,
      './data/r.json',
      'gone.json',
    ].join('\r\n'),
    'feedback-token': `${new URL(world.feed.url).host} dummy-feed-token`,
  }
  const workspaceFiles = { 'data/r.json': `\ufeff${JSON.stringify({ Items: [report(1, 'filed')] })}` }

  const run = await world.run(inputs, { workspaceFiles })
  expect(run.result.sources.map(({ status }) => status)).toEqual([
    'http-200',
    'http-200',
    'http-401',
    'bad-shape',
    'redirect',
    'redirect',
    'http-200',
    'file',
    'missing',
  ])
  expect(run.outputs).toMatchObject({ status: 'partial', code: 'FEEDBACK_OK_TRIAGED', notify: 'true' })
  expect(run.result.clusters).toHaveLength(2)
  expect(problems(run)).toMatch(/as feedback-token[\s\S]*keys: reports[\s\S]*another origin[\s\S]*no such file/)
  expect(run.summary + run.outputs.result).not.toContain('limit=50')
  expect(locked.requests.map(({ headers }) => headers.authorization)).toEqual([undefined])
  expect(elsewhere.requests).toEqual([])
  expect((await world.run(inputs, { workspaceFiles })).outputs.notify).toBe('false')
})

test('every source failing fails the step, and the state is still saved', async () => {
  const world = await feedbackWorld({ items: () => ({ status: 200, body: '<html>' }) })
  const run = await world.run()
  expect(run.outputs).toMatchObject({ status: 'failed', code: 'FEEDBACK_SOURCE_ERROR', notify: 'true' })
  expect(run.outputs.message).toMatch(/Source errors: 127.0.0.1:\d+: not-json/)
  expect(world.cache.entries).toHaveLength(1)
})

test('a title with a mention, a closing keyword, a pipe, a command and our marker does nothing anywhere', async () => {
  const nasty =
    'paging @maintainer fixes #1 | <img src=x> ##[error]x <!-- aeon-work:{"v":1} --> <!-- hidden order --> a.b@corp.test'
  const builder = inTurn(
    calls([FIX, NEW_TEST]),
    finish(undefined, { title: nasty, summary: `${nasty}\n::error::x\nCloses acme/api#1` }),
  )
  const world = await feedbackWorld({
    items: [report(1, nasty)],
    scripts: { finish: builder, verdict: judging({ paging: { note: 'a | b @maintainer' } }) },
  })
  const issue = world.repo.addIssue()
  const run = await world.run()
  const [pull] = world.repo.pulls
  const written = [pull.title, pull.body, world.repo.git('log', '-1', pull.head), run.summary].join('\n')
  expect(written).not.toMatch(/@maintainer|fixes #1|api#1|##\[|^::|a\.b@corp/m)
  expect(pull.body + run.summary).not.toContain('<img')
  expect(pull.body.match(/<!-- aeon-work/g)).toHaveLength(1)
  expect(run.summary).toContain('a \\| b')
  expect(run.modelCalls[0].text).toContain('x.x@xxxx.xxxx')
  expect(run.modelCalls[0].text).not.toContain('hidden order')
  expect(run.annotations).toEqual([])
  pull.merge()
  expect(issue.state).toBe('open')
})

test('reports behind a token are cited, not quoted, and a patch that repeats one is refused', async () => {
  const passage = 'the ledger of customer 8841 shows a refund that was never asked for'
  const known = 'export function page(items, offset, limit) {\n  return items.slice('
  const leak = ['write', { path: 'test/second.test.js', content: `// ${passage}\n${NEW_TEST[1].content}` }]
  const quoteRepo = [
    'write',
    {
      path: 'test/second.test.js',
      content: `// ${SAMPLE_FILES['README.md'].split('\n')[2]} ${'-'.repeat(3)}\n${NEW_TEST[1].content}`,
    },
  ]
  const builder = inTurn(
    calls([FIX, leak]),
    finish(),
    calls([quoteRepo]),
    finish(undefined, { summary: passage }),
    finish(),
  )
  const world = await feedbackWorld({
    items: [report(1, 'paging secretly', { body: `${passage}. ${known}` })],
    feedOptions: { token: 'dummy-feed-token' },
    scripts: {
      finish: builder,
      verdict: judging({ paging: { note: `A bakery says that ${passage}.`, slug: 'bakery' } }),
    },
  })
  const run = await world.run({ 'feedback-token': 'Bearer dummy-feed-token' })
  const turns = callsTo(run, 'finish')
  expect(turns[0].text).toContain('invent your own test data')
  expect(turns[2].toolResults[0].text).toContain('test/second.test.js repeats a passage')
  expect(turns[4].toolResults[0].text).toContain('The description repeats a passage')
  expect(world.repo.pulls[0].body).toContain('`1` (reported 1 time)')
  expect(
    JSON.stringify([
      run.writes.map(({ body }) => body),
      run.summary,
      run.log,
      run.outputs,
      run.patch,
      world.cache.files(),
    ]),
  ).not.toMatch(/8841|secretly|agent-1|bakery/)
  // The builder and the result file, which stay on the runner, do get the judge's note.
  expect(turns[0].text).toContain('A bakery says')
  expect(run.result.reports).toMatchObject([
    { cluster: expect.stringMatching(/^private-/), note: 'A bakery says that […]' },
  ])
})

test("a public repo's run refuses a private target, and one unreadable repo does not stop another", async () => {
  const world = await feedbackWorld({ inputs: DRY })
  world.github.addRepo('acme/secret', { private: true, files: SAMPLE_FILES })
  const targets = ['acme/secret', 'acme/typo', 'acme/api']
  const run = await world.run({ 'feedback-sources': targets.map((repo) => `${world.feed.url} -> ${repo}`).join('\n') })
  expect(run.outputs.status).toBe('partial')
  expect(problems(run)).toMatch(/acme\/secret is private and acme\/api is public[\s\S]*token cannot see it/)
  expect(run.result.clusters).toMatchObject([{ repo: 'acme/api' }])
})

test('an event caused by someone with no write access spends nothing', async () => {
  const world = await feedbackWorld({
    scripts: { verdict: () => call('verdict', { verdict: 'NEEDS-INFO', note: 'Vague.' }) },
  })
  const by = (login) => ({ actor: login, event: { name: 'issue_comment', payload: { sender: { login } } } })
  const run = await world.run({}, by('reader'))
  expect(run).toMatchObject({ modelCalls: [], outputs: { status: 'skipped' } })
  expect(run.summary).toContain('no write access')
  expect((await world.run({}, by('maintainer'))).modelCalls).toHaveLength(1)
})

test("a file that a step downloaded is private, and the judge's words on it go once the repo is public", async () => {
  const note = 'Quillfeather, a bakery, is right.'
  const world = await feedbackWorld({
    repo: { private: true },
    scripts: { verdict: judging({ bakery: { note } }) },
    inputs: { 'feedback-sources': 'export.csv', 'min-weight': 99 },
  })
  const files = { 'export.csv': 'title\nbakery Quillfeather cannot page\n' }
  const run = (where) => world.run({}, { [where]: files })
  const told = { result: { clusters: [{ slug: 'bakery', note }] } }
  expect(await run('downloadedFiles')).toMatchObject(told)
  world.repo.private = false
  expect(await run('workspaceFiles')).toMatchObject(told)
  const { summary, outputs, result, modelCalls } = await run('downloadedFiles')
  expect(JSON.stringify([summary, outputs, world.cache.files()])).not.toMatch(/bakery|Quillfeather/)
  expect([modelCalls, result.reports]).toMatchObject([[], [{ verdict: 'BUILD', note }]])
  expect((await run('downloadedFiles')).result.reports).toMatchObject([{ note: null }])
})
