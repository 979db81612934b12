import type { Proof } from '../record/stamp.js'
import type { ChangedText } from '../workspace/hunks.js'
import { changesCode, editsOldTests, holdsTests, testSide } from './change-parts.js'
import type { CheckRun, NamedTest, Steps } from './check-run.js'
import { isBlind, isFailed, passedIn } from './check-run.js'
import type { Harm } from './harm.js'
import { findHarm } from './harm.js'
import type { ChangeFacts, NoRed, Red } from './red.js'

export interface Claim extends ChangeFacts {
  /** Whether a test must show the fault on the base. */
  mustReproduce: boolean
  /** The builder has said why no test can show it, which the pull request will repeat. */
  excusesTest: boolean
  /** The builder has said why old tests have to go, which the pull request will repeat. */
  excusesLoss: boolean
}

/** The proof of a change that may be published. */
export interface Proven {
  proof: Proof
  /** The tests behind `red-green`, or why there are none. */
  red: Red | NoRed
  /** Old tests that the new code fails as they were, and that the change rewrites. */
  changedExpectations: NamedTest[]
  /** Old tests that are skipped or gone, with an excuse. */
  lost: NamedTest[]
  flaky: NamedTest[]
  /** The run of the whole change. Whatever failed in it was red on the base too, or is a flake. */
  whole: CheckRun
}

export type Shortfall = { harm: Harm; whole: CheckRun } | { noRed: NoRed }

/** What the runs prove about a change, or how it falls short. `red` is what `findRed` found. */
export function* decide(claim: Claim, base: CheckRun, red: Red | NoRed): Steps<Proven | Shortfall> {
  const noRed = 'why' in red && fallsShort(claim, red) ? red : undefined
  // `not-run` waits for `findHarm`: the new test may have failed, and its failure tells the model more.
  if (noRed && noRed.why !== 'not-run') return { noRed }
  const { harm, flaky, whole } = yield* findHarm(claim.files, base)
  const unexcused = claim.excusesLoss ? [] : harm.lost
  if ([harm.failing, unexcused, harm.commands, harm.loadFailures, harm.rewritten].some((list) => list.length > 0))
    return { harm, whole }
  if (noRed) return { noRed }

  const confirmed = 'why' in red ? red : yield* passedTwice(red, whole)
  if ('why' in confirmed && fallsShort(claim, confirmed)) return { noRed: confirmed }
  const changedExpectations = yield* findChangedExpectations(claim.files, base, whole)
  const isRedGreen = !('why' in confirmed) && harm.lost.length === 0
  const proof = isRedGreen ? 'red-green' : isBlind(base) && isBlind(whole) ? 'base-red' : 'checks'
  return { proof, red: confirmed, changedExpectations, lost: harm.lost, flaky, whole }
}

function fallsShort({ mustReproduce, excusesTest }: Claim, { why }: NoRed): boolean {
  if (why === 'unnamed' || why === 'only-tests') return false
  // The new test passes on the base, so there was no bug to fix. No excuse is accepted for that.
  if (why === 'passes') return mustReproduce
  return !excusesTest && (mustReproduce || why === 'not-run')
}

function* passedTwice(red: Red, whole: CheckRun): Steps<Red | NoRed> {
  const second = red.green === whole ? yield { name: 'change-again', apply: 'all' } : whole
  const tests = red.tests.filter((test) => passedIn(second, test))
  return tests.length > 0 ? { ...red, tests } : { why: 'flaky', tests: red.tests }
}

/** Runs the old versions of the edited tests on the new code. Those that fail now expect something else. */
function* findChangedExpectations(files: ChangedText[], base: CheckRun, whole: CheckRun): Steps<NamedTest[]> {
  const tests = testSide(files, whole)
  const edited = tests.filter(editsOldTests)
  if (edited.length === 0 || base.tests.size === 0 || !files.some((file) => changesCode(file, tests))) return []
  const pathsOf = (list: ChangedText[]): string[] => list.map(({ path }) => path)
  // If a helper or a snapshot was edited, all tests run, as any of them may use it.
  const only = edited.every((file) => holdsTests(file, base)) ? pathsOf(edited) : undefined
  const old = yield { name: 'old-tests', apply: { allBut: pathsOf(tests) }, only }
  return [...old.tests.values()].filter((test) => isFailed(test) && passedIn(base, test) && passedIn(whole, test))
}
