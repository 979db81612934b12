import type { TestReport, TestResult } from './test-result.js'

const SEVERITY = { skipped: 0, passed: 1, failed: 2 }

const letters = (name: string): string => name.replace(/[^\p{L}\p{N}]+/gu, '')

/** Each way in which another report may name this test: with all, some or none of its suites. */
function spellings({ name }: TestResult): string[] {
  return name.split(' > ').map((_, start, parts) => letters(parts.slice(start).join('')))
}

/**
 * One result from all the reports of a run. `secondhand` ones are the command's output and the user's JUnit files, which
 * may only repeat what a runner has reported.
 */
export function combine(firsthand: TestReport[], secondhand: TestReport[][]): TestReport {
  const reports = [...firsthand]
  for (const group of secondhand.filter((reports) => reports.length > 0)) {
    const known = new Set(reports.flatMap(({ tests }) => tests.flatMap(spellings)))
    const unloaded = new Set(reports.flatMap(({ loadFailures }) => loadFailures.map(({ file }) => file)))
    const isKnown = ({ name, file }: TestResult): boolean =>
      known.has(letters(name.split(/ [>›] /).at(-1) ?? '')) || (file !== undefined && unloaded.has(file))
    for (const report of group) {
      if (report.tests.filter(isKnown).length * 2 <= report.tests.length) reports.push(report)
    }
  }
  const loadFailures = new Map<string, TestReport['loadFailures'][number]>()
  for (const failure of reports.flatMap((report) => report.loadFailures)) {
    const key = failure.file ?? failure.message
    if (failure.message.length >= (loadFailures.get(key)?.message.length ?? 0)) loadFailures.set(key, failure)
  }
  return { tests: worstOfRepeats(reports), loadFailures: [...loadFailures.values()] }
}

/** A command may run a file several times, as under each of some time zones. A test that failed once has failed. */
function worstOfRepeats(reports: TestReport[]): TestResult[] {
  const results = new Map<string, TestResult>()
  for (const [index, { tests }] of reports.entries()) {
    const namesakes = new Map<string, number>()
    for (const test of tests) {
      // Without a file, a name in another report may be another test.
      const name = `${test.file ?? index}\0${test.name}`
      namesakes.set(name, (namesakes.get(name) ?? 0) + 1)
      const key = `${name}\0${namesakes.get(name)}`
      const earlier = results.get(key)
      if (!earlier || SEVERITY[test.status] > SEVERITY[earlier.status]) results.set(key, test)
    }
  }
  return [...results.values()]
}
