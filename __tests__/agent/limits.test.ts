import '@anthropic-ai/sdk/client'
import { expect, test, vi } from 'vitest'
import { priceOf } from '../../src/agent/prices.js'
import { providerModelId } from '../../src/agent/providers.js'
import { timeKeptToProve } from '../../src/change/propose/builder.js'
import { TimeUp } from '../../src/core/errors.js'
import * as replies from '../stand-ins/model/index.js'
import { DONE, ended, MINUTE, modelWith, WORK } from './in-process.js'

const { calls, cutOff, overloaded, overloadMidStream, rateLimited, spendLimit, withUsage } = replies
const never = () => new Promise(() => {})
const pass = (ms: number) => vi.setSystemTime(Date.now() + ms)
const inOrder =
  (...steps) =>
  () =>
    steps.shift()
const warningsIn = (requests) =>
  requests.flatMap(({ lastUserText }) => /^(.*) Start nothing new/m.exec(lastUserText)?.[1] ?? [])

test.each([
  ['an overload of ten seconds', overloaded(), 10_000],
  ['an overload of ten minutes', overloaded(), 10 * MINUTE],
  ['an overload that comes in the stream', overloadMidStream(), MINUTE],
  ['a rate limit', rateLimited(40), 2 * MINUTE],
])('%s is waited out', async (_, refusal, ms) => {
  const { talk, requests } = modelWith(() => (Date.now() < ms ? refusal : DONE))
  expect(await ended(talk())).toEqual({})
  expect(Date.now()).toBeLessThan(ms + 45_000)
  expect(requests.length).toBeLessThan(30)
})

test.each([
  ['a spend limit', spendLimit(), /spend limit/, 0],
  ["a contract's spend limit", spendLimit('contract_spend_limit_reached'), /spend limit/, 0],
  ['a wait that ends after the deadline', rateLimited(3600), /429.*no time left/, 0],
  ['an overload without end', overloaded(), /529.*no time left/, 41 * MINUTE],
])('%s ends the use of the model in time to say so', async (_, refusal, message, latest) => {
  const { talk } = modelWith(() => refusal)
  expect(await ended(talk())).toMatchObject({ kind: 'service', message: expect.stringMatching(message) })
  expect(Date.now()).toBeLessThanOrEqual(latest)
})

test.each([50, 5])('40 conversations all finish on an account with %i requests a minute', async (rate) => {
  let [bucket, filledAt] = [rate, 0]
  const { talk, requests } = modelWith(
    ({ turn }) => {
      ;[bucket, filledAt] = [Math.min(rate, bucket + ((Date.now() - filledAt) * rate) / MINUTE), Date.now()]
      if (bucket < 1) return rateLimited(Math.ceil(((1 - bucket) * 60) / rate))
      bucket--
      return turn < 3 ? WORK : DONE
    },
    { maxCostUsd: 50 },
  )
  expect(await ended(Promise.all(Array.from({ length: 40 }, () => talk())))).toHaveLength(40)
  expect(Date.now()).toBeLessThan((1.5 * 120 * MINUTE) / rate)
  expect(requests.length).toBeLessThan(200)
})

test('a cut-off reply runs none of its calls, and only two in a row end the conversation', async () => {
  const work = vi.fn(async () => 'ok')
  const cut = cutOff(calls([WORK, WORK]))
  const { talk, requests } = modelWith(inOrder(cut, WORK, cut, WORK, cut, DONE, cut, cut))
  expect(await ended(talk({ work }))).toEqual({})
  expect(work).toHaveBeenCalledTimes(2)
  expect(requests[1].lastUserText).toContain('was cut off')
  expect((await ended(talk())).message).toContain('cut off twice')
})

const page = async () => 'a line of a file\n'.repeat(1700)

test.each([
  ['The money is nearly spent.', { maxCostUsd: 1 }, { work: page }],
  ['The time is nearly up.', { minutes: 30 }, { work: async () => String(pass(MINUTE)) }],
  ['The time is nearly up.', {}, { work: async () => String(pass(MINUTE)), stopBy: () => 30 * MINUTE }],
  ['3 turns are left.', {}, { maxTurns: 6 }],
  ['Your context is nearly full.', { id: 'claude-haiku-4-5' }, { work: page }],
])('"%s" is said once, with turns to spare (%#)', async (warning, settings, limits) => {
  const heard = ({ body }) => body.messages.findIndex((message) => JSON.stringify(message).includes(warning))
  const script = (request) => (heard(request) > 0 && request.body.messages.length > heard(request) + 4 ? DONE : WORK)
  const { talk, requests } = modelWith(script, settings)
  expect(await ended(talk(limits))).toEqual({})
  expect(warningsIn(requests)).toEqual([warning])
  expect(requests.length).toBeGreaterThan(5)
})

