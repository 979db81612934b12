// A Model in this process, on a clock that the test moves. Its service is a function, so no socket waits for real time.
import { syncBuiltinESMExports } from 'node:module'
import timers from 'node:timers/promises'
import { onTestFinished, vi } from 'vitest'
import { z } from 'zod'
import { startConversation } from '../../src/agent/conversation.js'
import { Model } from '../../src/agent/model.js'
import { Secrets } from '../../src/core/secrets/secrets.js'
import { createPromptCache } from '../stand-ins/model/prompt-cache.js'
import { call, type Script } from '../stand-ins/model/replies.js'
import { describeRequest, promptBlocks } from '../stand-ins/model/request.js'
import { respond } from '../stand-ins/model/response.js'
import { requestProblems } from '../stand-ins/model/rules.js'

export const MINUTE = 60_000
export const DONE = call('done')
export const WORK = call('work')

export function modelWith(script: Script, { minutes = 45, ...settings } = {}) {
  vi.useFakeTimers({ toFake: ['setTimeout', 'clearTimeout', 'Date'], now: 0 })
  // The fake clock does not reach these timers by itself.
  const pause = vi.spyOn(timers, 'setTimeout').mockImplementation(
    (ms, _, { signal }) =>
      new Promise((resolve, reject) => {
        signal.addEventListener('abort', reject)
        setTimeout(() => resolve(signal.removeEventListener('abort', reject)), ms)
      }),
  )
  syncBuiltinESMExports()
  onTestFinished(() => {
    pause.mockRestore()
    vi.useRealTimers()
    syncBuiltinESMExports()
  })
  const requests = []
  const consultCache = createPromptCache()
  async function fetch(_, { body, headers, signal }) {
    const request = describeRequest({ raw: Buffer.from(body), headers: Object.fromEntries(new Headers(headers)) })
    requests.push(request)
    const prompt = promptBlocks(request.body)
    const [problem] = requestProblems(request, prompt, 1_000_000)
    if (problem) return Response.json({ error: { message: problem } }, { status: 400 })
    const aborted = new Promise((_, reject) => signal.addEventListener('abort', () => reject(signal.reason)))
    const reply = await Promise.race([script(request), aborted])
    if ('status' in reply) return Response.json(reply.body, reply)
    const cache = consultCache(request.body, prompt)
    cache.publish()
    const answer = respond(request, reply, 'signature', cache.usage)
    return new Response(answer.body, answer)
  }
  const access = { kind: 'key', key: 'key', baseUrl: 'http://127.0.0.1' }
  const model = new Model(
    { access, id: 'claude-sonnet-5-6', maxCostUsd: 5, deadline: minutes * MINUTE, ...settings },
    { fetch, log: { info() {} } },
    new Secrets(),
    { begin: (name) => ({ name, add() {} }) },
    new AbortController().signal,
  )
  const talk = ({ work = async () => 'ok', ...more } = {}) =>
    startConversation(model, {
      ...{ purpose: 'build', files: [], system: 'Work.', shared: '', task: 'Go.', maxTurns: 100, maxTokens: 32_000 },
      tools: [{ name: 'work', description: 'Work.', input: z.object({}), run: work }],
      answer: { name: 'done', description: 'End.', input: z.object({}) },
      ...more,
    })()
  return { model, requests, talk }
}

/** Moves the clock whenever nothing else can happen, until the work ends. An error is returned. */
export async function ended(work: Promise<unknown>) {
  let running = true
  const ending = work.catch((error) => error).finally(() => (running = false))
  while (running) {
    await new Promise(setImmediate)
    if (running) vi.advanceTimersToNextTimer()
  }
  return ending
}
