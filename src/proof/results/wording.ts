import { stripTerminalCodes } from '../../core/text/terminal-codes.js'
import { clip, oneLine } from '../../core/text/text.js'
import type { TestReport } from './test-result.js'

const MAX_NAME = 500
const MAX_MESSAGE = 2500
const MAX_FRAMES = 5
const FRAME = /^\s+at \S/
const RUNNERS_FRAME =
  /node_modules\/|node:|<anonymous>\)$|\/hooks\/[\w-]+\.cjs|at (?:org\.junit|java\.base|org\.gradle|org\.apache\.maven)\b/

/** Makes names and failures short and plain, with paths from the repo's root. */
export function tidy({ tests, loadFailures }: TestReport, tree: string): TestReport {
  return {
    tests: tests.map(({ name, file, status, failure }) => ({
      name: clip(oneLine(plain(name, tree)), MAX_NAME),
      ...(file && { file }),
      status,
      ...(status === 'failed' && { failure: explain(failure ?? '', tree) }),
    })),
    loadFailures: loadFailures.map(({ file, message }) => ({ ...(file && { file }), message: explain(message, tree) })),
  }
}

/** A failure's message, and then its first few frames that are in the repo's own code. */
export function explain(text: string, tree: string): string {
  const lines = plain(text, tree).split('\n')
  const frames = lines.filter((line) => FRAME.test(line) && !RUNNERS_FRAME.test(line)).slice(0, MAX_FRAMES)
  const message = lines.filter((line) => !FRAME.test(line)).join('\n')
  return [clip(message.trim(), MAX_MESSAGE), ...frames.map((frame) => `    ${clip(frame.trim(), 200)}`)].join('\n')
}

function plain(text: string, tree: string): string {
  return stripTerminalCodes(text.slice(0, 50_000)).replaceAll(`file://${tree}/`, '').replaceAll(`${tree}/`, '')
}
