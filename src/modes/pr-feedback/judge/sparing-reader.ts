import { Reader } from '../../../agent/reader.js'
import { blocks } from '../../../core/text/markdown.js'

/** A shorter stretch is sent again, so that a search still shows its match. */
const MIN_LINES_SKIPPED = 15

/** Points back to a long stretch that it has shown, as every line is paid for again in each later turn. */
export class SparingReader extends Reader {
  override show(path: string, content: string, from: number, to: number, maxChars?: number): string {
    const last = Math.min(to, content.trimEnd().split('\n').length)
    for (let start = from; start <= last; start++) {
      let end = start - 1
      while (end < last && this.showed({ path, line: end + 1 })) end++
      if (end - start + 1 < MIN_LINES_SKIPPED) continue
      const before = start > from ? super.show(path, content, from, start - 1, maxChars) : ''
      if (before && !this.showed({ path, line: start - 1 })) return before
      const after = end < last && this.show(path, content, end + 1, to, maxChars)
      return blocks([before, `${path}: you have lines ${start}-${end} already.`, after])
    }
    return super.show(path, content, from, to, maxChars)
  }
}
