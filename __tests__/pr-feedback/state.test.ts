import { expect, test } from 'vitest'
import { call } from '../stand-ins/model/index.js'
import { testWorld } from '../support/test-world.js'
import {
  addPull,
  BUG,
  claimsCall,
  FALSE_ALARM,
  falseThread,
  idOf,
  NO_CACHE,
  PULL_FILES,
  reviewOptions,
  SIZE,
  subjectOf,
  trueThread,
} from './scene.js'

const judged = (run) => [...new Set(run.modelCalls.map((request) => subjectOf(request).split('\t').at(-1).trim()))]

test('a verdict is reused until its comment, its files or its searches change', async () => {
  const dead = ({ turn }) => (turn === 1 ? call('search', { pattern: 'size\\(' }) : claimsCall([FALSE_ALARM]))
  const world = await testWorld(
    reviewOptions({ Dead: dead, Untested: [{ ...BUG, kind: 'missing-test', evidence: [SIZE] }] }),
  )
  const pull = addPull(world)
  trueThread(pull)
  const edited = falseThread(pull)
  falseThread(pull, { body: 'Dead.' })
  falseThread(pull, { body: 'Untested.' })
  const first = await world.run()
  const idle = await world.run()
  expect([idle.modelCalls, idle.cloned, idle.result]).toEqual([[], false, first.result])

  world.repo.commit('paging', { 'src/page.js': `${PULL_FILES['src/page.js']}// More.\n` })
  expect(judged(await world.run())).toEqual(['Pages are short.'])
  world.repo.commit('paging', { 'src/new.js': 'size([])\n', 'test/size.test.js': '\n' })
  edited.comments[0].edit('This really throws.')
  expect(judged(await world.run()).sort()).toEqual(['Dead.', 'This really throws.', 'Untested.'])
})

test('a bot that raises a refuted claim again gets no row, unless it says something new', async () => {
  const repeat = (request) => claimsCall([{ ...FALSE_ALARM, same_as: /^(t\d+): .*Refuted/m.exec(request.text)[1] }])
  const world = await testWorld(reviewOptions({ crashes: repeat, slow: [{ ...BUG, evidence: FALSE_ALARM.evidence }] }))
  const pull = addPull(world)
  falseThread(pull)
  await world.run({ select: 'confirmed', respond: true })
  const again = falseThread(pull, { author: 'other-bot[bot]' })
  falseThread(pull, { body: 'It crashes.' })
  const kept = [
    falseThread(pull, { body: 'It is slow.' }),
    falseThread(pull, { author: 'reviewer', body: 'It throws.' }),
  ]
  const run = await world.run()
  expect(run.result.items.map(({ id }) => id)).toEqual(kept.map(idOf))
  expect(run.summary).toContain('2 claims were already refuted on this branch')
  expect(judged(run)).not.toContain('This throws.')

  // Our reply in the first thread is the record when the cache is gone.
  again.resolve()
  expect((await world.run({}, NO_CACHE)).summary).toContain('1 claim was already refuted on this branch')
})

test('the comment is kept once, carries the state, and is believed only when it is ours', async () => {
  const world = await testWorld(reviewOptions({}, { inputs: { comment: true } }))
  const pull = addPull(world)
  falseThread(pull)
  expect((await world.run({ 'dry-run': true })).writes).toEqual([])
  const stop = world.github.intercept(({ write }) => write && { drop: 'after' })
  await world.run({}, NO_CACHE)
  stop()
  const idle = await world.run({}, NO_CACHE)
  expect([idle.modelCalls, idle.writes, idle.cloned, pull.comments.length]).toEqual([[], [], false, 1])
  const asApp = { 'github-token': world.github.addToken({ kind: 'app' }), comment: false }
  expect((await world.run(asApp, NO_CACHE)).modelCalls).toEqual([])

  // Our comment becomes a reader's, with every marker in it.
  const [theirs] = pull.comments
  const { body } = Object.assign(theirs, { author: 'reader' })
  expect(judged(await world.run({}, NO_CACHE))).toContain('This throws.')
  const [, ours] = pull.comments
  ours.body = ours.body.replace(/aeon-state:".{9}/, 'aeon-state:"')
  trueThread(pull)
  expect(judged(await world.run({}, NO_CACHE))).toContain('This throws.')
  expect(pull.comments.map((comment) => comment.body)).toEqual([body, expect.stringContaining(BUG.claim)])
})
