import { expect, test } from 'vitest'
import {
  callsTo,
  feedbackWorld,
  groupByTopic,
  judging,
  model,
  problems,
  report,
  verdictsOf,
} from '../feedback-builder/setup.js'
import * as replies from '../stand-ins/model/index.js'
import { FIX, finish, NEW_TEST } from '../support/sample.js'

const { call, calls, cutOff, inTurn, say, stop, withUsage } = replies
const DRY = { 'dry-run': true }
const VAGUE = call('verdict', { verdict: 'NEEDS-INFO', note: 'Vague.', slug: 'paging' })

test.each([
  ['no credit', replies.noCredit(), /Add credit/],
  ['a wrong key', replies.unauthorized(), /Check anthropic-api-key/],
  ['an unknown model', replies.unknownModel(), /"claude-sonnet-5-6" is a model id/],
  ['a refusal', replies.refusal(), /refused to go on \(cyber\)/],
  ['a cut-off reply', cutOff(VAGUE), /cut off/],
  ['a full context window', cutOff(VAGUE, 'model_context_window_exceeded'), /context window/],
  ['talk without an answer', say('I think it is fine.'), /no usable answer/],
])('%s is never ok, and the report stays untriaged', async (_, reply, message) => {
  const world = await feedbackWorld({ scripts: { verdict: () => reply } })
  const run = await world.run()
  expect(run).toMatchObject({ exitCode: 1, outputs: { status: 'failed', code: 'ERROR' }, result: { clusters: [] } })
  expect(problems(run)).toMatch(message)
  expect(run.summary).toContain('1 report is still untriaged')
  expect(JSON.stringify(world.cache.entries.map((entry) => world.cache.files(entry)))).not.toContain('verdict')
})

test('an overload, a pause, a discarded reply and mistaken calls are all got past', async () => {
  const sequence = [
    replies.overloadMidStream(),
    replies.overloaded(),
    stop('pause_turn'),
    stop('schema_enforcement_failed', call('read', { path: 'README.md' })),
    calls([['read', {}], ['nope', {}], ['read', { path: 'src' }], ['search', { pattern: '(' }], VAGUE]),
    calls([
      ['search', { pattern: 'slice\\(' }],
      ['list', { path: '.' }],
      ['history', { path: 'src/page.js', from: 2 }],
    ]),
    VAGUE,
  ]
  const run = await (await feedbackWorld({ scripts: { verdict: () => sequence.shift() } })).run(DRY)
  expect(verdictsOf(run)).toEqual({ paging: 'NEEDS-INFO' })
  const [mistaken, sound] = run.modelCalls.slice(-2).map(({ toolResults }) => toolResults.map(({ text }) => text))
  expect(mistaken.join('\n')).toMatch(
    /call read again[\s\S]*no tool named nope[\s\S]*Use list[\s\S]*parenthes[\s\S]*verdict alone/,
  )
  expect(sound).toEqual([
    expect.stringContaining('2\t  return items.slice(offset, limit)'),
    expect.stringContaining('src/: page.js'),
    expect.stringContaining('Initial commit'),
  ])
})

test('blank text and a reply that is only thinking, which the API would refuse, are not sent back', async () => {
  const sequence = [
    calls([say(''), say('\n\n'), ['list', { path: '.' }]]),
    stop('end_turn', calls([])),
    say(' '),
    VAGUE,
  ]
  const run = await (await feedbackWorld({ scripts: { verdict: () => sequence.shift() } })).run(DRY)
  expect(verdictsOf(run)).toEqual({ paging: 'NEEDS-INFO' })
  expect(run.modelCalls.at(-1).lastUserText).toMatch(/src\/: page.js[\s\S]*Go on with the tools/)
})

test('a hand-in may share a turn with edits that worked, but not with one that failed', async () => {
  const missed = ['edit', { path: 'src/page.js', old: 'not there', new: '' }]
  const builder = inTurn(calls([missed, finish()]), calls([FIX, NEW_TEST, finish()]))
  const run = await (await feedbackWorld({ scripts: { finish: builder } })).run()
  expect(
    callsTo(run, 'finish')
      .at(-1)
      .toolResults.map(({ text }) => text)
      .join(),
  ).toMatch(/not in the file.*Not taken yet/)
  expect(run.outputs.code).toBe('FEEDBACK_OK_BUILT')
})

test('one report that the model refuses holds up no other', async () => {
  const group = (request) => (request.text.includes('exploit') ? replies.refusal() : groupByTopic(request))
  const verdict = (request) => (request.text.includes('exploit') ? replies.refusal() : judging()(request))
  const run = await (
    await feedbackWorld({ items: [report(1), report(2, 'exploit'), report(3, 'other')], scripts: { group, verdict } })
  ).run(DRY)
  expect(verdictsOf(run)).toEqual({ paging: 'BUILD', other: 'BUILD' })
  expect(run.outputs.status).toBe('partial')
})

test('a model that calls tools for ever stops within the cost cap, and what it has is reported', async () => {
  const endless = ({ body }) =>
    withUsage(call('list', { path: '.' }), { output_tokens: Math.min(body.max_tokens, 9000) })
  const run = await (await feedbackWorld({ scripts: { finish: endless } })).run({ 'max-cost-usd': '0.5' })
  expect(run.outputs.status).toBe('partial')
  expect(Number(run.outputs['cost-usd'])).toBeGreaterThan(0.3)
  expect(Number(run.outputs['cost-usd'])).toBeLessThanOrEqual(0.5)
  expect(problems(run)).toContain('max-cost-usd')
  expect(verdictsOf(run)).toEqual({ paging: 'BUILD' })
})

test('an unknown model is priced as the dearest', async () => {
  const usage = {
    input_tokens: 1000,
    output_tokens: 1000,
    cache_creation_input_tokens: 1000,
    cache_read_input_tokens: 1000,
  }
  const world = await feedbackWorld({ scripts: { verdict: () => withUsage(VAGUE, usage) }, inputs: DRY })
  expect((await world.run()).outputs['cost-usd']).toBe('0.0146')
  expect((await world.run({ model: 'gateway/next' })).outputs['cost-usd']).toBe('0.0735')
})

test('a key that belongs to no workspace works once one is named', async () => {
  const world = await feedbackWorld({ model: { workspace: 'wrkspc_01' }, inputs: DRY })
  expect(problems(await world.run())).toContain('Set ANTHROPIC_WORKSPACE_ID')
  expect(verdictsOf(await world.run({}, { env: { ANTHROPIC_WORKSPACE_ID: 'wrkspc_01' } }))).toEqual({ paging: 'BUILD' })
})

test.each([
  ['max-minutes', { 'max-minutes': '0.06' }, /max-minutes/],
  ['cancellation', {}, /cancelled/],
])('%s stops a build in order, leaving a summary and saved state', async (cause, inputs, message) => {
  const hang = () => {
    if (cause === 'cancellation') setTimeout(() => action.child.kill('SIGINT'), 200)
    return call('shell', { command: 'sleep 600' })
  }
  const world = await feedbackWorld({ scripts: { finish: inTurn(hang) } })
  const action = world.start(inputs)
  const run = await action.finished
  expect(run.outputs.status).toBe('partial')
  expect(run.summary).toMatch(message)
  world.model.script = model()
  const next = await world.run()
  expect(next.outputs.code).toBe('FEEDBACK_OK_BUILT')
  if (cause === 'cancellation') expect(callsTo(next, 'verdict')).toEqual([])
})