const UNCACHED = ({ body }) =>
  withUsage(WORK, {
    input_tokens: 0,
    cache_read_input_tokens: 0,
    cache_creation_input_tokens: Math.ceil(JSON.stringify(body).length / 4),
  })
const slowPage = () => page().finally(() => pass(6 * MINUTE))

test.each([
  ['a cached history', () => WORK, { work: page }, 0.94, 1],
  ['turns of 25 calls', () => calls(Array(25).fill(WORK)), { work: async () => 'a line\n'.repeat(150) }, 0.94, 1],
  ['money to keep', () => WORK, { work: page, keepUsd: 0.4 }, 0.54, 0.6],
  ['a cache that expires between turns', () => WORK, { work: slowPage }, 0.7, 1],
  ['a service that caches nothing', UNCACHED, { work: page }, 0.7, 1],
])('with %s, spending comes close to the cap and stays under it', async (_, script, limits, least, most) => {
  const { talk, model } = modelWith(script, { maxCostUsd: 1, minutes: 600 })
  expect(await ended(talk(limits))).toMatchObject({ kind: 'budget' })
  expect(model.budget.spentUsd).toBeGreaterThan(least)
  expect(model.budget.spentUsd).toBeLessThanOrEqual(most)
})

test.each([
  ['a request', never],
  ['a wait for the service', () => overloaded()],
  ['a tool call', () => calls([WORK, WORK])],
])('stopBy ends %s, and the model can still be used', async (what, first) => {
  const work = vi.fn(never)
  const { talk } = modelWith(() => (Date.now() < MINUTE ? first() : DONE))
  expect(await ended(talk({ work, stopBy: () => MINUTE }))).toBeInstanceOf(TimeUp)
  expect(Date.now()).toBe(MINUTE)
  if (what === 'a tool call') expect(work.mock.calls[0][1].aborted).toBe(true)
  expect(await ended(talk())).toEqual({})
})

test.each([
  ['beside the model', 42],
  ['before the model starts', 27],
])('after 3 minutes of setup, a suite of 15 that first runs %s can be proven within 45', (_, left) => {
  const kept = timeKeptToProve(15 * MINUTE, left * MINUTE) / MINUTE
  expect(kept).toBeGreaterThan(20)
  expect(left - kept).toBeGreaterThan(6)
})

test('news joins the next turn, and may end the conversation', async () => {
  const { talk, requests } = modelWith(() => WORK)
  const steps = [() => undefined, () => 'The base is red.', () => JSON.parse('{')]
  expect(await ended(talk({ news: () => steps.shift()() }))).toBeInstanceOf(SyntaxError)
  expect(requests.map(({ lastUserText }) => lastUserText)).toEqual(['Go.', 'ok', 'ok\nThe base is red.'])
})

test.each([
  ['high', 32_000],
  ['xhigh', 64_000],
  ['max', 64_000],
])('at effort %s a reply may have %i tokens', async (effort, tokens) => {
  const { talk, requests } = modelWith(() => DONE, { effort })
  await ended(talk())
  expect(requests[0].body.max_tokens).toBe(tokens)
})

test.each([
  ['claude-fable-5-2', 8, 40],
  ['claude-fable-5-1', 10, 50],
  ['claude-mythos-5', 10, 50],
  ['claude-opus-5-5', 4, 20],
  ['claude-opus-5', 5, 25],
  ['eu.anthropic.claude-sonnet-5-5', 2, 10],
  ['claude-haiku-4-5@20251001', 1, 5],
])('%s costs $%i and $%i', (id, input, output) => expect(priceOf(id, 0)).toMatchObject({ input, output }))

test.each([
  ['bedrock', 'claude-haiku-4-5', 'global.anthropic.claude-haiku-4-5-20251001-v1:0'],
  ['bedrock', 'claude-opus-4-6', 'global.anthropic.claude-opus-4-6-v1'],
  ['vertex', 'claude-haiku-4-5-20251001', 'claude-haiku-4-5@20251001'],
  ['vertex', 'claude-haiku-4-5@20251001', 'claude-haiku-4-5@20251001'],
  ['key', 'claude-haiku-4-5', 'claude-haiku-4-5'],
])('%s is asked for %s as %s', (kind, id, sent) => expect(providerModelId({ kind }, id)).toBe(sent))
