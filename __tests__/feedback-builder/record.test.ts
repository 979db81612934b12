import { expect, test } from 'vitest'
import { call, calls, inTurn } from '../stand-ins/model/index.js'
import { FIX, finish, NEW_TEST } from '../support/sample.js'
import { callsTo, feedbackWorld, judging, model, problems, report, verdictsOf } from './setup.js'

test('a report becomes one signed commit and a pull request with proof, and the next run is idle', async () => {
  const world = await feedbackWorld({
    items: [report(1, 'paging is broken', { count: 3 })],
    token: { kind: 'app' },
    repo: { teams: ['api'] },
  })
  const inputs = { labels: 'bot, needs review', reviewers: '@maintainer\nacme/api', 'correlation-id': 'chain-7' }
  const run = await world.run(inputs)

  const [pull] = world.repo.pulls
  expect(run.exitCode).toBe(0)
  expect(run.outputs).toMatchObject({
    status: 'ok',
    code: 'FEEDBACK_OK_BUILT',
    notify: 'true',
    errors: '[]',
    'pr-url': pull.url,
    'pr-number': '1',
  })
  expect(JSON.parse(run.outputs.result)).toEqual({
    sources: [{ source: world.feed.url, repo: 'acme/api', status: 'http-200', total: 1, new: 1 }],
    clusters: [
      {
        repo: 'acme/api',
        slug: 'paging',
        kind: 'bug',
        verdict: 'BUILD',
        weight: 4,
        reports: 1,
        note: 'The slice ends too early.',
        pr: pull.url,
        pr_state: 'open',
      },
    ],
    reports: [
      {
        source: world.feed.url,
        id: '1',
        repo: 'acme/api',
        cluster: 'paging',
        verdict: 'BUILD',
        note: 'The slice ends too early.',
        pr: pull.url,
        pr_state: 'open',
      },
    ],
    pull_requests: [
      { repo: 'acme/api', number: 1, url: pull.url, branch: pull.head, proof: 'red-green', tests: ['second page'] },
    ],
    unsafe: [],
  })
  expect(run.outputs.message).toBe(
    `*feedback-builder - FEEDBACK_OK_BUILT*\nacme/api: 1 new report, 1 cluster\nBuilt: paging (weight 4) - PR ${pull.url}`,
  )
  expect(Number(run.outputs['cost-usd'])).toBeGreaterThan(0)
  expect(run.patch).toContain('+  return items.slice(offset, offset + limit)')
  expect(run.commands.filter(({ name }) => name === 'group')).toHaveLength(3)
  expect(run.peakRssMb).toBeLessThan(200)
  expect(pull).toMatchObject({
    title: 'fix: End a page after the offset',
    head: expect.stringMatching(/^feedback\/[\da-f]{12}$/),
    draft: false,
    labels: ['agent-feedback', 'bot', 'needs review'],
    reviewers: ['maintainer'],
    teamReviewers: ['api'],
  })
  expect(pull.body.match(/^## .*/gm)).toEqual([
    '## Summary',
    '## Reports',
    '## Triage',
    '## Changes',
    '## Verification',
  ])
  expect(pull.body).toMatch(
    /paging is broken[\s\S]*second page[\s\S]*<!-- aeon-feedback:paging -->\n<!-- aeon-dispatch:chain-7 -->/,
  )
  expect(world.repo.git('rev-list', `main..${pull.head}`)).toBe(pull.headSha)
  expect(world.repo.verified.has(pull.headSha)).toBe(true)
  expect(JSON.stringify(world.cache.files())).not.toMatch(/is broken|Details of|agent-1/)

  for (const cacheLost of [false, true]) {
    if (cacheLost) world.cache.clear()
    const idle = await world.run(inputs)
    expect(idle.outputs).toMatchObject({ status: 'skipped', code: 'FEEDBACK_NO_NEW', notify: 'false' })
    expect(idle).toMatchObject({ modelCalls: [], cloned: false, writes: [] })
    expect(idle.requests.length).toBeLessThanOrEqual(5)
    expect(idle.result.clusters).toMatchObject([{ slug: 'paging', pr_state: 'open' }])
  }
})

test('a closed pull request stays declined with no cache, label or same token, until the decline is lifted', async () => {
  const world = await feedbackWorld()
  await world.run()
  const [pull] = world.repo.pulls
  pull.close().unlabel('agent-feedback')
  world.cache.clear()
  const app = { 'github-token': world.github.addToken({ kind: 'app' }) }

  const declined = await world.run(app)
  expect(declined.result.clusters).toMatchObject([{ verdict: 'DECLINED', pr: pull.url, pr_state: 'declined' }])
  expect(declined).toMatchObject({ modelCalls: [], writes: [] })
  expect(declined.requests.length).toBeLessThanOrEqual(5)

  // A new report of the same thing, which the model files under another name.
  world.feed.items.push(report(2, 'renamed version of it'))
  world.model.script = model({ verdict: judging({ renamed: { verdict: 'DECLINED', number: 1 } }) })
  const reworded = await world.run(app)
  expect(verdictsOf(reworded)).toEqual({ paging: 'DECLINED', renamed: 'DECLINED' })
  expect(reworded.writes).toEqual([])

  pull.label('agent-retry')
  world.feed.items.pop()
  await world.run(app)
  expect(world.repo.pulls.map(({ head, state }) => [head, state])).toEqual([
    [pull.head, 'closed'],
    [`${pull.head}-2`, 'open'],
  ])
})

test('the branch still tells of a decline when the marker has been edited away', async () => {
  const world = await feedbackWorld()
  await world.run()
  world.repo.pulls[0].edit({ body: 'No thanks.' }).close()
  const run = await world.run()
  expect(verdictsOf(run)).toEqual({ paging: 'DECLINED' })
  expect(run).toMatchObject({ modelCalls: [], writes: [], cloned: false })
})

