import { headAndTail } from '../../core/text/text.js'
import type { TestReport, TestResult } from './test-result.js'
import { plain } from './wording.js'

const STREAM_CHARS = 1200
const SAYS_NOTHING = /^(?:ok\b|TAP version|1\.\.\d).*\n?/gm

/**
 * Gives the command's output as the reason to each test that failed with none, as a bare `not ok` does.
 * Without it, a test that only lacks a new name could not be told from one that shows a bug.
 */
export function explainFromOutput(report: TestReport, outputs: string[], tree: string): TestReport {
  const { tests, loadFailures } = report
  const isUnexplained = ({ status, failure }: TestResult): boolean => status === 'failed' && !failure
  if (!tests.some(isUnexplained)) return report
  const printed = outputs.map((output) => headAndTail(output.replace(SAYS_NOTHING, '').trim(), STREAM_CHARS))
  const failure = plain(printed.join('\n'), tree).trim() || 'The runner gave no reason.'
  // A loop that compiles and runs each test file prints `not ok` for one that did not compile, too.
  const mayNotHaveRun = ({ name, file = name }: TestResult): boolean => file === name && loadFailures.length > 0
  const explained = (test: TestResult): TestResult[] => (mayNotHaveRun(test) ? [] : [{ ...test, failure }])
  return { tests: tests.flatMap((test) => (isUnexplained(test) ? explained(test) : test)), loadFailures }
}
