import { headAndTail } from '../../core/text/text.js'

const FAILED_TEST = /^[ \t]*(?:not ok\b|[✖✗×●] (?!\d+ problems?)|(?:--- )?FAIL|_{3,} test|thread '.*panicked)/m
const ERROR = /^[ \t]*\w*error\b/im
const NEXT_TEST = /\n[ \t]*(?:ok \d|# Subtest|[✔✓] )/

/** The part of a test run's output that shows the first failure, without the passing tests around it. */
export function failingPart(output: string, maxChars = 2500): string {
  const start = (FAILED_TEST.exec(output) ?? ERROR.exec(output))?.index
  if (start === undefined) return headAndTail(output, maxChars)
  const rest = output.slice(start)
  // Some runners list every test first, and explain the failures only at the end.
  const [first = ''] = rest.split(NEXT_TEST, 1)
  return headAndTail(first.split('\n').length > 3 ? first : rest, maxChars)
}
