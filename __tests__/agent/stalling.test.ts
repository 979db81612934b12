import { PassThrough } from 'node:stream'
import Anthropic from '@anthropic-ai/sdk'
import { expect, onTestFinished, test } from 'vitest'
import { brokeMidStream } from '../../src/agent/errors.js'
import { serve } from '../stand-ins/loopback.js'

test.each([
  ['a stream that falls silent is ours to retry', { status: 200, body: new PassThrough() }, true],
  ['a connection that never answered has been retried by the SDK', { drop: 'before' }, false],
])('%s', async (_, fault, retried) => {
  fault.body?.write('event: ping\ndata: {"type":"ping"}\n\n')
  const server = await serve(() => ({ status: 500 }))
  onTestFinished(server.close)
  server.intercept(() => fault)
  const client = new Anthropic({ apiKey: 'key', baseURL: server.url, streamIdleTimeout: 1, maxRetries: 0 })
  const stream = client.messages.stream({ model: 'any', max_tokens: 1, messages: [] })
  expect(await stream.finalMessage().catch(brokeMidStream)).toBe(retried)
})
