// What only shows over many nights: the same thing paid for again, or a queue that never moves.
import { expect, test } from 'vitest'
import { call, calls, inTurn, refusal, withUsage } from '../stand-ins/model/index.js'
import { FIX, finish, INSTANT_COMMANDS, NEW_TEST, QUICK_COMMANDS, reportsIn, testFile } from '../support/sample.js'
import { callsTo, EVIDENCE, feedbackWorld, judging, model, problems, report, topicOf, verdictsOf } from './setup.js'

const noTests = () => call('commands', { cannot: 'There are no tests.' })

test.each(['the cache', 'the branch'])(
  'a pull request opened by hand stays declined while %s is left',
  async (left) => {
    const world = await feedbackWorld({
      items: [report(1), report(2)],
      repo: { allowActionsPrs: false },
      inputs: INSTANT_COMMANDS,
    })
    await world.run()
    const head = world.repo.branches().find((name) => name !== 'main')
    world.repo.addPull({ head, author: 'maintainer' }).close()
    if (left === 'the cache') world.repo.deleteBranch(head)
    else world.cache.clear()
    // The branch was named after this one.
    world.feed.items.shift()
    const run = await world.run()
    expect(verdictsOf(run)).toEqual({ paging: 'DECLINED' })
    expect(run).toMatchObject({ modelCalls: [], writes: [] })
  },
)

test('a left branch whose commit has reached the base does not hold up the queue', async () => {
  const world = await feedbackWorld({
    items: [report(1), report(2, 'other')],
    repo: { allowActionsPrs: false },
    inputs: INSTANT_COMMANDS,
  })
  await world.run()
  world.repo.git(
    'branch',
    '--force',
    'main',
    world.repo.branches().find((name) => name !== 'main'),
  )
  world.repo.allowActionsPrs = true
  world.model.script = () => call('finish', { outcome: 'nothing-to-do', summary: 'Done already.' })
  const run = await world.run()
  expect(run.log).toMatch(/has the commit on feedback\/\w+ already[\s\S]*Build other/)
})

test('a report whose count doubles after its merge is triaged afresh, and a decline of that holds too', async () => {
  const world = await feedbackWorld({ items: [report(1, 'paging', { count: 4 })], inputs: { 'check-command': 'none' } })
  await world.run()
  world.repo.pulls[0].merge()
  world.feed.items[0].count = 5
  expect((await world.run()).modelCalls).toEqual([])
  world.feed.items[0].count = 10
  const again = ['write', { path: 'src/page.js', content: '// Another try.' }]
  world.model.script = model({
    verdict: judging({ paging: { evidence: [{ path: 'src/page.js', line: 1 }] } }),
    finish: () => calls([again, finish(['src/page.js'])]),
  })
  const run = await world.run()
  expect(run.result.clusters).toMatchObject([{ slug: 'paging-2', weight: 6, pr_state: 'open' }, { pr_state: 'merged' }])
  world.repo.pulls[1].close()
  world.cache.clear()
  expect(await world.run()).toMatchObject({ modelCalls: [], result: { clusters: [{ verdict: 'DECLINED' }] } })
})

test('a push that a ruleset refuses is built twice at most, until the settings change', async () => {
  const world = await feedbackWorld({ inputs: INSTANT_COMMANDS })
  const lift = world.github.intercept(
    ({ operation }) => operation.endsWith('/git/refs') && { status: 422, message: 'Repository rule violations found' },
  )
  await world.run()
  expect(problems(await world.run())).toContain('rule violations')
  world.feed.items.push(report(2))
  expect((await world.run()).modelCalls).toHaveLength(1)
  lift()
  expect((await world.run({ instructions: 'Try again.' })).outputs.code).toBe('FEEDBACK_OK_BUILT')
})

test('a bug that cannot be reproduced is built twice at most, however often it is reported', async () => {
  const passes = ['write', { ...NEW_TEST[1], content: testFile('passes', 'assert.ok(page([1], 0, 1))') }]
  const builder = inTurn(calls([FIX, passes, finish()]), finish())
  const world = await feedbackWorld({ scripts: { finish: builder }, inputs: QUICK_COMMANDS })
  const builds = []
  for (const id of [2, 3, 4]) {
    builds.push(callsTo(await world.run(), 'finish').length)
    world.feed.items.push(report(id))
  }
  expect(builds).toEqual([2, 2, 0])
})

test('checks that run no tests cannot call a bug not reproduced', async () => {
  const world = await feedbackWorld({
    files: { 'package.json': '{"scripts":{"lint":"true"}}', 'test/first.test.js': null },
    scripts: { commands: noTests },
  })
  const run = await world.run({ 'check-command': '' })
  expect(run.result.pull_requests).toMatchObject([{ proof: 'checks' }])
  expect(world.repo.pulls[0].body).toContain('The checks run no tests')
})

test('what installing builds is built again from the change', async () => {
  const scripts = { prepare: 'mkdir -p build && cp src/page.js build', test: 'node build/page.js' }
  const broken = ['write', { path: 'src/page.js', content: 'this is not javascript (' }]
  const world = await feedbackWorld({
    files: { 'package.json': JSON.stringify({ type: 'module', scripts }), 'test/first.test.js': null },
    scripts: {
      commands: noTests,
      finish: inTurn(calls([broken, NEW_TEST, finish()]), call('finish', { outcome: 'nothing-to-do', summary: 'No.' })),
    },
  })
  const run = await world.run({ 'setup-command': scripts.prepare, 'check-command': '' })
  expect(run.modelCalls.at(-1).toolResults.at(-1).text).toContain('fail on the change')
})

test('a report that the model refuses twice is named and set aside, and its cluster keeps its verdict', async () => {
  const verdict = (request) => (request.text.includes('exploit') ? refusal() : judging()(request))
  const world = await feedbackWorld({ scripts: { verdict }, inputs: { 'min-weight': 99 } })
  await world.run()
  world.feed.items.push(report(2, 'paging exploit'))
  expect(problems(await world.run())).toContain('Reports: 2.')
  expect(verdictsOf(await world.run())).toEqual({ paging: 'BUILD', 'no-verdict': 'NEEDS-INFO' })
  expect(await world.run()).toMatchObject({ modelCalls: [], exitCode: 0 })
})

test('a backlog larger than the budget still gets verdicts, and leaves enough to build', async () => {
  const verdict = (request) => {
    const last = call('verdict', {
      verdict: 'BUILD',
      note: 'Seen.',
      evidence: EVIDENCE,
      slug: topicOf(reportsIn(request)[0]),
    })
    return withUsage(request.turn < 4 ? call('read', { path: 'src/page.js' }) : last, { output_tokens: 3000 })
  }
  const items = Array.from({ length: 50 }, (_, id) => report(id, `topic${id}`))
  const world = await feedbackWorld({ items, inputs: INSTANT_COMMANDS })
  world.model.script = model({ verdict, finish: () => calls([FIX, NEW_TEST, finish()]) })
  const tight = await world.run({ 'max-cost-usd': 1, 'dry-run': true })
  expect(tight.result.clusters.length).toBeGreaterThanOrEqual(6)
  const run = await world.run()
  expect(run.outputs).toMatchObject({ status: 'partial', code: 'FEEDBACK_OK_BUILT' })
  expect(run.summary).toContain('still untriaged')
})
