/** Some lines of a file, counted from 1. */
export interface Lines {
  from: number
  to: number
}

interface Removed {
  /** Its number in the old file. */
  line: number
  text: string
  /** The line of the new file that now stands in its place. */
  before: number
}

/** What a pull request does to one file, read from the patch that GitHub gives. */
export class Patch {
  /** By their number in the new file. */
  readonly added = new Map<number, string>()
  readonly removed: Removed[] = []
  /** The lines of the new file that each hunk covers. A deleted file has none. */
  readonly hunks: Lines[] = []

  constructor(text = '') {
    let [old, now] = [0, 0]
    for (const row of text.split(/\r?\n/)) {
      const [, oldFrom, from, length = 1] = /^@@ -(\d+)\S* \+(\d+)(?:,(\d+))?/.exec(row) ?? []
      if (from) {
        ;[old, now] = [Number(oldFrom), Math.max(Number(from), 1)]
        if (Number(length) > 0) this.hunks.push({ from: now, to: now + Number(length) - 1 })
      } else if (row.startsWith('+')) this.added.set(now++, row.slice(1))
      else if (row.startsWith('-')) this.removed.push({ line: old++, text: row.slice(1), before: now })
      else if (row.startsWith(' ')) [old, now] = [old + 1, now + 1]
    }
  }

  /** Whether a line of the new file was added, or stands next to one that was removed. */
  touches(line: number): boolean {
    return this.added.has(line) || this.removed.some(({ before }) => before === line || before === line + 1)
  }

  /** Where a line of the old file is now. For a removed line, the one that stands in its place. */
  newLineOf(oldLine: number): number {
    const removed = this.removed.find(({ line }) => line === oldLine)
    if (removed) return removed.before
    let line = oldLine - this.removed.filter(({ line }) => line < oldLine).length
    for (const added of this.added.keys()) if (added <= line) line++
    return line
  }

  /** The old file, given the new one. The base branch will not do, as it may have moved on since. */
  undo(newLines: string[]): string[] {
    const lines = newLines.filter((_, index) => !this.added.has(index + 1))
    for (const { line, text } of this.removed) lines.splice(line - 1, 0, text)
    return lines
  }
}
