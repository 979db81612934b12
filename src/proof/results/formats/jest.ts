import { z } from 'zod'
import type { TestReport } from '../test-result.js'
import type { Source } from './reader.js'

const Test = z.object({
  // Old versions pass on a title that is not a string.
  ancestorTitles: z.array(z.coerce.string()).default([]),
  title: z.coerce.string(),
  status: z.string(),
  failureMessages: z.array(z.string()).nullish(),
  failing: z.boolean().optional(),
})
const Report = z.object({
  testResults: z.array(
    z.object({ name: z.string(), status: z.string(), message: z.string(), assertionResults: z.array(Test) }),
  ),
})

/** What `jest --json` writes. */
export function read(text: string, { files, cwd }: Source): TestReport {
  const report: TestReport = { tests: [], loadFailures: [] }
  for (const { name, status, message, assertionResults } of Report.parse(JSON.parse(text)).testResults) {
    const file = files.at(name, cwd)
    if (status === 'failed' && assertionResults.every((test) => test.status !== 'failed')) {
      report.loadFailures.push({ file, message: message.replace(/^.*Test suite failed to run.*/, '') })
    }
    for (const test of assertionResults) {
      report.tests.push({
        name: [...test.ancestorTitles, test.title].join(' > '),
        file,
        status: test.status === 'failed' ? 'failed' : test.status === 'passed' && !test.failing ? 'passed' : 'skipped',
        failure: test.failureMessages?.join('\n'),
      })
    }
  }
  return report
}
