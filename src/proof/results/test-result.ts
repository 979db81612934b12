/** One test, as its runner reported it. */
export interface TestResult {
  /** With its suites, as in `page > ends after the offset`. It is the same in every run of that test. */
  name: string
  /** The file that defines it, from the repo's root. Undefined where the runner gives no way to tell. */
  file?: string
  status: 'passed' | 'failed' | 'skipped'
  /** For a failed test: the assertion or error, then where it was thrown. */
  failure?: string
}

/** All that the test runners reported in one run of a command. */
export interface TestReport {
  tests: TestResult[]
  /** Files or packages that could not be loaded or compiled. None of them is a test. */
  loadFailures: { file?: string; message: string }[]
}
