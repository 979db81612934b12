import { expect, test } from 'vitest'
import { testWorld } from '../support/test-world.js'
import { addPull, BOT, BUG, falseThread, NO_CACHE, PULL_FILES, reviewOptions, trueThread } from './scene.js'

const KEYLESS = { 'anthropic-api-key': '' }
const times = (length, make) => Array.from({ length }, (_, index) => make(index))

test('finds the pull request from the input, the event or the branch, and names what is missing', async () => {
  const world = await testWorld(reviewOptions())
  const pull = addPull(world)
  const fork = addPull(world, { author: 'reader', headRepo: 'reader', files: { 'a.txt': 'a' } })
  const on = (name, payload, ref = 'main') => ({ event: { name, payload }, env: { GITHUB_REF: `refs/heads/${ref}` } })
  const ran = (head_sha) => ({
    workflow_run: { event: 'pull_request', head_sha, head_branch: 'paging', pull_requests: [] },
  })
  const cases = [
    [`${pull.url}/files#r1`, {}, 1],
    ['', on('pull_request_review', { pull_request: { number: 2 } }), 2],
    ['', on('issue_comment', { issue: { number: 1, pull_request: {} } }), 1],
    ['', on('workflow_run', ran(fork.headSha)), 2],
    ['', on('push', {}, 'paging'), 1],
    ['', on('issue_comment', { issue: { number: 9 } }), /^skipped .*Issue 9 is not a pull request/s],
    ['', on('workflow_run', ran('a'.repeat(40))), /^skipped .*No open pull request has aaaaaaa/s],
    ['', on('workflow_dispatch', {}), /^failed .*no open pull request from main. Set pull-request/s],
    ['#99', {}, /^failed .*has no pull request 99/s],
    ['latest', {}, /^failed .*use a number/s],
  ]
  for (const [input, more, expected] of cases) {
    const run = await world.run({ 'pull-request': input }, more)
    if (typeof expected === 'number') expect(run.result.pr.number).toBe(expected)
    else expect(`${run.outputs.status} ${run.summary}`).toMatch(expected)
  }
  pull.merge()
  expect((await world.run()).summary).toContain('Pull request 1 is merged')
})

