import { isGateMessage } from '../../record/gate-message.js'

const MAX_LINE_CHARS = 4000
const BEFORE_FIRST_SIGN = 4
const FROM_FIRST_SIGN = 22
const BEFORE_ERROR = 18
const AFTER_ERROR = 5

const TIMESTAMP = /^\ufeff?\d{4}-\d\d-\d\dT[\d:.]+Z ?/
const SIGN_OF_FAILURE =
  /(?:\b|\[\d{1,3}m)(?:FAIL(?:ED|URE)?|ERROR|[A-Za-z]{0,40}(?:Error|Exception)(?=:| \[)|error(?=:|\[| TS\d)|not ok|panic(?=:|ked)|fatal(?=:)|Traceback)\b|[✖✗×●] /
const PASSING_TEST = /^\s*(?:✓|✔|ok \d|# Subtest|PASS)/
const STEP_START = /^(?:##\[group\]Run |Post job cleanup)/

/** In place of an excerpt: the job failed only because of our own `fail-on`. */
export const ONLY_OUR_GATE = Symbol('only our gate')

interface Line {
  at: number
  text: string
}

/**
 * At most 50 lines from the step that failed: its first sign of failure, and the lines around the runner's `##[error]`.
 * The log's last lines would not do, as they are only clean-up. The log is streamed, and reading stops after that step.
 * A step that failed because of our own `fail-on` is skipped.
 */
export async function logExcerpt(chunks: AsyncIterable<string>): Promise<string | typeof ONLY_OUR_GATE> {
  let recent: Line[] = []
  let sign: Line[] = []
  let earlierSign: Line[] = []
  let errorAt: number | undefined
  let echoing = false
  let sawGate = false
  let inGateStep = false
  let at = 0
  for await (const batch of lineBatches(chunks)) {
    for (const raw of batch) {
      const line = { at: ++at, text: raw.replace(TIMESTAMP, '') }
      if (STEP_START.test(line.text)) {
        if (errorAt) return join([...sign, ...recent])
        if (sign.length > 0) earlierSign = sign
        sign = []
        recent = []
        echoing = line.text.startsWith('##')
        inGateStep = false
      }
      if (isGateMessage(line.text)) {
        sawGate = true
        inGateStep = true
        errorAt = undefined
      }
      if (inGateStep || (errorAt && at - errorAt > AFTER_ERROR)) continue
      // A step opens by printing its own script and environment.
      if (echoing) {
        echoing = !line.text.startsWith('##[endgroup]') && !line.text.startsWith('##[error]')
        if (!line.text.startsWith('##[error]')) continue
      }
      recent.push(line)
      if (line.text.startsWith('##[error]')) errorAt ??= at
      if (errorAt) {
        if (line.text.startsWith('##[error]Process completed')) return join([...sign, ...recent])
        continue
      }
      if (recent.length > BEFORE_ERROR) recent.shift()
      if (sign.length === 0 && isSign(line.text)) sign = recent.slice(-BEFORE_FIRST_SIGN - 1)
      else if (sign.length > 0 && sign.length < BEFORE_FIRST_SIGN + FROM_FIRST_SIGN - 1) sign.push(line)
    }
  }
  if (sawGate && !errorAt) return ONLY_OUR_GATE
  if (errorAt || sign.length > 0) return join([...sign, ...recent])
  return join(earlierSign.length > 0 ? earlierSign : recent)
}

/** The line of an excerpt that best says what went wrong. */
export function headline(excerpt: string): string | undefined {
  const lines = excerpt.split('\n').map((line) => line.replace('##[error]', '').trim())
  return lines.find(isSign) ?? /^##\[error\](.+)/m.exec(excerpt)?.[1] ?? lines.find(Boolean)
}

function isSign(text: string): boolean {
  return SIGN_OF_FAILURE.test(text) && !PASSING_TEST.test(text)
}

async function* lineBatches(chunks: AsyncIterable<string>): AsyncGenerator<string[]> {
  let rest = ''
  for await (const chunk of chunks) {
    const lines = (rest + chunk).split('\n').map((line) => line.slice(0, MAX_LINE_CHARS))
    rest = lines.pop() ?? ''
    yield lines
  }
  if (rest) yield [rest]
}

function join(lines: Line[]): string {
  const ordered = [...new Set(lines)].sort((a, b) => a.at - b.at)
  const follows = (line: Line, index: number): boolean => index === 0 || ordered[index - 1]?.at === line.at - 1
  return ordered.map((line, index) => (follows(line, index) ? '' : '…\n') + line.text.trimEnd()).join('\n')
}
