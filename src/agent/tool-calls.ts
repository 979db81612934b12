import type { ToolUseBlock } from '@anthropic-ai/sdk/resources/messages'
import { messageOf, Problem, Stopped } from '../core/errors.js'
import { mapStrings } from '../core/json.js'
import { timed } from '../core/stopwatch.js'
import { count } from '../core/text/text.js'
import { duration } from '../core/time.js'
import type { Tool, ToolShape } from './tool.js'
import { parseInput } from './tool.js'

const MAX_CALLS_A_TURN = 30

export interface Output {
  text: string
  failed: boolean
  changedFiles?: boolean
}

export interface CallLog {
  /** The repo's committed files. */
  files: string[]
  write(line: string): void
}

/** Runs one turn's calls side by side, unless one of them changes files, when the order matters. */
export async function runTools(
  tools: Tool[],
  calls: ToolUseBlock[],
  log: CallLog,
  stop: AbortSignal,
): Promise<Map<ToolUseBlock, Output>> {
  const toolFor = (call: ToolUseBlock): Tool | undefined => tools.find(({ name }) => name === call.name)
  const outputs = new Map<ToolUseBlock, Output>()
  const run = async (call: ToolUseBlock, index: number): Promise<void> => {
    stop.throwIfAborted()
    const tool = toolFor(call)
    const start = performance.now()
    const output = await outputOf(tool, call, index, stop)
    outputs.set(call, output)
    const ending = output.failed ? 'failed' : count(output.text.length, 'character')
    log.write(`${describeCall(tool, call, log.files)} (${ending}, ${duration(performance.now() - start)})`)
  }
  await timed("the model's tools", async () => {
    if (calls.some((call) => toolFor(call)?.changesFiles))
      for (const [index, call] of calls.entries()) await run(call, index)
    else await Promise.all(calls.map(run))
  })
  return outputs
}

async function outputOf(tool: Tool | undefined, call: ToolUseBlock, index: number, stop: AbortSignal): Promise<Output> {
  try {
    if (!tool) throw new Problem(`There is no tool named ${call.name}.`)
    if (index >= MAX_CALLS_A_TURN) throw new Problem(`Not run: a turn may make ${MAX_CALLS_A_TURN} calls.`)
    return { text: await tool.run(call.input, stop), failed: false, changedFiles: tool.changesFiles }
  } catch (error) {
    if (error instanceof Stopped) throw error
    return { text: messageOf(error), failed: true }
  }
}

/**
 * The tool's name, and its path if that is a committed file. Anything else that the model typed may come from a private
 * report, so it stays out of the log.
 */
function describeCall(tool: Tool | undefined, { input }: ToolUseBlock, files: string[]): string {
  const given = (input as { path?: unknown } | null)?.path
  return [tool?.name ?? 'an unknown tool', files.find((path) => path === given)].filter(Boolean).join(' ')
}

export function readAnswer<T>(
  tool: ToolShape<T>,
  call: ToolUseBlock,
  others: Output[],
  clean: (text: string) => string,
): Output | { answer: T } {
  // An answer may share its turn with edits or shell commands. If the turn also has a read or a failed call, the answer
  // was written without seeing that result, so it is not taken.
  if (others.some(({ changedFiles }) => !changedFiles))
    return { text: `Not taken yet. Look at the other results first, then call ${tool.name} alone.`, failed: true }
  try {
    return { answer: parseInput(tool, mapStrings(call.input, clean)) }
  } catch (error) {
    return { text: messageOf(error), failed: true }
  }
}
