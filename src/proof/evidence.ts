import { uniqueBy } from '../core/collections.js'
import { clip } from '../core/text/text.js'
import type { ChangedText } from '../workspace/hunks.js'
import { quote } from '../workspace/quote.js'
import { hasInlineTests } from './change-parts.js'
import type { NamedTest } from './check-run.js'
import type { Shortfall } from './decide.js'
import type { Proving } from './prove.js'
import type { TestResult } from './results/test-result.js'
import type { Unneeded } from './unneeded.js'
import { nameOf, redNames } from './wording.js'
import type { Workbench } from './workbench.js'

const TESTS_KEPT = 20
const ASSERTION_CHARS = 1500

/** What a pull request shows of its proof, as plain data. */
export interface Evidence {
  /** The tests behind `red-green`, each as it failed without the change. */
  tests: TestResult[]
  missingName: boolean
  /**
   * Shell commands that undo the fix on the pull request's branch and run the tests, so that a person sees them fail.
   */
  seeItFail: string | undefined
  /** Old tests that the change rewrites, each as it fails on the new code. */
  changedExpectations: TestResult[]
  unneeded: Unneeded | undefined
  /** How many named tests pass with the change. */
  passing: number
  /** What fails both before and after the change. */
  redBefore: string[]
  flaky: string[]
}

export function evidenceOf(proven: Exclude<Proving, Shortfall>, { checkout, plan }: Workbench): Evidence {
  const { red, whole, code, unneeded } = proven
  const shown = proven.proof === 'red-green' && !('why' in red) ? red : undefined
  const flaky = proven.flaky.map(nameOf)
  const checks = [...plan.commands.builds, ...plan.commands.tests]
  return {
    tests: plain(shown?.tests ?? []),
    missingName: shown?.missingName ?? false,
    seeItFail: shown && [...undoCommands(code, checkout.sha), ...checks.map(safeToPaste)].join('\n'),
    changedExpectations: plain(proven.changedExpectations),
    unneeded,
    passing: [...whole.tests.values()].filter(({ status }) => status === 'passed').length,
    redBefore: redNames(whole).filter((name) => !flaky.includes(name)),
    flaky,
  }
}

function plain(tests: NamedTest[]): TestResult[] {
  return uniqueBy(tests, nameOf)
    .slice(0, TESTS_KEPT)
    .map(({ name, file, status, failure }) => ({
      name,
      file,
      status,
      failure: failure && clip(failure, ASSERTION_CHARS),
    }))
}

/** A script's `set -e` or `exit` would close the terminal that it is pasted into. */
function safeToPaste(command: string): string {
  return /\n|\bexit\b/.test(command) ? `(\n${command}\n)` : command
}

/** Commands that undo the change's code. A person will paste them, so they hold no outside text but quoted paths. */
function undoCommands(code: ChangedText[], baseSha: string): string[] {
  const base = baseSha.slice(0, 12)
  const whole = code.filter((file) => !hasInlineTests(file)).map(({ path }) => quote(path))
  const inline = code.filter(hasInlineTests).map(({ path }) => {
    const tests = `/^#\\[cfg(test)\\]/,$`
    const [before, after] = [quote(`${base}:${path}`), quote(`HEAD:${path}`)]
    return `{ git show ${before} | sed '${tests}d'; git show ${after} | sed -n '${tests}p'; } > ${quote(`./${path}`)}`
  })
  return [...(whole.length > 0 ? [`git restore --source=${base} -- ${whole.join(' ')}`] : []), ...inline]
}
