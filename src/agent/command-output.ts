import { failingPart } from '../core/text/failing-part.js'
import { blocks } from '../core/text/markdown.js'
import { headAndTail } from '../core/text/text.js'
import type { ShellResult } from '../workspace/sandbox/shell.js'
import type { Reader } from './reader.js'

const FAILED_CHARS = 4000
const PASSED_CHARS = 12_000
const ENDS_CHARS = 1500

/** A command's output for the model. Of a long one it gets the failure and both ends, and can read the rest. */
export function showOutput(reader: Reader, { output, passed }: Pick<ShellResult, 'output' | 'passed'>): string {
  if (output.length <= (passed ? PASSED_CHARS : FAILED_CHARS)) return output
  const shown = passed ? [headAndTail(output, PASSED_CHARS)] : [failingPart(output), headAndTail(output, ENDS_CHARS)]
  return blocks([...shown, offerLog(reader, output)])
}

export function offerLog(reader: Reader, output: string): string {
  return `[The whole output has ${output.split('\n').length} lines. To see any of them, read ${reader.keepLog(output)}]`
}
