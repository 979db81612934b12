import type { z } from 'zod'
import type { RepoFiles } from '../repo-files.js'
import type { TestReport } from '../test-result.js'

export interface Source {
  files: RepoFiles
  /** Where the runner ran, or where it left the report. */
  cwd: string
}

/** Parses one report, or output that holds several. It may throw on a malformed one. */
export type Reader = (text: string, source: Source) => TestReport | TestReport[] | Promise<TestReport[]>

export const CUT_OFF = 'The process ended before this test did.'

/** Each line that is a JSON object of that shape. The last may have been cut short. */
export function jsonLines<T>(text: string, shape: z.ZodType<T>): T[] {
  const values: T[] = []
  let malformed = 0
  for (const [line] of text.matchAll(/^\{[^\n]*/gm)) {
    try {
      values.push(shape.parse(JSON.parse(line)))
    } catch (error) {
      if (++malformed > 1000) throw error
    }
  }
  return values
}

/** One load failure for each file, from matches of a compiler's errors whose first group is the path. */
export function errorsByFile(matches: Iterable<RegExpMatchArray>, { files, cwd }: Source): TestReport['loadFailures'] {
  return [...Map.groupBy(matches, ([, path]) => files.at(path, cwd))].map(([file, errors]) => ({
    file,
    message: [...new Set(errors.map(([error]) => error))].join('\n'),
  }))
}
