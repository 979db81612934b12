import { posix } from 'node:path'
import type { Edit } from '../workspace/diff.js'

const TEST_FOLDER = /(?:^|\/)(?:tests?|specs?|__tests__|__snapshots__|__mocks__|testdata|e2e)\//i
const FIXTURE_FOLDER = /(?:^|\/)fixtures\//i
const TEST_NAME =
  /(?:^|\/)(?:tests?\.\w+|test[-_][^/]+|[^/]+[._-](?:tests?|spec)\.\w+|[^/]+Tests?\.(?:java|kt|cs|php|swift))$/
/** C and C++ run words together, as in `xmltest.cpp`. */
const JOINED_TEST_NAME = /(?<!la|con|pro|at|fas|grea|shor)tests?\.(?:c|cc|cpp)$/i
const TEST_CASE =
  /(?<![\w.$])(?:(?:Deno|t|tap)\.)?(?:test|it)(?:\.\w+){0,3}(?:\(| ['"])|\b(?:def|function) test|\bfunc Test|#\[(?:\w+::)?test\]|@Test\b|\[(?:Fact|Theory|Test)\]/g
const CODE = /\.(?:[cm]?[jt]sx?|vue|svelte|py|rb|go|rs|java|kt|scala|cs|php|swift|[ch](?:pp|c)?|sh)$/
const SKIP =
  /\.(?:skip|only|todo|Skipf?|skipTest)\b|\b(?:xit|xtest|xdescribe|fit|fdescribe)\(|\bskip: *(?!false)\S|\b(?:skipif|skipIf|xfail|expectedFailure)\b|#\[ignore|@(?:Disabled|Ignore)\b/g

/** By its path alone, which can mislead: `openapi-spec.js` is no test. */
export function isTestFile(path: string): boolean {
  return inTestFolder(path) || FIXTURE_FOLDER.test(path) || TEST_NAME.test(path) || JOINED_TEST_NAME.test(path)
}

export function inTestFolder(path: string): boolean {
  return TEST_FOLDER.test(path)
}

/** Sample projects that tests read, whose manifests and settings are only data. */
export function inFixtureFolder(path: string): boolean {
  return /(?:^|\/)(?:fixtures|__fixtures__|testdata)\//i.test(path)
}

export function isCode(path: string): boolean {
  return CODE.test(path)
}

/** How many tests a text seems to define. */
export function testCasesIn(text: string): number {
  return text.match(TEST_CASE)?.length ?? 0
}

/** The name of what a test file is about: `runs` for runs.test.js and test_runs.py. */
export function subjectOf(path: string): string {
  return posix.parse(path).name.replace(/^test[-_]|[._-](?:tests?|spec)$|Tests?$/, '')
}

/** Whether an edit adds to the tests. In Rust those may be inside a source file. */
export function bringsTests({ path, deleted, added }: Edit): boolean {
  return !deleted && (isTestFile(path) || (path.endsWith('.rs') && added.search(TEST_CASE) >= 0))
}

/** Checks that pass mean less when the change took tests away, so a reviewer is told. */
export function weakenedTests(edits: Edit[]): string[] {
  return edits.flatMap(({ path, movedFrom, deleted, added, removed }) => {
    const gain = (pattern: RegExp): number =>
      (added.match(pattern)?.length ?? 0) - (removed.match(pattern)?.length ?? 0)
    // Under another name, the runner may no longer find it.
    if (movedFrom && isTestFile(movedFrom)) return [`It moves the test file \`${movedFrom}\` to \`${path}\`.`]
    if (!isTestFile(path) && !path.endsWith('.rs')) return []
    if (deleted && isTestFile(path)) return [`It deletes the test file \`${path}\`.`]
    if (gain(TEST_CASE) < 0) return [`It removes tests from \`${path}\`.`]
    const skips = isTestFile(path) ? gain(SKIP) : gain(/#\[ignore/g)
    return skips > 0 ? [`It skips tests in \`${path}\`.`] : []
  })
}