test("a marker on a stranger's fork counts for nothing, and others' pull requests cost no requests", async () => {
  const world = await feedbackWorld()
  await world.run()
  const [ours] = world.repo.pulls
  const target = world.github.addRepo('acme/other', { files: { 'src/page.js': 'a\nb\n' } })
  target.addPull({ body: ours.body, head: ours.head, headRepo: 'reader', labels: ['agent-feedback'], state: 'closed' })
  for (let number = 0; number < 30_000; number++) target.addPull({ state: 'closed' })
  const run = await world.run({ 'feedback-sources': `${world.feed.url} -> ACME/Other`, 'dry-run': true })
  expect(verdictsOf(run)).toEqual({ paging: 'BUILD' })
  expect(run.requests.filter(({ kind }) => kind !== 'git').length).toBeLessThanOrEqual(10)
})

test('new reports join an open pull request, and get fresh triage after its merge', async () => {
  const world = await feedbackWorld()
  await world.run()
  world.feed.items.push(report(2))
  const joined = await world.run()
  expect(joined.result.clusters).toMatchObject([{ reports: 2, pr_state: 'open' }])
  expect(joined.modelCalls).toHaveLength(1)

  world.repo.pulls[0].merge()
  world.feed.items.push(report(3))
  world.model.script = model({ verdict: judging({ paging: { verdict: 'ALREADY-DONE' } }) })
  const run = await world.run()
  expect(run.result.clusters).toMatchObject([
    { slug: 'paging', pr_state: 'merged' },
    { slug: 'paging-2', verdict: 'ALREADY-DONE' },
  ])
})

test('two runs that start together open one pull request', async () => {
  const world = await feedbackWorld()
  const waiting = []
  world.github.intercept(({ operation }) => {
    if (!operation.endsWith('/git/refs')) return
    return new Promise((resolve) => waiting.push(resolve) === 2 && waiting.map((release) => release()))
  })
  const runs = await Promise.all([world.run(), world.run()])
  expect(world.repo.pulls).toHaveLength(1)
  expect(runs.map(({ outputs }) => outputs.code).sort()).toEqual(['FEEDBACK_OK_BUILT', 'FEEDBACK_OK_TRIAGED'])
})

test('builds by kind, weight and age, within max-prs and the cap on open pull requests', async () => {
  const items = [
    report(1, 'wish', { kind: 'missing_feature', count: 90 }),
    report(3, 'newer'),
    report(2, 'older'),
    report(4, 'heavy', { count: 5 }),
    report(5, 'puzzle', { kind: 'confusing', count: 99 }),
  ]
  const world = await feedbackWorld({ items })
  const first = await world.run({ 'max-prs': 2 })
  expect(first.outputs.message).toMatch(/Built: heavy .*\nBuilt: older .*\nQueued: newer, wish, puzzle/)
  expect(first.log.match(/Checks on the base:/g)).toHaveLength(1)
  expect((await world.run({ 'max-prs': 3 })).result.pull_requests).toHaveLength(1)

  const capped = await world.run()
  expect(capped.outputs).toMatchObject({ code: 'FEEDBACK_CAPPED', status: 'skipped', notify: 'false' })
  expect(capped).toMatchObject({ modelCalls: [], cloned: false })
  world.repo.pulls[0].close()
  await world.run()
  expect(world.repo.pulls[3].title).toMatch(/^feat: /)
})

test('a failing build goes back to the model twice, makes way for the next, and gets two attempts', async () => {
  const breakIt = ['write', { path: 'src/page.js', content: 'export const page = () => []\n' }]
  const hopeless = inTurn(calls([breakIt, NEW_TEST]), finish(), finish(), finish())
  const sound = inTurn(calls([FIX, NEW_TEST]), finish())
  const builder = (request) => (request.text.includes('hard') ? hopeless : sound)(request)
  const world = await feedbackWorld({
    items: [report(1, 'hard', { count: 9 }), report(2, 'easy')],
    scripts: { finish: builder },
  })

  const first = await world.run()
  expect(first.outputs).toMatchObject({ status: 'partial', code: 'FEEDBACK_OK_BUILT' })
  expect(first.result.clusters[0].note).toMatch(/^build-failed: The checks/)
  expect(callsTo(first, 'finish')[2].toolResults[0].text).toMatch(/fail on the change[\s\S]*second page/)
  expect(problems(first)).toMatch(/checks fail on the change/)
  expect((await world.run()).modelCalls).toHaveLength(3)
  expect((await world.run()).modelCalls).toEqual([])
  expect(world.repo.branches()).toHaveLength(2)
})

test('state passes from run to run, and a read-only or damaged cache changes no result', async () => {
  const verdict = () => call('verdict', { verdict: 'OUT-OF-SCOPE', note: 'Too large.', slug: 'one' })
  const world = await feedbackWorld({ items: [report(1, 'one')], scripts: { verdict } })
  world.cache.denyWrites = true
  const denied = await world.run()
  expect(denied.outputs.status).toBe('ok')
  expect(denied.summary).toContain('State was not saved')

  world.cache.denyWrites = false
  expect((await world.run()).result).toEqual(denied.result)
  world.feed.items.push(report(2, 'two'))
  await world.run()
  const third = await world.run()
  expect(third.modelCalls).toEqual([])
  expect(third.result.clusters).toHaveLength(2)
  expect(world.cache.entries).toHaveLength(2)

  world.cache.plant('{"version":99}')
  const cold = await world.run()
  expect(cold.log).toContain('cold start')
  expect(cold.result.clusters).toHaveLength(2)
})
