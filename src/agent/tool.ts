import type { Tool as ApiTool } from '@anthropic-ai/sdk/resources/messages'
import { z } from 'zod'
import { Problem } from '../core/errors.js'

export interface ToolShape<T> {
  name: string
  description: string
  input: z.ZodType<T>
}

export interface Tool extends ToolShape<unknown> {
  /**
   * Whether it can change files. A turn with such a call runs its calls in order, and any other runs them in parallel.
   */
  changesFiles?: boolean
  /** A `Problem` goes back to the model, so it should say what to correct. `stop` ends a long call. */
  run(input: unknown, stop?: AbortSignal): Promise<string>
}

export function defineTool<T>(
  tool: ToolShape<T> & { changesFiles?: boolean; run(input: T, stop?: AbortSignal): Promise<string> },
): Tool {
  return { ...tool, run: async (input, stop) => tool.run(parseInput(tool, input), stop) }
}

export function parseInput<T>(tool: ToolShape<T>, input: unknown): T {
  const parsed = tool.input.safeParse(input)
  if (!parsed.success)
    throw new Problem(`Correct the input and call ${tool.name} again:\n${z.prettifyError(parsed.error)}`)
  return parsed.data
}

/** The API's `strict` mode is not used, as it refuses bounds and many optional fields. `parseInput` checks instead. */
export function describeTool({ name, description, input }: ToolShape<unknown>): ApiTool {
  const { $schema: _, ...schema } = z.toJSONSchema(input, {
    io: 'input',
    override: ({ jsonSchema }) => {
      if (jsonSchema.maximum === Number.MAX_SAFE_INTEGER) delete jsonSchema.maximum
      if (jsonSchema.minimum === Number.MIN_SAFE_INTEGER) delete jsonSchema.minimum
    },
  })
  return { name, description, input_schema: { ...schema, type: 'object' } }
}
