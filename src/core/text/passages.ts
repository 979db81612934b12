import { oneLine } from './text.js'

/** A run of this many characters is a quotation, not a coincidence. */
export const PASSAGE_LENGTH = 48

/** Finds the long passages that a text shares with some sources, whatever the spacing and letter case. */
export class Passages {
  private readonly windows = new Set<string>()

  constructor(sources: string[]) {
    for (const source of sources.map(oneLine)) {
      for (let at = 0; at + PASSAGE_LENGTH <= source.length; at++) this.windows.add(windowAt(source, at))
    }
  }

  repeatedIn(raw: string): string[] {
    const text = oneLine(raw)
    const found: string[] = []
    for (let at = 0; this.windows.size > 0 && at + PASSAGE_LENGTH <= text.length; at++) {
      const start = at
      while (this.windows.has(windowAt(text, at))) at++
      if (at > start) found.push(text.slice(start, at - 1 + PASSAGE_LENGTH))
    }
    return found
  }

  removeFrom(raw: string): string {
    const rest = this.repeatedIn(raw).reduce((text, passage) => text.replace(passage, '[…]'), oneLine(raw))
    return rest.toWellFormed()
  }
}

function windowAt(text: string, at: number): string {
  return text.slice(at, at + PASSAGE_LENGTH).toLowerCase()
}
