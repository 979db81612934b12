import type { TestReport } from '../test-result.js'
import type { Source } from './reader.js'

const POINT = /^(?:not )?ok\b/m
const PLAN = /^1\.\.\d/m
const VERSION = /^TAP version \d/m

/** Each TAP stream in a command's output. A lone line such as Go's `ok` is not one. */
export async function read(text: string, source: Source): Promise<TestReport[]> {
  // With its default reporter, node-tap starts its report file after the version line has gone by.
  const whole = text.startsWith('# Subtest: ') ? `TAP version 14\n${text}` : text
  const streams = split(whole).filter((stream) => POINT.test(stream) && (VERSION.test(stream) || PLAN.test(stream)))
  if (streams.length === 0) return []
  const { readStream } = await import('./tap-stream.js')
  return streams.map((stream) => readStream(stream, source))
}

/** A stream starts at a version line. It ends with its plan, or with the last point that its plan promised. */
function split(text: string): string[] {
  const streams: string[] = []
  let [start, points, planned] = [0, 0, -1]
  for (const { 0: line, 1: plan, index } of text.matchAll(/^(?:TAP version \d|1\.\.(\d+)|(?:not )?ok(?= \S|$)).*/gm)) {
    if (VERSION.test(line) || (planned >= 0 && (plan !== undefined || points >= planned))) {
      streams.push(text.slice(start, index))
      ;[start, points, planned] = [index, 0, -1]
    }
    if (plan !== undefined) planned = Number(plan)
    else if (POINT.test(line)) points++
  }
  return [...streams, text.slice(start)]
}
