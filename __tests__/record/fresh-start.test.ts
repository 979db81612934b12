// Work that has had its attempts is left alone, until the user changes something that could help.
import { setTimeout } from 'node:timers/promises'
import { expect, test } from 'vitest'
import { approvedIssue, featureWorld, giveUp, NOTHING, note, outcomes, spent } from '../feature/support.js'
import { callsTo, EVIDENCE, feedbackWorld, model, verdictsOf } from '../feedback-builder/setup.js'
import { addPull, NO_CACHE, reviewOptions, trueThread } from '../pr-feedback/scene.js'
import { call, refusal, withUsage } from '../stand-ins/model/index.js'
import { testWorld } from '../support/test-world.js'

const ON_SCHEDULE_WITHOUT_CACHE = { ...NO_CACHE, event: { name: 'schedule' } }
const spendAll = () => withUsage(call('read', { path: 'README.md' }), { output_tokens: 49_000 })
const dawdle = async ({ turn }) => {
  if (turn > 1) await setTimeout(7000)
  return withUsage(call('read', { path: 'README.md' }), { output_tokens: 2000 })
}

test.each([
  ['max-cost-usd', spendAll, { 'max-cost-usd': 0.5 }, { 'max-cost-usd': 2 }],
  ['max-minutes', dawdle, { 'max-minutes': 0.1 }, { 'max-minutes': 5 }],
  ['model', () => refusal(), {}, { model: 'claude-opus-5-6' }],
  ['effort', () => refusal(), {}, { effort: 'low' }],
])('a cluster that failed twice is built once %s is changed', async (_, finish, before, after) => {
  const world = await feedbackWorld({ scripts: { finish }, inputs: before })
  await world.run()
  expect(callsTo(await world.run(), 'finish')).not.toEqual([])
  world.model.script = model()
  expect((await world.run({ labels: 'bot' })).outputs.code).toBe('FEEDBACK_NO_NEW')
  expect((await world.run(after)).outputs.code).toBe('FEEDBACK_OK_BUILT')
})

test('an issue whose checks failed twice is built once check-command is corrected, with no cache', async () => {
  const script = (request) => note()({ ...request, turn: Math.min(request.turn, 2) })
  const world = await featureWorld({ script, inputs: { 'check-command': 'test ! -e NOTES.md' } })
  approvedIssue(world.repo).comment('<!-- aeon-comment:"feature" -->', { author: 'github-actions[bot]' })
  for (const _ of [1, 2])
    expect(outcomes(await world.run({}, ON_SCHEDULE_WITHOUT_CACHE))).toEqual(['acme/api checks-failed'])
  expect(spent(await world.run({}, ON_SCHEDULE_WITHOUT_CACHE))).toEqual(NOTHING)
  expect(outcomes(await world.run({ 'check-command': 'true' }, ON_SCHEDULE_WITHOUT_CACHE))).toEqual(['acme/api opened'])
})

test.each([
  ['ALREADY-DONE', EVIDENCE],
  ['OUT-OF-SCOPE', undefined],
  ['OUT-OF-SCOPE', [{ path: 'never/shown.js', line: 1 }]],
])("the builder's nothing-to-do is the verdict %s when it cites %j, and is paid for once", async (verdict, lines) => {
  const finish = () =>
    call('finish', { outcome: 'nothing-to-do', summary: 'No change is needed.', already_done: lines })
  const world = await feedbackWorld({ scripts: { finish } })
  const run = await world.run()
  expect(run.result.clusters).toMatchObject([{ verdict, note: 'No change is needed.' }])
  const next = await world.run()
  expect([verdictsOf(next), next.modelCalls]).toEqual([{ paging: verdict }, []])
  world.model.script = model()
  expect((await world.run({ 'protected-paths': '!package.json' })).outputs.code).toBe('FEEDBACK_OK_BUILT')
})

test('a repair that came to nothing is tried again for another command, and not for another correlation-id', async () => {
  const inputs = { select: 'confirmed', respond: true, comment: true }
  const world = await testWorld(reviewOptions({}, { inputs }, giveUp('nothing-to-do', 'It is right.')))
  trueThread(addPull(world))
  await world.run({ 'correlation-id': 'first' }, NO_CACHE)
  expect((await world.run({ 'correlation-id': 'second' }, NO_CACHE)).modelCalls).toEqual([])
  expect(callsTo(await world.run({ 'check-command': 'true' }, NO_CACHE), 'finish')).toHaveLength(1)
})
