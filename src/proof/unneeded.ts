import { MINUTE_MS } from '../core/time.js'
import { ABSENT } from '../workspace/diff.js'
import type { ChangedText, Hunk } from '../workspace/hunks.js'
import { withContent, withoutHunk } from '../workspace/hunks.js'
import { changesCode, hasInlineTests, mixInlineTests } from './change-parts.js'
import { passedIn } from './check-run.js'
import type { Red } from './red.js'
import type { Workbench } from './workbench.js'

const TIME_MS = MINUTE_MS
/** The search ends at least this long before the run's deadline, to leave time for publishing. */
const SPARE_MS = 30_000
const PROSE = /\.(?:md|mdx|rst|txt|adoc)$|(?:^|\/)(?:CHANGELOG|CHANGES|HISTORY|NEWS)$/i
const COMMENT_OR_BLANK = /^\s*(?:$|\/\/|\/\*.*\*\/\s*$|\/\*\*?\s*$|\*(?:\/?\s*$| [A-Za-z@])|# )/

/** A range of lines in the new file. If `lines` is 0, the hunk only deleted something just before line `from`. */
export interface HunkPlace {
  path: string
  from: number
  lines: number
}

export interface Unneeded {
  /** The hunks without which the proving tests still pass. */
  hunks: HunkPlace[]
  /** How many there was no time to try. */
  untried: number
}

/**
 * Undoes each hunk of code in turn, to find those that no test needs. A mistake or a smuggled change would be there.
 */
export async function unneededHunks(
  bench: Workbench,
  files: ChangedText[],
  tests: ChangedText[],
  red: Red,
  deadline: number,
): Promise<Unneeded> {
  const all = files.filter((file) => changesCode(file, tests)).flatMap(hunksOf)
  const found: Unneeded = { hunks: [], untried: 0 }
  // A single hunk is known to be needed: without it the tests have already failed.
  if (all.length < 2) return found
  const until = Math.min(Date.now() + TIME_MS, deadline - SPARE_MS)
  for (const [index, { file, hunk }] of all.entries()) {
    const place = { path: file.path, from: (hunk?.at ?? 0) + 1, lines: hunk?.added.length ?? 0 }
    if (Date.now() >= until) {
      found.untried++
      continue
    }
    const isWholeFile = !hunk || file.mode === ABSENT || file.oldMode === ABSENT
    const undone = isWholeFile ? [] : [await withContent(bench.checkout, file, withoutHunk(file, hunk))]
    const rest = [...files.filter((other) => other !== file), ...undone]
    const title = `the change without hunk ${index + 1} of ${all.length}`
    const run = await bench.runChecks(title, rest, { only: red.only, testsOnly: true, timeoutMs: until - Date.now() })
    if (run.commands.some(({ stopped }) => stopped)) found.untried++
    else if (red.tests.every((test) => passedIn(run, test))) found.hunks.push(place)
  }
  return found
}

/** No test is expected to need prose or a comment. A binary file, or one whose mode changed, counts as one hunk. */
function hunksOf(file: ChangedText): { file: ChangedText; hunk: Hunk | undefined }[] {
  if (PROSE.test(file.path)) return []
  if (file.hunks.length === 0) return [{ file, hunk: undefined }]
  const end = hasInlineTests(file) ? mixInlineTests(file.after, '').split('\n').length - 1 : Number.POSITIVE_INFINITY
  return file.hunks
    .filter(({ at, added, removed }) => at < end && [...added, ...removed].some((line) => !COMMENT_OR_BLANK.test(line)))
    .map((hunk) => ({ file, hunk }))
}
