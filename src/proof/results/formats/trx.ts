import type { TestReport, TestResult } from '../test-result.js'
import type { Source } from './reader.js'
import { descendants, type Element, parseXml } from './xml.js'

/** The TRX report of `dotnet test`. */
export function read(text: string, { files, cwd }: Source): TestReport {
  const document = parseXml(text)
  const classes = new Map(
    descendants(document, 'UnitTest').map((test) => [
      test.attributes.id,
      descendants(test, 'TestMethod')[0]?.attributes.className,
    ]),
  )
  // MSTest nests the rows of a data-driven test in a result of their own.
  const leaves = (result: Element): Element[] => {
    const rows = descendants(result, 'UnitTestResult')
    return rows.length > 0 ? rows.flatMap(leaves) : [result]
  }
  const tests = descendants(document, 'UnitTestResult')
    .flatMap(leaves)
    .map((result): TestResult => {
      const { testId, testName = '', outcome = '' } = result.attributes
      const [type = ''] = (classes.get(testId) ?? '').split(',')
      return {
        name: type ? `${type} > ${testName.replace(`${type}.`, '')}` : testName,
        file: files.defining(type, cwd),
        status: outcome === 'Passed' ? 'passed' : /^(?:NotExecuted|Inconclusive)$/.test(outcome) ? 'skipped' : 'failed',
        failure: descendants(result, 'ErrorInfo')[0]
          ?.children.map((part) => part.text)
          .join('\n'),
      }
    })
  return { tests, loadFailures: [] }
}
