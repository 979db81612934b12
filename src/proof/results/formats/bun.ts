import type { TestReport } from '../test-result.js'
import { read as readJunit } from './junit.js'
import type { Source } from './reader.js'

const FILE_HEADING = /^(?:::group::)?(\S.*\.[cm]?[jt]sx?):$/m
const RESULT = /^\((pass|fail|skip|todo)\) (.*?)(?: \[[\d.]+m?s\])?$(?:\n {2}\^ (.*))?/gm
const UNHANDLED = /^# Unhandled error between tests\n-+\n([\s\S]*?)\n-{10,}$/gm
const QUOTED_SOURCE = /^ *(?:\d+ \|.*|\^)\n/gm

/** What `bun test` printed, then its JUnit report. The report has the results, and only the output has the reasons. */
export function read(text: string, source: Source): TestReport {
  const [printed = '', xml] = text.split('\n[JUnit report]\n')
  const report = xml ? readJunit(xml, source) : { tests: [], loadFailures: [] }
  const reasons = new Map<string, string>()
  const parts = printed.replace(QUOTED_SOURCE, '').split(FILE_HEADING)
  for (let index = 1; index < parts.length; index += 2) {
    const [file, output = ''] = [source.files.at(parts[index], source.cwd), parts[index + 1]]
    for (const [, message = ''] of output.matchAll(UNHANDLED)) report.loadFailures.push({ file, message })
    let start = 0
    for (const { 0: line, 1: status, 2: name, 3: note = '', index: at } of output.matchAll(RESULT)) {
      if (status === 'fail') reasons.set(`${file}\0${name}`, output.slice(start, at) + note)
      start = at + line.length
    }
  }
  const tests = report.tests.map((test) => ({ ...test, failure: reasons.get(`${test.file}\0${test.name}`) }))
  // That is Bun's name for a hook that failed.
  const hooks = tests.filter(({ name, status }) => status === 'failed' && name.endsWith('(unnamed)'))
  return {
    tests: tests.filter((test) => !hooks.includes(test)),
    loadFailures: [...report.loadFailures, ...hooks.map(({ file, failure = '' }) => ({ file, message: failure }))],
  }
}
