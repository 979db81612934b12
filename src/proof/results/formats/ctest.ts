import type { TestReport } from '../test-result.js'
import type { Source } from './reader.js'

/** The reason takes several lines where it quotes a `PASS_REGULAR_EXPRESSION`. */
const RESULT =
  /^ *\d+\/\d+ Test +#\d+: (\S.{0,500}?) \.+(?: {3}|\*\*\*)?([A-Z].{0,200}?(?:Regex=\[[\s\S]{0,1000}?\])?) +[\d.]+ sec$/gm
const NEXT = /^(?: +Start +\d+: |\d+% tests passed)/m

/** CTest's progress lines. `make test` starts it by its full path, so it cannot be given a flag. */
export function read(text: string, { files, cwd }: Source): TestReport {
  const report: TestReport = { tests: [], loadFailures: [] }
  const results = [...text.matchAll(RESULT)]
  for (const [position, { 0: line, 1: name = '', 2: ending = '', index }] of results.entries()) {
    const file = ['c', 'cc', 'cpp'].map((extension) => files.endingIn(`${name}.${extension}`, cwd)).find(Boolean)
    const output = text.slice(index + line.length, results[position + 1]?.index).split(NEXT, 1)[0] ?? ''
    if (ending === 'Not Run') report.loadFailures.push({ file, message: `${name} was not built.` })
    else {
      const status = ending === 'Passed' ? 'passed' : /^(?:Skipped|Not Run)/.test(ending) ? 'skipped' : 'failed'
      report.tests.push({ name, file, status, failure: `${faultsFirst(output)}\n${ending}` })
    }
  }
  return report
}

/** One test is often a program of many cases, which prints the passing ones too. */
function faultsFirst(output: string): string {
  const lines = output.trim().split('\n')
  const first = lines.findIndex((line) => /\b(?:FAIL|FAILED|Failure|Assertion|error:)/.test(line))
  return lines.slice(first < 0 ? -30 : first).join('\n')
}
