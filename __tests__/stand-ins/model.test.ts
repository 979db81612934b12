import { existsSync, mkdtempSync, readFileSync, rmSync, writeFileSync } from 'node:fs'
import { tmpdir } from 'node:os'
import { join } from 'node:path'
import Anthropic from '@anthropic-ai/sdk'
import { expect, onTestFinished, test, vi } from 'vitest'
import * as m from './model/index.js'

const user = (content) => ({ role: 'user', content })
const tool = { name: 'read', input_schema: { type: 'object' } }
const base = { model: 'claude-sonnet-5-6', max_tokens: 100, system: 'Be brief.', tools: [tool], messages: [user('Hi')] }
const cache_control = { type: 'ephemeral' }
const marked = { type: 'text', text: 'Hi', cache_control }
const after = ({ content }, result = { content: 'text' }) => [
  user('Hi'),
  { role: 'assistant', content },
  user([{ type: 'tool_result', tool_use_id: content.at(-1).id, ...result }]),
]

async function start(script, options?) {
  const model = await m.startModel(script, options)
  onTestFinished(model.close)
  const client = new Anthropic({ baseURL: model.url, apiKey: model.apiKey, maxRetries: 0 })
  const ask = (body = {}, headers = {}) => client.messages.stream({ ...base, ...body }, { headers }).finalMessage()
  return { model, ask }
}

test.each([
  [{ temperature: 0 }, /temperature/],
  [{ context_management: {} }, /Extra inputs/],
  [{ tool_choice: { type: 'any' } }, /tool_choice/],
  [{ output_config: { effort: 'huge' } }, /effort/],
  [{ max_tokens: 128_001 }, /max_tokens/],
  [{ messages: [user('Hi'), { role: 'assistant', content: '{' }] }, /prefill/],
  [{ messages: [user(' ')] }, /non-empty/],
  [{ messages: [user('😀'.slice(0, 1))] }, /surrogate/],
  [{ messages: [user('x'.repeat(5000))] }, /too long/],
  [{ tools: [{ ...tool, name: 'a.b' }] }, /name/],
  [{ tools: [{ ...tool, input_schema: { type: 'string' } }] }, /input_schema/],
  [{ tools: [{ ...tool, strict: true }] }, /not implement strict/],
  [{ cache_control }, /not implement the request's own cache_control/],
  [{ system: [{ ...marked, cache_control: { ...cache_control, ttl: '1h' } }] }, /not implement cache_control.ttl/],
  [{ system: Array(5).fill(marked) }, /maximum of 4/],
  [{}, /script failed.*turn 1/],
])('refuses bad request %#', async (body, reason) => {
  const { model, ask } = await start(m.inTurn(), { contextTokens: 1000 })
  await expect(ask(body)).rejects.toMatchObject({ status: 400 })
  expect(model.violations).toEqual([expect.stringMatching(reason)])
})

test('refuses a wrong key or version', async () => {
  const { ask } = await start(() => m.say('Hello'))
  await expect(ask({}, { authorization: 'Bearer other' })).rejects.toMatchObject({ status: 401 })
  await expect(ask({}, { 'anthropic-version': '2023-06-01' })).rejects.toThrow(/anthropic-version/)
})

test('holds a conversation to being append-only', async () => {
  const { model, ask } = await start(m.inTurn(m.call('read', { path: 'a' }), m.say('Done')))
  const first = await ask()
  const messages = after(first, { content: 'missing', is_error: true, cache_control })
  expect((await ask({ messages })).content[1].text).toBe('Done')
  expect(model.requests[1].toolResults).toMatchObject([{ name: 'read', input: { path: 'a' }, is_error: true }])
  await expect(ask({ messages, system: 'Other' })).rejects.toThrow(/different conversation/)
  await expect(ask({ messages: after({ content: first.content.slice(1) }) })).rejects.toThrow(/removed/)
  await expect(ask({ messages: messages.with(2, user('Go on')) })).rejects.toThrow(/without tool_result/)
})

test('plays stop reasons and failures as the SDK expects them', async () => {
  const { model, ask } = await start(m.inTurn(m.stop('pause_turn'), m.say('Done')))
  const { content } = await ask()
  expect((await ask({ messages: [user('Hi'), { role: 'assistant', content }] })).stop_reason).toBe('end_turn')
  for (const [reply, expected] of [
    [m.refusal(), { stop_reason: 'refusal', stop_details: { category: 'cyber' } }],
    [m.cutOff(m.call('read', { path: 'a/long/path' })), { stop_reason: 'max_tokens' }],
    [m.say('x'.repeat(999)), { stop_reason: 'max_tokens', usage: { output_tokens: 100 } }],
    [
      m.withUsage(m.say('x'), { input_tokens: 7, output_tokens: 999 }),
      { usage: { input_tokens: 7, output_tokens: 100 } },
    ],
    [m.spendLimit(), { status: 429, errorCode: 'enforced_spend_limit_reached' }],
    [m.overloadMidStream(), { status: undefined, error: { error: { type: 'overloaded_error' } } }],
  ]) {
    model.script = () => reply
    expect(await ask().catch((error) => error)).toMatchObject(expected)
  }
  expect(model.violations).toEqual([])
})

test('caches a long enough prefix once its response has started, and looks back 20 blocks', async () => {
  const { model, ask } = await start(() => vi.waitUntil(() => model.requests.length > 1).then(() => m.say('Hello')))
  const read = async (body) => (await ask({ messages: [user([marked])], ...body })).usage.cache_read_input_tokens
  const long = (blocks) => ({
    system: 'x'.repeat(4000),
    messages: [...Array(blocks - 1).fill(user('Hi')), user([marked])],
  })
  expect(await Promise.all([read(long(1)), read(long(1))])).toEqual([0, 0])
  expect(model.peakConcurrency).toBe(2)
  expect(await read(long(2))).toBeGreaterThan(1000)
  expect([await read(long(30)), await read({}), await read({})]).toEqual([0, 0, 0])
})

test('relays a conversation through files', async () => {
  const dir = mkdtempSync(join(tmpdir(), 'relay-'))
  onTestFinished(() => rmSync(dir, { recursive: true }))
  const { ask } = await start(m.relay(dir))
  async function play(name, body, reply) {
    const answer = ask(body)
    await vi.waitUntil(() => existsSync(join(dir, `${name}.request.txt`)), 30_000)
    writeFileSync(join(dir, `${name}.reply.json`), JSON.stringify(reply))
    return [readFileSync(join(dir, `${name}.request.txt`), 'utf8'), await answer]
  }
  const [opening, first] = await play('001', {}, { calls: [{ name: 'read', input: {} }] })
  expect(opening).toMatch(/Be brief.*tool: read.*Hi.*001\.reply\.json/s)
  const [next, second] = await play('002', { messages: after(first) }, { text: 'Done' })
  expect(next).toMatch(/continues request 001\s+===== result of read/)
  expect(second.stop_reason).toBe('end_turn')
})
