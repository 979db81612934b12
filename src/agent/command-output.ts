import { failingPart } from '../core/text/failing-part.js'
import { blocks } from '../core/text/markdown.js'
import { headAndTail } from '../core/text/text.js'
import type { ShellResult } from '../workspace/sandbox/shell.js'
import type { Reader } from './reader.js'

const WHOLE_CHARS = 4000
const ENDS_CHARS = 1500

/** A command's output for the model. Of a long one it gets the failure and both ends, and can read the rest. */
export function showOutput(reader: Reader, { output, passed }: Pick<ShellResult, 'output' | 'passed'>): string {
  if (output.length <= WHOLE_CHARS) return output
  const failure = passed ? undefined : failingPart(output)
  return blocks([failure, headAndTail(output, failure ? ENDS_CHARS : WHOLE_CHARS), offerLog(reader, output)])
}

export function offerLog(reader: Reader, output: string): string {
  return `[The whole output has ${output.split('\n').length} lines. To see any of them, read ${reader.keepLog(output)}]`
}
