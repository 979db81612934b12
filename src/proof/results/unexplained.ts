import { failingPart } from '../../core/text/failing-part.js'
import type { TestReport, TestResult } from './test-result.js'
import { explain } from './wording.js'

const TAP_RESULT = /^(?:TAP version|1\.\.|(?:not )?ok\b)(?: ?\d+(?= |$))?(?: -)?(.*)$/m
const LEADING_COMMENTS = /^(?:\r?\n#.*)*/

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
  const places = new Map(parts.flatMap((name, index) => (index % 2 ? [[name.trim(), index]] : [])))
  // A loop prints a test's output before its line, and TAP's own way is comments after it.
  const printedAround = (at = -1): string =>
    `${parts[at - 1]?.trimEnd() ?? ''}${LEADING_COMMENTS.exec(parts[at + 1] ?? '')?.[0]}`
  // Nothing tells which test a line of stderr is from.
  const errors = failingPart(stderr)
  const unloaded = new Set(loadFailures.map(({ file }) => file))
  const testFiles = new Set(tests.flatMap(({ file }) => file ?? []))
  const isSharedCodeBroken = [...unloaded].some((file) => !file || !testFiles.has(file))
  const explained = (test: TestResult): TestResult[] => {
    const { name, file = name } = test
    // A loop that compiles and runs each test file prints `not ok` for one that did not compile, too.
    if (file === name && (isSharedCodeBroken || unloaded.has(file))) return []
    const printed = `${failingPart(printedAround(places.get(name))).trim()}\n${errors}`
    return [{ ...test, failure: explain(printed, tree) || 'The runner gave no reason.' }]
  }
  return { tests: tests.flatMap((test) => (isUnexplained(test) ? explained(test) : test)), loadFailures }
}
