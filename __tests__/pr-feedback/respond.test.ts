import { expect, test } from 'vitest'
import { call, inTurn, refusal } from '../stand-ins/model/index.js'
import { testWorld } from '../support/test-world.js'
import {
  addPull,
  BOT,
  BUG,
  edit,
  FALSE_ALARM,
  falseThread,
  handIn,
  idOf,
  MEND,
  mend,
  NO_CACHE,
  PAGE,
  reviewOptions,
  SIZE,
  trueThread,
} from './scene.js'

async function responding(answers = {}, builder = mend, pullOptions = {}) {
  const inputs = { select: 'confirmed', respond: true, sandbox: 'off' }
  const world = await testWorld(reviewOptions(answers, { inputs }, builder))
  return { world, pull: addPull(world, pullOptions) }
}

const stateOf = ({ isResolved, comments }) => {
  const kinds = comments.flatMap(({ body }) => /"kind":"(\w+)"/.exec(body)?.[1] ?? [])
  return [...kinds, isResolved ? 'resolved' : 'open'].join(' ')
}

test('one commit, then replies, then resolves, and a second run with no cache posts nothing', async () => {
  const { world, pull } = await responding({
    choice: [{ ...BUG, ask_author: 'Is limit a count or an end?' }],
    later: [{ ...BUG, pass: 'defer' }],
    both: [BUG, { ...BUG, at: 2, verdict: 'unclear', claim: 'May be slow' }],
  })
  const threads = [
    trueThread(pull),
    falseThread(pull),
    trueThread(pull, { body: 'A choice.' }),
    trueThread(pull, { body: 'For later.' }),
    trueThread(pull, { body: 'I see both:\nthis too.' }),
    falseThread(pull, { author: 'reviewer' }),
    falseThread(pull, { replies: [{ author: 'reviewer', body: 'Agreed.' }] }),
  ]
  pull.checkRun({ name: 'test', conclusion: 'failure', log: 'Error: the second page is empty\n' })
  const before = pull.headSha

  const preview = await world.run({ 'dry-run': true })
  expect(preview.summary).toMatch(/Response \(preview\).*would reply, would resolve it.*> Fixed in the new commit/s)
  expect([preview.writes, preview.patch]).toEqual([[], expect.stringContaining('offset + limit')])

  const run = await world.run()
  expect(run.outputs).toMatchObject({ status: 'ok', 'pr-number': '1', review: '' })
  expect(run.result).toMatchObject({ proof: 'checks', tests: [] })
  expect(world.repo.git('rev-list', '--count', `${before}..paging`)).toBe('1')
  expect(run.modelCalls.at(-1).firstUserText).toContain('the second page is empty')
  expect(threads.map(stateOf)).toEqual([
    'fixed resolved',
    'answered resolved',
    'held open',
    'open',
    'held open',
    'open',
    'open',
  ])
  expect(threads[0].comments[1].body).toContain(`Fixed in ${pull.headSha}: ${BUG.fix}.`)
  expect(threads[2].comments[1].body).toMatch(/Is limit a count or an end\?\n\n<!--/)
  expect(threads[4].comments[1].body).toContain('Left for the author: May be slow')
  const order = run.writes.map(({ operation }) => /refs|replies|Resolve/.exec(operation)?.[0] ?? '').join('')
  expect(order).toMatch(/^refs(replies){4}(Resolve){2}$/)

  const again = await world.run({}, NO_CACHE)
  expect([again.writes, again.result.held_threads.length]).toEqual([[], 2])
})

test("a person's item is fixed when picked by id, and its reply stays a draft", async () => {
  const { world, pull } = await responding()
  const thread = trueThread(pull, { author: 'reviewer' })
  const run = await world.run({ select: `${idOf(thread)}, t1` })
  expect(world.repo.file('paging', PAGE.path)).toContain('offset + limit')
  expect([stateOf(thread), run.result.items[0].reply]).toEqual(['open', expect.stringContaining('Fixed in')])
  expect(run.errors).toEqual([{ target: 'select', message: expect.stringContaining('No row has the id t1.') }])
})

test('an interrupted run is finished from GitHub alone, and only what was fixed is called fixed', async () => {
  const firstOnly = inTurn(
    MEND,
    handIn(PAGE.path, (ids) => ids.slice(0, 1)),
  )
  const { world, pull } = await responding({ skipped: [{ ...BUG, evidence: [SIZE] }] }, firstOnly)
  const threads = [trueThread(pull), falseThread(pull), falseThread(pull, { body: 'To be skipped.' })]
  const refuse = (pattern) => world.github.intercept(({ operation }) => pattern.test(operation) && { status: 403 })
  let stop = refuse(/replies/)
  expect((await world.run({}, NO_CACHE)).outputs.status).toBe('partial')
  stop()
  threads[0].isOutdated = true
  stop = refuse(/Resolve/)
  await world.run({ select: 'all nits' }, NO_CACHE)
  expect(threads.map(stateOf)).toEqual(['fixed open', 'answered open', 'open'])
  stop()
  await world.run({ select: 'all nits' })
  expect(threads.map(stateOf)).toEqual(['fixed resolved', 'answered resolved', 'open'])

  threads[1].isResolved = false
  expect((await world.run({ select: 'all nits' })).writes).toEqual([])
})