test('is clean only when everything was read and has passed', async () => {
  const world = await testWorld(reviewOptions({}, { github: { enterprise: true } }))
  const pull = world.repo.addPull({ head: 'paging', files: PULL_FILES, draft: true })
  trueThread(pull, { isResolved: true })
  trueThread(pull, { isOutdated: true })
  const expectGap = async (words) => {
    const { outputs, summary } = await world.run()
    expect([outputs.code, summary]).toEqual(['PR_INCOMPLETE', expect.stringContaining(words)])
  }
  pull.checkRun({ name: 'deploy', conclusion: 'skipped' })
  world.repo.checks.suite(pull.headSha, { app: 'idle-app' })
  await expectGap('No check has run')
  pull.checkRun({ name: 'build' })
  const suite = pull.awaitApproval('E2E')
  await expectGap('1 check still running: build. 1 check awaiting approval: E2E.')
  suite.awaitingApproval = false
  pull.checkRun({ name: 'build', conclusion: 'success' })
  pull.unknownFor = 3
  await expectGap('1 check still running: E2E. GitHub has not yet worked out whether it can be merged')
  pull.checkRun({ name: 'e2e', workflow: 'E2E', conclusion: 'success' })

  // Our jobs in other workflows are known by their name, or by their log.
  pull.checkRun({ name: 'pr-feedback', workflow: 'After CI', conclusion: 'cancelled' })
  const log = '##[error]fail-on is P1, and 1 row is at least that urgent.\n'
  pull.checkRun({ name: 'gate', workflow: 'Gate', conclusion: 'failure', log })

  // Our own job has a name, and an earlier run of it failed on fail-on.
  pull.checkRun({ name: 'Judge reviews', workflow: 'Feedback', conclusion: 'failure' })
  world.repo.checks.addRun(world.repo.sha(), { name: 'Judge reviews', workflow: 'Feedback', runId: 77 })
  const run = await world.run({}, { env: { GITHUB_RUN_ID: '77' } })
  expect(run.outputs).toMatchObject({ status: 'ok', code: 'PR_CLEAN', 'p1-count': '0' })
  expect(run.summary).toMatch(
    /Nothing to act on.*2 checks passed, 1 thread is resolved.*still a draft.*1 outdated thread is unresolved: \[/s,
  )
  expect(run.summary).not.toMatch(/\| #|select/)
  expect([run.cloned, run.result.outdated_threads.length]).toEqual([false, 1])
})

test('a source that cannot be read is named, the rest is triaged, and respond does nothing', async () => {
  const token = { permissions: { contents: 'write', 'pull-requests': 'write' } }
  const world = await testWorld(reviewOptions({}, { token, repo: { private: true } }))
  falseThread(addPull(world))
  const run = await world.run({ select: 'confirmed', respond: true })
  expect(run.outputs).toMatchObject({ status: 'partial', code: 'PR_INCOMPLETE' })
  expect(run.errors[0]).toEqual({ target: 'checks', message: expect.stringContaining('"checks: read"') })
  expect(run.summary).toContain('Not read: checks.')
  expect([run.result.items[0].verdict, run.writes]).toEqual(['refuted', []])

  Object.assign(token.permissions, { checks: 'read', statuses: 'read' })
  world.repo.item(1).checkRun({ name: 'test', conclusion: 'failure', log: 'Error: no' })
  const logless = await world.run()
  expect(logless.errors).toEqual([{ target: 'job logs', message: expect.stringContaining('"actions: read"') }])
  expect(logless.result.items[0].id).toBe('check-test')

  world.github.intercept(({ operation }) => operation !== 'Pull' && { status: 403, message: 'Forbidden' })
  expect((await world.run({}, NO_CACHE)).outputs.status).toBe('failed')
  world.github.expireToken(world.token)
  expect((await world.run({}, NO_CACHE)).outputs.status).toBe('failed')
})

test('reads every page, and finds the error in a long log', async () => {
  const world = await testWorld(reviewOptions({ 'last word': [BUG] }))
  const files = { ...PULL_FILES, ...Object.fromEntries(times(299, (n) => [`data/f${n}.txt`, `${n}\n`])) }
  const pull = addPull(world, { files })
  times(110, () => falseThread(pull, { isResolved: true }))
  trueThread(pull, { body: 'Hm.', replies: times(120, (n) => ({ author: BOT, body: n < 119 ? 'And.' : 'last word' })) })
  times(110, () => pull.comment('Rebased.', { author: 'maintainer' }))
  times(110, (n) => pull.checkRun({ name: `shard ${n}`, conclusion: 'success' }))
  const log = [
    'ok\n'.repeat(500),
    `AssertionError: 2 is not 3\ntoken ${world.token}\n##[error]Failed\n`,
    'cleaning\n'.repeat(200),
    'x'.repeat(65_536),
  ]
  pull.checkRun({ name: 'test (20)', conclusion: 'failure', required: true, log: () => log })
  pull.checkRun({ name: 'lint', conclusion: 'timed_out' })
  pull.status({ context: 'ci/deploy', state: 'error', description: 'Preview did not build' })
  const run = await world.run({ select: 'check-test-20' })
  expect(run.outputs.review).toMatch(/^- \[CRITICAL\] .* Log excerpt: .*is not 3 ⏎ token \[redacted\].{0,200}\n<!--/)
  expect(run.result.items.map(({ id, priority, claim }) => [id.replace(/^t\d+/, 't'), priority, claim])).toEqual([
    ['check-test-20', 'P1', 'AssertionError: 2 is not 3'],
    ['t', 'P1', BUG.claim],
    ['check-lint', 'P2', 'Failed, and gave no reason'],
    ['check-ci-deploy', 'P2', 'Preview did not build'],
  ])
  expect(run.summary).toContain('AssertionError: 2 is not 3\ntoken [redacted]')
  expect(run.modelCalls[0].text).toMatch(/It changes 301 files.*\(299 files\)/s)
  expect(run.errors).toEqual([])
})

test('without a key, or leave to spend, the table comes with its review items unjudged', async () => {
  const world = await testWorld(reviewOptions())
  const pull = addPull(world, { author: 'reader', headRepo: 'reader', mergeable: 'CONFLICTING' })
  trueThread(pull)
  const by = (login) => ({ event: { name: 'issue_comment', payload: { sender: { login } } } })
  const acting = { select: 'all', respond: true, comment: true }
  for (const [inputs, more, cause] of [
    [KEYLESS, {}, 'Set anthropic-api-key'],
    [acting, by('reader'), 'reader triggered this run, but has no write access'],
    [acting, by(BOT), 'by reader, who has no write access'],
  ]) {
    const run = await world.run(inputs, more)
    expect(run.outputs).toMatchObject({ status: 'partial', code: 'PR_INCOMPLETE' })
    expect(run.errors[0].message).toContain(cause)
    expect(run.result.items).toMatchObject([
      { id: 'merge', priority: 'P1', disposition: 'fix', hand_back: true, fix: 'rebase on main', selected: false },
      { claim: 'Pages are short.', priority: 'P2', verdict: null, selected: false },
    ])
    expect([run.modelCalls, run.writes, run.cloned]).toEqual([[], [], false])
  }
})

test('a public run refuses a private pull request', async () => {
  const world = await testWorld(reviewOptions())
  world.github.addRepo('acme/secret', { private: true }).addPull().comment('The launch is on Monday.')
  const run = await world.run({ 'pull-request': 'acme/secret#1' })
  expect([run.outputs.status, run.errors[0].message]).toEqual(['failed', expect.stringContaining('is private')])
  expect(run.summary + run.stdout).not.toContain('Monday')
})

test('the gate fails on a required check that asks for action, and on checks that it cannot read', async () => {
  const world = await testWorld(reviewOptions({}, { inputs: { 'fail-on': 'P1' } }))
  const summary = 'One commit has no Signed-off-by line.'
  addPull(world).checkRun({
    app: 'dco',
    name: 'DCO',
    conclusion: 'action_required',
    required: true,
    title: 'DCO',
    summary,
  })
  const run = await world.run({ select: 'confirmed', respond: true })
  expect(run.result.items).toMatchObject([
    { id: 'check-dco', priority: 'P1', claim: summary, hand_back: true, held: true },
  ])
  expect([run.exitCode, run.modelCalls]).toEqual([1, []])

  world.github.intercept(({ operation }) => operation === 'Checks' && { status: 403, message: 'Forbidden' })
  const blind = await world.run()
  expect([blind.exitCode, blind.errors.at(-1).message]).toEqual([1, expect.stringContaining('not known (checks)')])
})

test('a gate that runs out of time does not pass', async () => {
  const world = await testWorld(reviewOptions())
  addPull(world)
  world.github.intercept(() => new Promise(() => {}))
  expect((await world.run({ 'fail-on': 'P1', 'max-minutes': '0.005' })).exitCode).toBe(1)
})
