import { existsSync, mkdirSync, readdirSync, readFileSync, renameSync, writeFileSync } from 'node:fs'
import { join } from 'node:path'
import { setTimeout as sleep } from 'node:timers/promises'
import { z } from 'zod'
import { calls, type Message, type Script, say } from './replies.js'
import { listOf, type ModelRequest, promptBlocks, textOf } from './request.js'

const POLL_MS = 50

const replySchema = z
  .strictObject({
    text: z.string().optional(),
    calls: z.array(z.strictObject({ name: z.string(), input: z.looseObject({}) })).default([]),
  })
  .refine((reply) => reply.text || reply.calls.length > 0, 'Give "text", "calls" or both')

const section = (title: string, text: string) => `===== ${title} =====\n${text}\n`

function opening({ system, body }: ModelRequest) {
  return [
    section('system', system),
    ...listOf(body.tools).map(({ name, description = '', input_schema }) =>
      section(`tool: ${name}`, `${description}\nInput schema: ${JSON.stringify(input_schema)}`),
    ),
  ]
}

function news({ body, toolResults }: ModelRequest) {
  const prompt = promptBlocks(body)
  return prompt
    .slice(prompt.findLastIndex(({ role }) => role === 'assistant') + 1)
    .filter(({ message }) => message >= 0)
    .map(({ block, role }) => {
      const result = toolResults.find(({ id }) => id === block.tool_use_id)
      if (!result) return section(role, textOf([block]))
      const call = `${result.name} ${JSON.stringify(result.input).slice(0, 120)}`
      return section(`${result.is_error ? 'error from' : 'result of'} ${call}`, result.text)
    })
}

async function awaitReply(path: string): Promise<Message> {
  for (; ; await sleep(POLL_MS, undefined, { ref: false })) {
    if (!existsSync(`${path}.reply.json`)) continue
    try {
      const reply = replySchema.parse(JSON.parse(readFileSync(`${path}.reply.json`, 'utf8')))
      const spoken = reply.text ? [say(reply.text)] : []
      return reply.calls.length > 0 ? calls([...spoken, ...reply.calls]) : spoken[0]
    } catch (error) {
      // A half-written or mistyped reply can be put right while the request waits.
      writeFileSync(`${path}.error.txt`, error instanceof z.ZodError ? z.prettifyError(error) : String(error))
    }
  }
}

/** Lets a person or another model play the model: NNN.request.txt is answered by writing NNN.reply.json. */
export function relay(dir: string): Script {
  mkdirSync(dir, { recursive: true })
  let count = readdirSync(dir).filter((name) => name.endsWith('.request.txt')).length
  const names = new Map<string | undefined, string>()
  const waiting = new Map<string | undefined, Promise<Message>>()

  return (request) => {
    const prompt = promptBlocks(request.body)
    const hash = prompt.at(-1)?.hash
    // A client that timed out sends the same request again.
    const pending = waiting.get(hash)
    if (pending) return pending
    const name = String(++count).padStart(3, '0')
    const path = join(dir, name)
    const previous = names.get(prompt.findLast(({ block }) => block.type === 'thinking')?.block.signature)
    names.set(hash, name)
    const text = [
      `Request ${name}, turn ${request.turn}: ${previous ? `continues request ${previous}` : 'a new conversation'}\n`,
      ...(request.turn === 1 ? opening(request) : []),
      ...news(request),
      section(
        'how to reply',
        `Write JSON to ${path}.reply.json with "text", "calls" or both. If it is refused, ${name}.error.txt says why.\n` +
          '{"text": "what you say", "calls": [{"name": "a_tool", "input": {}}]}',
      ),
    ]
    writeFileSync(`${path}.tmp`, text.join('\n'))
    renameSync(`${path}.tmp`, `${path}.request.txt`)
    const reply = awaitReply(path).finally(() => waiting.delete(hash))
    waiting.set(hash, reply)
    return reply
  }
}
