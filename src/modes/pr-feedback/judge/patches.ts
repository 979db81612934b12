import { count } from '../../../core/text/text.js'
import type { ChangedFile } from '../../../github/pulls/read.js'

/** The lines that a change adds to a file, by their number in the new file. */
export function addedLines(files: ChangedFile[], path: string): Map<number, string> {
  const added = new Map<number, string>()
  let line = 0
  for (const row of files.find((file) => file.path === path)?.patch.split('\n') ?? []) {
    const start = /^@@ -\S+ \+(\d+)/.exec(row)?.[1]
    if (start) line = Number(start)
    else if (row.startsWith('+')) added.set(line++, row.slice(1))
    else if (row.startsWith(' ')) line++
  }
  return added
}

/** The patches that fit, each one whole, and a count of the rest. */
export function diffText(files: ChangedFile[], maxChars: number): string {
  const shown: string[] = []
  let room = maxChars
  for (const { path, patch } of files) {
    const text = `--- ${path}\n${patch}`
    if (!patch || text.length > Math.min(room, maxChars / 2)) continue
    shown.push(text)
    room -= text.length
  }
  const missing = files.length - shown.length
  return [...shown, ...(missing > 0 ? [`[The diff of ${count(missing, 'more file')} is left out.]`] : [])].join('\n')
}
