import { type Mention, mentionsIn, namesIn } from './private-names.js'
import { oneLine } from './text.js'

/** A run of this many characters is a quotation, not a coincidence. */
export const PASSAGE_LENGTH = 48

/** Finds what a text repeats from private sources, whatever the spacing and letter case: passages, names and numbers. */
export class Passages {
  private readonly windows = new Set<string>()
  private readonly names: Set<string>

  constructor(sources: string[]) {
    this.names = new Set(sources.flatMap(namesIn))
    for (const source of sources.map(oneLine)) {
      for (let at = 0; at + PASSAGE_LENGTH <= source.length; at++) this.windows.add(windowAt(source, at))
    }
  }

  repeatedIn(raw: string): string[] {
    return [...this.passagesIn(raw), ...this.namesIn(raw)]
  }

  passagesIn(raw: string): string[] {
    return this.quotations(oneLine(raw)).map(({ text }) => text)
  }

  /** As the text spells them, each once. */
  namesIn(raw: string): string[] {
    return [...new Set(this.mentions(oneLine(raw)).map(({ text }) => text))]
  }

  /** Stops treating a name or number as private, as when the repo holds it too. */
  allow(name: string): void {
    for (const { key, text } of mentionsIn(name)) if (text === name) this.names.delete(key)
  }

  removeFrom(raw: string): string {
    const text = oneLine(raw)
    let rest = ''
    let end = 0
    for (const found of [...this.quotations(text), ...this.mentions(text)].sort((a, b) => a.at - b.at)) {
      if (found.at >= end) rest += `${text.slice(end, found.at)}[…]`
      end = Math.max(end, found.at + found.text.length)
    }
    return (rest + text.slice(end)).toWellFormed()
  }

  private mentions(text: string): Mention[] {
    return this.names.size > 0 ? mentionsIn(text).filter(({ key }) => this.names.has(key)) : []
  }

  private quotations(text: string): Omit<Mention, 'key'>[] {
    const found: Omit<Mention, 'key'>[] = []
    for (let at = 0; this.windows.size > 0 && at + PASSAGE_LENGTH <= text.length; at++) {
      const start = at
      while (this.windows.has(windowAt(text, at))) at++
      if (at > start) found.push({ at: start, text: text.slice(start, at - 1 + PASSAGE_LENGTH) })
    }
    return found
  }
}

function windowAt(text: string, at: number): string {
  return text.slice(at, at + PASSAGE_LENGTH).toLowerCase()
}
