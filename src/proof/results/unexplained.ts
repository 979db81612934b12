import { failingPart } from '../../core/text/failing-part.js'
import type { TestReport, TestResult } from './test-result.js'
import { explain } from './wording.js'

const TAP_RESULT = /^(?:TAP version|1\.\.|(?:not )?ok\b)[ \d-]*(.*)$/m

/**
 * A test that failed with no reason, as a bare `not ok` does, gets what the command printed as one.
 * Without that, a test that only lacks a new name could not be told from one that shows a bug.
 */
export function explainFromOutput(
  { tests, loadFailures }: TestReport,
  { stdout = '', stderr = '' }: Record<string, string>,
  tree: string,
): TestReport {
  const isUnexplained = ({ status, failure }: TestResult): boolean => status === 'failed' && !failure
  if (!tests.some(isUnexplained)) return { tests, loadFailures }
  const parts = stdout.split(TAP_RESULT)
  const printedBefore = new Map(parts.flatMap((name, index) => (index % 2 ? [[name.trim(), parts[index - 1]]] : [])))
  // Nothing tells which test a line of stderr is from.
  const errors = failingPart(stderr)
  const explained = (test: TestResult): TestResult[] => {
    const { name, file = name } = test
    // A loop that compiles and runs each test file prints `not ok` for one that did not compile, too.
    if (file === name && loadFailures.length > 0) return []
    const printed = `${failingPart(printedBefore.get(name) ?? '').trim()}\n${errors}`
    return [{ ...test, failure: explain(printed, tree) || 'The runner gave no reason.' }]
  }
  return { tests: tests.flatMap((test) => (isUnexplained(test) ? explained(test) : test)), loadFailures }
}
