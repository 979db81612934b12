import { posix } from 'node:path'
import { ABSENT } from '../workspace/diff.js'
import type { ChangedText } from '../workspace/hunks.js'
import type { CheckRun } from './check-run.js'
import { inTestFolder, isCode, isTestFile, testCasesIn } from './test-files.js'

// Which part of a change is its tests, and what they can be trusted to show.

/** Rust keeps its unit tests at the end of the file that they test. */
const INLINE_TESTS = /^#\[cfg\(test\)\]\s+(?:pub )?mod \w+ \{[\s\S]*/m
/** A small project may keep all its tests in one file, such as `tests.c`. */
const ROOT_TEST_FILE = /^tests?\.\w+$/
/** An import, one name in a list of them, or a line with nothing but brackets. */
const IMPORT =
  /^\s*(?:(?:import|from|use|using|require|#include)\b|[^=\n]*= require\(|\} from |[\w$]+,\s*$|[\s(){};]*$)/
const READS_FILE =
  /readFile|readTextFile|read_text|\bopen\(|File\.read|ReadFile|readString|readAll|include_str!|file_get_contents|\?raw\b|\b(?:cat|grep) /

/** The changed files that may define tests, going by their names and text. */
export function likelyTestFiles(files: ChangedText[]): ChangedText[] {
  return files.filter(
    (file) =>
      file.mode !== ABSENT &&
      (isTestFile(file.path) ||
        hasInlineTests(file) ||
        (file.oldMode === ABSENT && isCode(file.path) && testCasesIn(file.after) > 0)),
  )
}

/** Whether a file defines tests: the run names it as a test's file, or its text looks like tests. */
export function holdsTests({ path, before, after }: ChangedText, run: CheckRun): boolean {
  return [...run.tests.values()].some(({ file }) => file === path) || (isCode(path) && testCasesIn(after || before) > 0)
}

/** The files that belong to the tests: the tests themselves, and their helpers, fixtures and snapshots. */
export function testSide(files: ChangedText[], run: CheckRun): ChangedText[] {
  return files.filter((file) => {
    const { path, oldMode } = file
    if (inTestFolder(path) || ROOT_TEST_FILE.test(path) || hasInlineTests(file)) return true
    // Elsewhere, a name such as `openapi-spec.js` may be product code. It counts only if it is new or holds tests.
    if (isTestFile(path)) return !isCode(path) || oldMode === ABSENT || holdsTests(file, run)
    return oldMode === ABSENT && [...run.tests.values()].some((test) => test.file === path) && !path.endsWith('.rs')
  })
}

export function hasInlineTests({ path, oldMode, before, after }: ChangedText): boolean {
  return path.endsWith('.rs') && oldMode !== ABSENT && !inTestFolder(path) && inlineTests(after) !== inlineTests(before)
}

/** The Rust file `code`, with its `#[cfg(test)]` module replaced by the one in `tests`. */
export function mixInlineTests(code: string, tests: string): string {
  return `${code.replace(INLINE_TESTS, '')}${inlineTests(tests)}`
}

/** Whether anything but its tests has changed in a file. */
export function changesCode(file: ChangedText, tests: ChangedText[]): boolean {
  if (!hasInlineTests(file)) return !tests.includes(file)
  return mixInlineTests(file.before, '').trim() !== mixInlineTests(file.after, '').trim()
}

/**
 * Whether the change may alter what an old test expects, because it does more to the file than add tests and imports.
 */
export function editsOldTests(file: ChangedText): boolean {
  if (file.oldMode === ABSENT) return false
  const from = hasInlineTests(file) ? mixInlineTests(file.after, '').split('\n').length - 1 : 0
  const matters = (lines: string[]): boolean => lines.some((line) => !IMPORT.test(line))
  return (
    !isCode(file.path) ||
    file.hunks.some(
      ({ at, added, removed }) =>
        at >= from && (matters(removed) || (matters(added) && testCasesIn(added.join('')) === 0)),
    )
  )
}

/** Whether a test's new lines read changed code as text, which shows how it is written and not what it does. */
export function readsAsText(test: ChangedText, code: ChangedText[]): boolean {
  const names = code.filter(({ path }) => isCode(path)).map(({ path }) => posix.basename(path))
  const lines = test.hunks.flatMap(({ added }) => added)
  return lines.some((line, index) => {
    if (/\binspect\.getsource/.test(line)) return true
    const call = READS_FILE.test(line) && !/^\s*import \{|= require\(/.test(line)
    // A call that is left open has its arguments on the next lines.
    const statement = lines.slice(index, index + (/[(,]\s*$/.test(line) ? 3 : 1)).join('')
    return call && names.some((name) => statement.includes(name))
  })
}

/** The names that the change introduces (new words in its code, and new files' names) and that its tests use. */
export function newNames(code: ChangedText[], tests: ChangedText[]): Set<string> {
  const wordsIn = (texts: string[]): Set<string> => new Set(texts.join('\n').match(/[A-Za-z_$][\w$]*/g))
  const codeOf = (file: ChangedText, text: string): string => (hasInlineTests(file) ? mixInlineTests(text, '') : text)
  const old = wordsIn(code.map(({ before }) => before))
  const used = wordsIn(tests.flatMap(({ hunks }) => hunks.flatMap(({ added }) => added)))
  const brought = wordsIn(
    code.map((file) => `${file.oldMode === ABSENT ? posix.parse(file.path).name : ''} ${codeOf(file, file.after)}`),
  )
  return new Set([...brought].filter((word) => used.has(word) && !old.has(word)))
}

function inlineTests(text: string): string {
  return INLINE_TESTS.exec(text)?.[0] ?? ''
}
