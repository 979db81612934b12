import type {
  Message,
  MessageParam,
  TextBlockParam,
  ToolResultBlockParam,
  ToolUseBlock,
} from '@anthropic-ai/sdk/resources/messages'
import { messageOf, Problem, Stopped } from '../core/errors.js'
import { mapStrings } from '../core/json.js'
import { headAndTail } from '../core/text/text.js'
import { ModelError } from './errors.js'
import type { Model } from './model.js'
import { describeTool, parseInput, type Tool, type ToolShape } from './tool.js'

const MAX_RESULT_CHARS = 30_000
const MAX_CALLS_A_TURN = 30
const MAX_WASTED_TURNS = 2
const WARN_AT_TURNS_LEFT = 3

interface Conversation<T> {
  system: string
  /** What conversations running side by side have in common. It goes first, so that it is cached once for all. */
  shared: string
  task: string
  tools: Tool[]
  /** The tool that ends the conversation. */
  answer: ToolShape<T>
  /** Returns an objection to send the answer back, or undefined to accept it. `round` starts at 1. */
  review?(answer: T, round: number): Promise<string | undefined>
  maxTurns: number
  /** For one reply, thinking included. */
  maxTokens: number
}

/**
 * The one agent loop, for judging and for building. History is append-only: the API refuses any other kind.
 * The answer comes back with its text cleaned, as the model may repeat anything that it read.
 */
export function converse<T>(model: Model, conversation: Conversation<T>): Promise<T> {
  return model.budget.admit(conversation.maxTokens, () => takeTurns(model, conversation))
}

async function takeTurns<T>(model: Model, conversation: Conversation<T>): Promise<T> {
  const { answer: answerTool, maxTurns, maxTokens } = conversation
  const safe = (text: string): string => model.secrets.scrub(text).toWellFormed()
  const say = (text: string): TextBlockParam => ({ type: 'text', text: safe(text) })
  const result = ({ id }: ToolUseBlock, text: string, failed = false): ToolResultBlockParam => {
    const content = headAndTail(safe(text), MAX_RESULT_CHARS) || '(no output)'
    return { type: 'tool_result', tool_use_id: id, content, ...(failed && { is_error: true }) }
  }
  const { shared } = conversation
  const opening: TextBlockParam[] = shared ? [{ ...say(shared), cache_control: { type: 'ephemeral' } }] : []
  const messages: MessageParam[] = [{ role: 'user', content: [...opening, say(conversation.task)] }]
  const tools = [...conversation.tools, answerTool].map(describeTool)
  const prompt = { system: safe(conversation.system), shared, tools, messages, maxTokens }
  const goOn = say(`Nobody reads plain replies. Go on with the tools, or call ${answerTool.name}.`)

  for (let turn = 1, round = 0, wasted = 0; turn <= maxTurns && wasted <= MAX_WASTED_TURNS; turn++) {
    const reply = await model.reply(prompt)
    requireComplete(reply)
    const echo = echoOf(reply)
    if (!echo) {
      wasted++
      messages.push({ role: 'user', content: [goOn] })
      continue
    }
    messages.push({ role: 'assistant', content: echo })
    if (reply.stop_reason === 'pause_turn') continue
    const calls = reply.content.filter((block) => block.type === 'tool_use')
    const content: (ToolResultBlockParam | TextBlockParam)[] = []
    const outputs = await runTools(
      conversation.tools,
      calls.filter(({ name }) => name !== answerTool.name),
    )
    for (const call of calls) {
      const output = outputs.get(call) ?? readAnswer(answerTool, call, [...outputs.values()], model.secrets.clean)
      if ('text' in output) {
        content.push(result(call, output.text, output.failed))
        continue
      }
      const objection = await conversation.review?.(output.answer, ++round)
      if (objection === undefined) return output.answer
      content.push(result(call, objection, true))
    }
    if (calls.length === 0) {
      wasted++
      content.push(goOn)
    } else if (maxTurns - turn === WARN_AT_TURNS_LEFT) {
      content.push(say(`${WARN_AT_TURNS_LEFT} turns are left. Call ${answerTool.name} before they run out.`))
    }
    messages.push({ role: 'user', content })
  }
  throw new ModelError(`The model gave no usable answer (it may take ${maxTurns} turns).`, 'reply')
}

interface Output {
  text: string
  failed: boolean
  changedFiles?: boolean
}

function requireComplete({ stop_reason: reason, stop_details: details }: Message): void {
  if (reason === 'refusal') {
    throw new ModelError(`The model refused to go on${details?.category ? ` (${details.category})` : ''}.`, 'reply')
  }
  if (reason === 'max_tokens') throw new ModelError("The model's reply was cut off. A lower effort may help.", 'reply')
  if (reason === 'model_context_window_exceeded') throw new ModelError("The model's context window is full.", 'reply')
}

/**
 * The reply as it may go into the history, or undefined if it may not. The API writes two things that it refuses
 * to read back: a blank text block, and a reply that ends in thinking.
 */
function echoOf({ content, stop_reason: reason }: Message): Message['content'] | undefined {
  const blocks = content.filter((block) => block.type !== 'text' || block.text.trim())
  const last = blocks.at(-1)?.type
  return reason !== 'schema_enforcement_failed' && (last === 'text' || last === 'tool_use') ? blocks : undefined
}

/** Side by side, unless one of them changes files, when the order matters. */
async function runTools(tools: Tool[], calls: ToolUseBlock[]): Promise<Map<ToolUseBlock, Output>> {
  const toolFor = (call: ToolUseBlock): Tool | undefined => tools.find(({ name }) => name === call.name)
  const outputs = new Map<ToolUseBlock, Output>()
  const run = async (call: ToolUseBlock, index: number): Promise<void> => {
    try {
      const tool = toolFor(call)
      if (!tool) throw new Problem(`There is no tool named ${call.name}.`)
      if (index >= MAX_CALLS_A_TURN) throw new Problem(`Not run: a turn may make ${MAX_CALLS_A_TURN} calls.`)
      outputs.set(call, { text: await tool.run(call.input), failed: false, changedFiles: tool.changesFiles })
    } catch (error) {
      if (error instanceof Stopped) throw error
      outputs.set(call, { text: messageOf(error), failed: true })
    }
  }
  if (calls.some((call) => toolFor(call)?.changesFiles))
    for (const [index, call] of calls.entries()) await run(call, index)
  else await Promise.all(calls.map(run))
  return outputs
}

function readAnswer<T>(
  tool: ToolShape<T>,
  call: ToolUseBlock,
  others: Output[],
  clean: (text: string) => string,
): Output | { answer: T } {
  // An answer may follow changes that worked, but not a read whose result it was written without.
  if (others.some(({ changedFiles }) => !changedFiles))
    return { text: `Not taken yet. Look at the other results first, then call ${tool.name} alone.`, failed: true }
  try {
    return { answer: parseInput(tool, mapStrings(call.input, clean)) }
  } catch (error) {
    return { text: messageOf(error), failed: true }
  }
}
