import { failingPart } from '../core/text/failing-part.js'
import { clip, count } from '../core/text/text.js'
import type { CheckRun } from './check-run.js'
import { isFailed, outputBesideTests } from './check-run.js'
import type { Shortfall } from './decide.js'
import type { Harm } from './harm.js'
import type { NoRed } from './red.js'
import type { TestResult } from './results/test-result.js'
import { causeIn } from './setup/causes.js'

const NETWORK_FAULT =
  /ENOTFOUND|EAI_AGAIN|ECONNREFUSED|ENETUNREACH|getaddrinfo|could not resolve|name resolution|network is unreachable|connection refused|dial tcp/i

const TESTS_EXPLAINED = 5
const NAMES_LISTED = 10
const FAILURE_CHARS = 1500

/** Why a change goes back to the model. If the model gets no further try, the user is shown `reason`. */
export interface Explanation {
  reason: string
  /** What the tests or the commands printed. */
  output: string
  /** What the model can do about it. */
  advice: string
  /** All that the failed commands printed. */
  log?: string
}

const NO_RED: Record<NoRed['why'], [reason: string, advice?: string]> = {
  'no-test': [
    'The change adds or edits no test that ran.',
    'Add one that fails without the fix. A snapshot or a fixture is not enough.',
  ],
  'only-tests': ['The change touches only tests.'],
  unnamed: ['The checks named no test. If their runner is not recognised, set test-report.'],
  'not-run': [
    'The checks did not show the new test passing: they never ran it, its file did not load, it was skipped, or the process exited first.',
    'Put it where the checks find it, beside tests that they do run.',
  ],
  passes: [
    'Not reproduced: the new test passes without any fix.',
    'Make it assert what the task says is wrong. If the code as it was is right, finish with needs-info and say what you tried.',
  ],
  untraced: [
    'No test fails without the fix. The runner names no files, so it is not known whether the edited tests ran.',
    'Make sure that the checks run them, and that they assert what the task says is wrong.',
  ],
  'not-run-on-base': [
    'Without the fix the new test did not run, so it was not seen to fail. A linter, a type error or a file that cannot load does not count.',
    'Write it against what exists before your change, so that it runs there and fails on its assertion.',
  ],
  'missing-name': [
    'Without the fix the new test fails only because it uses a name that the change adds, which does not show the fault.',
    'Test the faulty behaviour through what exists before your change.',
  ],
  snapshot: ['Only a snapshot tells the old code from the new.', 'Add a test that asserts the right result itself.'],
  'reads-source': [
    'The new test reads the changed code as text, and so does not show what it does.',
    'Call the code and assert on its result.',
  ],
  flaky: ['The new test did not give the same result twice.', 'Take out whatever depends on time, order or chance.'],
}

export function whyNoRed({ why }: NoRed): string {
  return NO_RED[why][0]
}

export function explainShortfall(shortfall: Shortfall): Explanation {
  if ('harm' in shortfall) {
    const failed = shortfall.whole.commands.filter(({ passed }) => !passed)
    return { ...explainHarm(shortfall.harm), log: failed.map(({ output }) => output).join('\n') }
  }
  const { why, tests = [], output = '' } = shortfall.noRed
  const [reason, advice] = NO_RED[why]
  return {
    reason,
    output: [tests.length > 0 && `Tests: ${listNames(tests)}`, output && failingPart(output, 4000)]
      .filter(Boolean)
      .join('\n'),
    advice: why === 'passes' ? `${advice}` : `${advice} If no test can do that, give no_test_reason.`,
  }
}

function explainHarm({ failing, lost, commands, loadFailures, rewritten }: Harm): Explanation {
  // After a load failure or a crash, the tests that did not run are only a consequence, so they are not listed.
  const cutOff = loadFailures.length > 0 || commands.length > 0
  const reasons = [
    failing.length > 0 && `${count(failing.length, 'test')} failed`,
    loadFailures.length > 0 && `${count(loadFailures.length, 'file')} could not be loaded`,
    ...commands.map(({ command, ending, stopped }) => `\`${command}\` ${stopped ? '' : 'ended with '}${ending}`),
    lost.length > 0 && `${count(lost.length, 'test')} that passed before did not run`,
    rewritten.length > 0 && `they rewrite ${rewritten.slice(0, NAMES_LISTED).join(' and ')}`,
  ]
  const output = [
    describeFailures(failing),
    ...loadFailures
      .slice(0, TESTS_EXPLAINED)
      .map(({ file = 'A file', message }) => `${file} could not be loaded:\n${clip(message, 3000)}`),
    ...(loadFailures.length > 0 ? [] : commands.map((command) => failingPart(command.output, 6000))),
    rewritten.length > 0 && 'Run the checks yourself, and keep what they write if it is right.',
    lost.length > 0 && !cutOff && `Skipped or gone: ${listNames(lost)}`,
  ]
  return {
    reason: `The checks fail on the change: ${reasons.filter(Boolean).join(', ')}.`,
    output: output.filter(Boolean).join('\n\n'),
    advice:
      lost.length > 0 && !cutOff
        ? 'Keep old tests running under their names. If the task calls for one to go, give removed_tests_reason.'
        : '',
  }
}

/** Each failed test by name, with its assertion. */
export function describeFailures(tests: TestResult[]): string {
  const explained = tests
    .slice(0, TESTS_EXPLAINED)
    .map((test) => `FAIL ${nameOf(test)}\n${clip(test.failure ?? '', FAILURE_CHARS)}`.trim())
  const rest = tests.slice(TESTS_EXPLAINED)
  return [...explained, ...(rest.length > 0 ? [`Also failing: ${listNames(rest)}`] : [])].join('\n\n')
}

/** The failed tests, files and commands of a run, each by name. */
export function redNames({ tests, loadFailures, commands }: CheckRun): string[] {
  const unexplained = commands.filter(
    ({ passed, namedFailure, isLinter }) => !passed && !namedFailure && (isLinter || loadFailures.length === 0),
  )
  return [
    ...new Set([
      ...[...tests.values()].filter(isFailed).map(nameOf),
      ...loadFailures.map(({ file }) => `${file ?? 'a file'} (does not load)`),
      ...unexplained.map(({ command, ending }) => `${command} (${ending})`),
    ]),
  ]
}

/** Explains that the checks fail on the base and name no test, so that nobody blames the change. */
export function explainBlindBase(base: CheckRun): string {
  const { command, ending } = base.commands.find(({ passed }) => !passed) ?? {}
  return `The checks (\`${command}\`) fail before any change (${ending}), and name no test. ${adviceOnBlindBase(base)}`
}

export function adviceOnBlindBase(base: CheckRun): string {
  if (base.commands.some(({ stopped }) => stopped))
    return 'Set check-command to checks that need less, and that watch no files.'
  const output = outputBesideTests(base)
  return NETWORK_FAULT.test(output)
    ? 'They seem to need the network: set "sandbox: online", or narrow check-command to those that do not.'
    : (causeIn(output) ??
        'Fix the base, set check-command to the checks that matter here, or set test-report if their runner is not recognised.')
}

export function nameOf({ name, file }: TestResult): string {
  return file ? `${name} (${file})` : name
}

function listNames(tests: TestResult[]): string {
  const more = tests.length > NAMES_LISTED ? ` and ${tests.length - NAMES_LISTED} more` : ''
  return tests.slice(0, NAMES_LISTED).map(nameOf).join('; ') + more
}