test('the exchange with a bot that answers every reply ends', async () => {
  const { world, pull } = await responding({ still: [FALSE_ALARM] })
  const [stubborn, polite] = [falseThread(pull), falseThread(pull)]
  let run
  for (let round = 0; round < 4; round++) {
    run = await world.run({}, NO_CACHE)
    for (const [thread, words] of [
      [stubborn, 'It still fails.'],
      [polite, 'Agreed, thanks.'],
    ]) {
      if (thread.comments.at(-1).author !== BOT)
        Object.assign(thread, { isResolved: false }).reply(words, { author: BOT })
    }
  }
  expect([stubborn, polite].map(stateOf)).toEqual(['answered answered open', 'answered open'])
  expect(run.result.items).toMatchObject([{ id: `t${stubborn.comments[4].id}`, held: true, selected: false }])
})

test('a fix is not layered on our own fix, and there are two repair rounds', async () => {
  const onComment = (place) => [{ ...BUG, evidence: [{ ...place, line: 1 }] }]
  const builder = (request) =>
    (request.firstUserText.includes('src/size.js:1') ? inTurn(edit(SIZE.path, 'How', 'how'), handIn(SIZE.path)) : mend)(
      request,
    )
  const { world, pull } = await responding({ second: onComment(SIZE), third: onComment(PAGE) }, builder)
  trueThread(pull)
  await world.run({}, NO_CACHE)
  const threads = [trueThread(pull), falseThread(pull, { body: 'A second.' })]
  await world.run({}, NO_CACHE)
  expect(threads.map(stateOf)).toEqual(['held open', 'fixed resolved'])
  expect(threads[0].comments[1].body).toContain('answers an earlier review comment')
  trueThread(pull, { body: 'A third.' })
  const run = await world.run({}, NO_CACHE)
  expect([run.writes, run.summary]).toEqual([[], expect.stringContaining('has had its 2 repair rounds')])
})

test.each([
  ['while a fix is built', 'finish', trueThread],
  ['while claims are judged', 'claims', falseThread],
])('nothing is pushed or posted when the head moves %s', async (_, role, addThread) => {
  const { world, pull } = await responding()
  addThread(pull)
  falseThread(pull)
  const { script } = world.model
  let moved
  world.model.script = (request) => {
    if (request.tools.at(-1) === role) moved ??= world.repo.commit('paging', { 'new.txt': 'new' })
    return script(request)
  }
  const run = await world.run({ comment: true })
  expect([run.writes, pull.headSha, run.outputs.status]).toEqual([[], moved, 'partial'])
  expect(run.errors[0].message).toContain('moved from')
})

test('nothing is posted or rebuilt after a refused push, or on a fork', async () => {
  const { world, pull } = await responding()
  const fork = addPull(world, { headRepo: 'reader' })
  const threads = [trueThread(pull), falseThread(pull), falseThread(fork)]
  world.repo.protectedBranches = ['paging']
  expect((await world.run()).outputs.status).toBe('partial')
  expect((await world.run()).modelCalls).toEqual([])
  expect((await world.run({ 'pull-request': 2 })).errors[0].message).toContain('comes from a fork')
  expect(threads.map(stateOf)).toEqual(['open', 'open', 'open'])
})

test('a repair that the model gave up on is paid for again only when the job is re-run', async () => {
  const { world, pull } = await responding({}, () => refusal())
  trueThread(pull)
  await world.run()
  const idle = await world.run()
  expect([idle.modelCalls, idle.writes, idle.result.items[0].held]).toEqual([[], [], true])
  expect(idle.errors[0].message).toMatch(/An earlier run tried these fixes.*Re-run/)
  expect((await world.run({}, { env: { GITHUB_RUN_ATTEMPT: '2' } })).modelCalls).toHaveLength(1)
})

test('a check that no change can fix is tried once, and keeps no reply back', async () => {
  const { world, pull } = await responding({}, () =>
    call('finish', { outcome: 'nothing-to-do', summary: 'The registry was down.' }),
  )
  pull.checkRun({ name: 'test', conclusion: 'failure', log: 'Error: 503\n' })
  const thread = falseThread(pull)
  expect((await world.run()).summary).toContain('The registry was down.')
  const idle = await world.run()
  expect([stateOf(thread), idle.modelCalls, idle.result.items[0].held]).toEqual(['answered resolved', [], true])
})

test('two runs that post at the same moment leave one reply and one comment', async () => {
  const world = await testWorld(reviewOptions())
  const pull = addPull(world)
  const thread = falseThread(pull)
  const waiting = new Map()
  world.github.intercept(({ operation }) => {
    if (!/^POST .*(?:replies|comments)$/.test(operation)) return undefined
    return waiting.has(operation) ? waiting.get(operation)() : new Promise((go) => waiting.set(operation, go))
  })
  const inputs = { select: 'confirmed', respond: true, comment: true }
  const runs = await Promise.all([world.run(inputs, NO_CACHE), world.run(inputs, NO_CACHE)])
  expect(runs.flatMap(({ errors }) => errors)).toEqual([])
  expect([waiting.size, thread.comments.length, thread.isResolved, pull.comments.length]).toEqual([2, 2, true, 1])
})
