import { headAndTail } from '../core/text/text.js'
import type { ShellResult } from '../workspace/sandbox/shell.js'
import type { TestReport, TestResult } from './results/test-result.js'

/** A test with an id that is unique in its run: its file, its name, and a count for tests that share both. */
export interface NamedTest extends TestResult {
  id: string
}

export interface CommandRun extends ShellResult {
  command: string
  /** True for a linter or a build, which run no tests. */
  isLinter: boolean
  /** Whether it named a test that failed, which would explain its exit code. */
  namedFailure: boolean
}

/** What code saw in one run of the checks. */
export interface CheckRun {
  commands: CommandRun[]
  /** By id. */
  tests: Map<string, NamedTest>
  loadFailures: TestReport['loadFailures']
  /** Changed files and snapshots that the checks rewrote. */
  rewritten?: string[]
}

export function toCheckRun(runs: (Omit<CommandRun, 'namedFailure'> & TestReport)[]): CheckRun {
  const tests = new Map<string, NamedTest>()
  const repeats = new Map<string, number>()
  for (const test of runs.flatMap((run) => run.tests)) {
    const key = `${test.file ?? ''} ${test.name}`
    repeats.set(key, (repeats.get(key) ?? 0) + 1)
    const id = `${key} ${repeats.get(key)}`
    tests.set(id, { ...test, id })
  }
  return {
    commands: runs.map(({ tests: own, loadFailures: _, ...run }) => ({ ...run, namedFailure: own.some(isFailed) })),
    tests,
    loadFailures: runs.flatMap((run) => run.loadFailures),
  }
}

export function isFailed({ status }: TestResult): boolean {
  return status === 'failed'
}

export function passedIn(run: CheckRun, { id }: NamedTest): boolean {
  return run.tests.get(id)?.status === 'passed'
}

/** Whether the checks fail and name no test, so that they can say nothing about a change. */
export function isBlind({ commands, tests }: CheckRun): boolean {
  const testCommands = commands.filter(({ isLinter }) => !isLinter)
  return tests.size === 0 && (testCommands.length > 0 ? testCommands : commands).some(({ passed }) => !passed)
}

/**
 * What went wrong outside any test: why files did not load, and the output of commands that failed but named no test.
 */
export function outputBesideTests({ commands, loadFailures }: CheckRun): string {
  const unexplained = commands.filter(({ passed, namedFailure }) => !passed && !namedFailure)
  return [
    ...loadFailures.map(({ message }) => message),
    ...unexplained.map(({ output }) => headAndTail(output, 64_000)),
  ].join('\n')
}

/** One run that a decision asks for. Asking for the same name twice gives the same run. */
export interface RunRequest {
  name: keyof typeof RUN_TITLES
  /** Which part of the change is applied to the base. */
  apply: 'nothing' | 'all' | { tests: string[] } | { allBut: string[] }
  /** Run only the tests in these files, and no linter. */
  only?: string[]
}

export const RUN_TITLES = {
  base: 'the base',
  'base-again': 'the base, again',
  change: 'the change',
  'change-again': 'the change, again',
  'new-tests': 'the change, with only its own tests',
  red: 'its tests alone',
  'red-again': 'its tests alone, again',
  'old-tests': 'the change, with the old tests',
}

export const WHOLE_CHANGE: RunRequest = { name: 'change', apply: 'all' }

/** A decision with no I/O: it yields each run that it needs, and is handed the result. */
export type Steps<T> = Generator<RunRequest, T, CheckRun>
