import { isUtf8 } from 'node:buffer'
import pLimit from 'p-limit'
import type { Checkout } from './checkout.js'
import type { Diff, FileChange } from './diff.js'
import { ABSENT } from './diff.js'

/** One run of changed lines. Positions count from 0. */
export interface Hunk {
  /** Where `added` starts in the new file. */
  at: number
  added: string[]
  removed: string[]
}

/** A changed file with its text. A file that is not UTF-8 text has none, and no hunks. */
export interface ChangedText extends FileChange {
  before: string
  after: string
  hunks: Hunk[]
}

export function readTexts(checkout: Checkout, diff: Diff): Promise<ChangedText[]> {
  const read = async (mode: string, blob: string): Promise<Buffer> =>
    mode === ABSENT ? Buffer.alloc(0) : checkout.gitBytes(['cat-file', 'blob', blob])
  return pLimit(4).map(diff.files, async (file) => {
    const sides = await Promise.all([read(file.oldMode, file.oldBlob), read(file.mode, file.blob)])
    if (sides.some((bytes) => !isUtf8(bytes) || bytes.includes(0))) return { ...file, before: '', after: '', hunks: [] }
    const [before = '', after = ''] = sides.map(String)
    const [oldLines, newLines] = [linesOf(before), linesOf(after)]
    if (!before || !after) return { ...file, before, after, hunks: [{ at: 0, added: newLines, removed: oldLines }] }
    const patch = await checkout.git(['diff', '--no-ext-diff', '--text', '-U0', file.oldBlob, file.blob])
    const hunks = [...patch.matchAll(/(?<=\n)@@ -(\d+)(?:,(\d+))? \+(\d+)(?:,(\d+))? @@/g)].map((header) => {
      const [oldStart = 0, oldCount = 0, start = 0, count = 0] = header.slice(1).map((digits) => Number(digits ?? 1))
      // Hunk headers count from 1, but for a pure deletion they give the line before it.
      const at = count === 0 ? start : start - 1
      return {
        at,
        added: newLines.slice(at, at + count),
        removed: oldLines.slice(oldStart - 1, oldStart - 1 + oldCount),
      }
    })
    return { ...file, before, after, hunks }
  })
}

export function withoutHunk({ after }: ChangedText, { at, added, removed }: Hunk): string {
  return linesOf(after)
    .toSpliced(at, added.length, ...removed)
    .join('')
}

/** The same change to a file, with other content. */
export async function withContent(checkout: Checkout, file: FileChange, content: string): Promise<FileChange> {
  const blob = await checkout.git(['hash-object', '-w', '--no-filters', '--stdin'], { input: content })
  return { ...file, blob: blob.trim() }
}

/** The lines of a text, each with its line ending. */
function linesOf(text: string): string[] {
  return text.match(/[^\n]*\n|[^\n]+/g) ?? []
}
