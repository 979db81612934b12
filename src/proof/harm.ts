import type { ChangedText } from '../workspace/hunks.js'
import type { CheckRun, CommandRun, NamedTest, Steps } from './check-run.js'
import { isBlind, isFailed, passedIn, WHOLE_CHANGE } from './check-run.js'
import { ownTests } from './red.js'

/** What a change makes worse. */
export interface Harm {
  /** Tests that fail now, and passed on the base or are new. */
  failing: NamedTest[]
  /** Tests that passed on the base, and are now skipped or gone. */
  lost: NamedTest[]
  /** Commands that passed on the base, and now fail with no failed test to explain it. */
  commands: CommandRun[]
  loadFailures: CheckRun['loadFailures']
  /** Files that the checks rewrote, as `eslint --fix` does. The commit would hold them without those fixes. */
  rewritten: string[]
}

/** Compares the whole change with the base. A new failure is run again, and is a flake unless it repeats. */
export function* findHarm(
  files: ChangedText[],
  base: CheckRun,
): Steps<{ harm: Harm; flaky: NamedTest[]; whole: CheckRun }> {
  const whole = yield WHOLE_CHANGE
  const first = harmIn(files, base, whole)
  // These get no second run: a new test must pass every time, and a time-out or a file that cannot load is no flake.
  const isCertain =
    first.failing.some(({ id }) => !base.tests.has(id)) ||
    first.loadFailures.length > 0 ||
    first.commands.some(({ stopped }) => stopped)
  if (isCertain || first.failing.length + first.lost.length === 0) return { harm: first, flaky: [], whole }

  const again = yield { name: 'change-again', apply: 'all' }
  const second = harmIn(files, base, again)
  const both = (a: NamedTest[], b: NamedTest[]): NamedTest[] => {
    const ids = new Set(b.map(({ id }) => id))
    return a.filter(({ id }) => ids.has(id))
  }
  const failing = both(first.failing, [...second.failing, ...second.lost])
  let lost = both(first.lost, [...second.failing, ...second.lost])
  // A test with a time or a random value in its name seems to be gone from every later run. Running the base again
  // shows which those are.
  if (lost.length > 0 && [...whole.tests.keys()].some((id) => !again.tests.has(id))) {
    const baseAgain = yield { name: 'base-again', apply: 'nothing' }
    lost = lost.filter((test) => passedIn(baseAgain, test))
  }
  const flaky = first.failing.filter((test) => !failing.includes(test))
  return { harm: { ...second, failing, lost }, flaky, whole }
}

function harmIn(files: ChangedText[], base: CheckRun, run: CheckRun): Harm {
  const own = new Set(ownTests(files, base, run))
  const failsAnew = (test: NamedTest): boolean => {
    const before = base.tests.get(test.id)?.status
    return isFailed(test) && (before ? before !== 'failed' : own.has(test))
  }
  const isLost = ({ id, status }: NamedTest): boolean =>
    status === 'passed' && (run.tests.get(id)?.status ?? 'skipped') === 'skipped'
  return {
    failing: [...run.tests.values()].filter(failsAnew),
    lost: [...base.tests.values()].filter(isLost).filter(isNotRenumbered(base, run)),
    commands: run.commands.filter(
      ({ passed, namedFailure }, index) => !passed && !namedFailure && base.commands[index]?.passed,
    ),
    rewritten: (run.rewritten ?? []).filter((path) => !base.rewritten?.includes(path)),
    loadFailures: isBlind(base)
      ? []
      : run.loadFailures.filter(({ file }) => !base.loadFailures.some((old) => old.file === file)),
  }
}

/** pytest's `test[style3-red]` and Gradle's `[3] red` count the cases of a table. */
const POSITION = /(?<=\[.{0,200}[a-z_])\d+(?=[-\]])|(?<=(?:^| > )\[)\d+(?=\] )/g

/**
 * A case that is added to a table renames those below it. Each new name that passes stands for one that is gone, if its
 * numbers can be later places in a table that has grown. So `hash[sha1]` does not stand for `hash[sha256]`.
 */
function isNotRenumbered(base: CheckRun, run: CheckRun): (lost: NamedTest) => boolean {
  const unnumbered = ({ file, name }: NamedTest): string => `${file} ${name.replace(POSITION, '')}`
  const positions = ({ name }: NamedTest): number[] => name.match(POSITION)?.map(Number) ?? []
  const tableOf = ({ file, name }: NamedTest): string => `${file} ${name.split('[')[0]}`
  const tablesBefore = Map.groupBy(base.tests.values(), tableOf)
  const tablesNow = Map.groupBy(run.tests.values(), tableOf)
  const spare = new Set([...run.tests.values()].filter(({ id, status }) => status === 'passed' && !base.tests.has(id)))
  return (lost) => {
    const cases = tablesNow.get(tableOf(lost)) ?? []
    const hasGrown = cases.length > (tablesBefore.get(tableOf(lost))?.length ?? 0)
    if (run.tests.has(lost.id) || !hasGrown) return true
    const [name, was] = [unnumbered(lost), positions(lost)]
    const isLater = (position: number, index: number): boolean =>
      position >= (was[index] ?? 0) && position <= cases.length
    const renamed = cases.find((test) => spare.has(test) && unnumbered(test) === name && positions(test).every(isLater))
    if (renamed) spare.delete(renamed)
    return !renamed
  }
}
