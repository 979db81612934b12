import type { ChangedText } from '../workspace/hunks.js'
import {
  changesCode,
  editsOldTests,
  holdsTests,
  likelyTestFiles,
  newNames,
  readsAsText,
  testSide,
} from './change-parts.js'
import type { CheckRun, NamedTest, RunRequest, Steps } from './check-run.js'
import { isBlind, isFailed, outputBesideTests, passedIn, WHOLE_CHANGE } from './check-run.js'
import { isCode, testCasesIn } from './test-files.js'

/** How compilers and interpreters say that a name does not exist. Some give the name on the next lines. */
const MISSING_NAME =
  /.{0,300}(?:is not (?:a function|a constructor|defined)|not provide an export|no exported member|[Cc]annot (?:find|import)|[Ff]ailed to (?:resolve|load url)|does not exist|[Nn]o module named|has no attribute|unexpected keyword argument|undefined(?::| (?:method|local|function|reference)| \(type)|unknown field|unresolved import|no (?:method|function|field|variant)|uninitialized constant|implicit declaration|not contain a definition|could not be found|not found).{0,300}(?:\n.{0,300}){0,3}/g

export interface ChangeFacts {
  files: ChangedText[]
  /** For a fix, a test that fails only because a name is missing shows nothing. */
  isFix: boolean
}

/** Tests of the change that failed twice without it, as they failed. */
export interface Red {
  tests: NamedTest[]
  /** They fail only because something that the change adds is not there yet. */
  missingName: boolean
  /** The run in which they passed once. */
  green: CheckRun
  /** The test files to run them from. Undefined if the whole suite has to run. */
  only: string[] | undefined
}

export interface NoRed {
  why:
    | 'no-test' // The change adds or edits none.
    | 'only-tests' // It mends tests and nothing else.
    | 'unnamed' // The checks name no test at all.
    | 'not-run' // They name others, but none of the change's passed.
    | 'passes'
    | 'untraced' // Nothing failed on the base, and the runner does not say which tests are the edited ones.
    | 'not-run-on-base'
    | 'missing-name'
    | 'snapshot'
    | 'reads-source'
    | 'flaky'
  tests?: NamedTest[]
  output?: string
}

type Showing = 'fails' | 'passes' | 'not-run-on-base' | 'missing-name' | 'snapshot'

/** Looks for a test that the change adds or edits, that passes with it, and that fails twice on the base. */
export function* findRed({ files, isFix }: ChangeFacts, base: CheckRun): Steps<Red | NoRed> {
  const first = newTestsRun(files)
  if (!first) return { why: 'no-test' }
  // Which files hold the tests is only a guess. If running just those does not show them passing, the whole suite runs.
  let { only } = first
  let green = yield first
  if (!passCleanly(ownTests(files, base, green), base)) {
    only = undefined
    green = yield WHOLE_CHANGE
  }
  if (green.tests.size + base.tests.size === 0) return { why: 'unnamed' }
  const tests = testSide(files, green)
  const code = files.filter((file) => changesCode(file, tests))
  if (code.length === 0 && tests.some(editsOldTests)) return { why: 'only-tests' }
  const own = ownTests(files, base, green)
  const passing = own.filter(({ status }) => status === 'passed')
  const isNew = ({ id }: NamedTest): boolean => !base.tests.has(id)
  const addsCases = tests.some(({ path, before, after }) => isCode(path) && testCasesIn(after) > testCasesIn(before))
  const mine = passing.some(isNew) ? passing.filter(isNew) : passing
  const unseen = passing.length === 0 || (addsCases && !passing.some(isNew))
  const untraced = passing.some(isNew) ? [] : untracedTests(tests, base, green)
  const unloaded = green.loadFailures.find(({ file }) => tests.some(({ path }) => path === file))
  const whyUnseen = addsCases || own.length > 0 || unloaded ? 'not-run' : untraced.length > 0 ? 'untraced' : 'no-test'
  const notShown: NoRed = unseen ? { why: whyUnseen, output: unloaded?.message } : { why: 'passes', tests: mine }
  const possible = [...new Set([...passing, ...untraced])]
  if (possible.length === 0 || code.length === 0) return notShown
  const readers = tests.filter((file) => readsAsText(file, code)).map(({ path }) => path)
  const candidates = possible.filter(({ file }) => (file ? !readers.includes(file) : readers.length === 0))
  if (candidates.length === 0) return { why: 'reads-source', tests: mine }

  const names = newNames(code, tests)
  const showing = (test: NamedTest, run: CheckRun): Showing => {
    const result = run.tests.get(test.id)
    if (result?.status === 'passed') return 'passes'
    if (result?.status !== 'failed') {
      return isNew(test) && lacksName(outputBesideTests(run), names) ? 'missing-name' : 'not-run-on-base'
    }
    if (lacksName(result.failure ?? '', names)) return 'missing-name'
    return !isNew(test) && /snapshot/i.test(result.failure?.split('\n', 3).join() ?? '') ? 'snapshot' : 'fails'
  }
  const apply = { tests: tests.map(({ path }) => path) }
  const red = yield { name: 'red', apply, only }
  const those = (kind: Showing, among = candidates, run = red): NamedTest[] =>
    among.filter((test) => showing(test, run) === kind)
  const counts = those('fails').length > 0 || isFix ? 'fails' : 'missing-name'
  if (those(counts).length === 0) {
    const why = (['missing-name', 'snapshot', 'not-run-on-base'] as const).find((kind) => those(kind).length > 0)
    if (why)
      return {
        why,
        tests: those(why),
        output: red.tests.get(those(why)[0]?.id ?? '')?.failure ?? outputBesideTests(red),
      }
    return notShown
  }
  const twice = those(counts, those(counts), yield { name: 'red-again', apply, only })
  if (twice.length === 0) return { why: 'flaky', tests: those(counts) }
  const asFailed = (test: NamedTest): NamedTest =>
    red.tests.get(test.id) ?? { ...test, status: 'failed', failure: outputBesideTests(red).match(MISSING_NAME)?.[0] }
  return { tests: twice.map(asFailed), missingName: counts === 'missing-name', green, only }
}

/** A run of the whole change, limited to the files that seem to hold its tests. */
export function newTestsRun(files: ChangedText[]): RunRequest | undefined {
  const only = likelyTestFiles(files).map(({ path }) => path)
  return only.length > 0 ? { name: 'new-tests', apply: 'all', only } : undefined
}

/** The tests in a run that the change adds, or that stand in a test file that it edits. */
export function ownTests(files: ChangedText[], base: CheckRun, run: CheckRun): NamedTest[] {
  const edited = testSide(files, run).filter((file) => holdsTests(file, run))
  return [...run.tests.values()].filter(({ id, name, file }) => {
    if (file && edited.some(({ path }) => path === file)) return true
    // A test that the base did not run is new, unless the base may just have failed to load that test's file.
    if (!base.tests.has(id)) return !file || !(isBlind(base) || base.loadFailures.length > 0)
    const lastPart = name.split(/ > |::/).at(-1) ?? name
    return !file && edited.some(({ after }) => after.includes(lastPart))
  })
}

/**
 * The old tests that may be an edited file's under another name, as when CTest calls a whole program `unit`.
 * They are those that name no file. One that the edit alone turns red is the change's own.
 */
function untracedTests(tests: ChangedText[], base: CheckRun, run: CheckRun): NamedTest[] {
  const all = [...run.tests.values()]
  const isUntraced = ({ path }: ChangedText): boolean => isCode(path) && !all.some(({ file }) => file === path)
  return tests.some(isUntraced) ? all.filter((test) => !test.file && passedIn(base, test) && passedIn(run, test)) : []
}

function passCleanly(own: NamedTest[], base: CheckRun): boolean {
  const failsAnew = (test: NamedTest): boolean => isFailed(test) && base.tests.get(test.id)?.status !== 'failed'
  return own.some(({ status }) => status === 'passed') && !own.some(failsAnew)
}

function lacksName(output: string, names: Set<string>): boolean {
  const words =
    output
      .match(MISSING_NAME)
      ?.join('\n')
      .match(/[A-Za-z_$][\w$]*/g) ?? []
  return words.some((word) => names.has(word))
}
