import type { Env, Token } from 'markdown-it'
import { HiddenHtml, type Span } from './hidden-html.js'
import { linkTarget, MAX_NESTING, type PlacedToken, parseBlocks, parseInline } from './markdown-parser.js'

/** The `js` after a code fence's opening backticks. GitHub does not show the rest of that line. */
const LANGUAGE = /^[ \t]*(?:[\w+#.:-]{1,24}(?!\S))?/
const DEFINITION = /^\[(?:\\.|[^\]\\])*\]:\s*(?:<\S*>|[^\s<]\S*)/s

/** A stretch of the document, and where it starts. */
interface Piece {
  text: string
  at: number
}

/** The parts of some Markdown that GitHub would not show. They may overlap. */
export function hiddenSpans(markdown: string, strict: boolean): Span[] {
  return new Search(markdown, strict).run()
}

class Search {
  private readonly env: Env = {}
  private readonly lineStarts: number[]
  private readonly html: HiddenHtml
  private readonly spans: Span[] = []
  /** Link definitions and footnotes, which show only if something refers to them. */
  private readonly definitions: { label: string; whole: Span; kept: number }[] = []
  private readonly referredTo = new Set<string>()
  private readonly depth = { blockquote: 0, footnote: 0 }
  private columns = 0

  constructor(
    private readonly markdown: string,
    private readonly strict: boolean,
  ) {
    this.lineStarts = [0, ...Array.from(markdown.matchAll(/\n|$/g), ({ index }) => index + 1)]
    this.html = new HiddenHtml(strict)
  }

  run(): Span[] {
    for (const token of parseBlocks(this.markdown, this.env)) {
      const kind = token.type.replace(/_(?:open|close)$/, '')
      if (kind === 'blockquote' || kind === 'footnote') this.depth[kind] += token.nesting
      if (token.type === 'table_open') this.columns = 0
      if (token.type === 'th_open') this.columns++
      if (token.map) this.readBlock(token, token.map)
    }
    // Only the first definition of a label counts.
    for (const { label, whole, kept } of this.definitions) {
      this.spans.push([whole[0] + (this.referredTo.delete(label) ? kept : 0), whole[1]])
    }
    return [...this.spans, ...this.html.spans]
  }

  private readBlock({ type, level, nesting, markup, info, meta }: Token, [first, end]: [number, number]): void {
    const at = this.lineStarts[first] ?? 0
    const to = (this.lineStarts[end] ?? 0) - 1
    const text = (): string => this.withoutQuoteMarks(this.markdown.slice(at, to))
    // The parser stops at this depth, so anything deeper could hide text and is dropped.
    if (nesting === 1 && level >= MAX_NESTING - 1) this.spans.push([at, to])
    else if (type === 'inline') this.readInline({ text: text(), at })
    else if (type === 'html_block') this.html.read(text(), at, to)
    else if (type === 'tr_open') this.readRow({ text: text(), at })
    else if (type === 'fence') {
      const lineEnd = (this.lineStarts[first + 1] ?? 0) - 1
      const from = this.markdown.indexOf(markup, at) + markup.length
      this.cutUnlessBlank(from + (LANGUAGE.exec(this.markdown.slice(from, lineEnd))?.[0].length ?? 0), lineEnd)
    } else if (type === 'footnote_open') {
      this.definitions.push({ label: `^${info.toUpperCase()}`, whole: [at, to], kept: to - at })
    } else if (type === 'reference_definition') {
      const from = this.markdown.indexOf('[', at)
      const rest = text().slice(from - at)
      const kept = DEFINITION.exec(rest)?.[0].length ?? 0
      this.definitions.push({ label: String(meta?.label), whole: [from, from + rest.trimEnd().length], kept })
    }
  }

  /** GitHub hides the cells of a row that go beyond the header's. While the header itself is read, `columns` is 0. */
  private readRow({ text, at }: Piece): void {
    const lead = /^[ \t>]*\|?/.exec(text)?.[0].length ?? 0
    let from = at + lead
    for (const [index, cell] of text
      .slice(lead)
      .split(/(?<!\\)\|/)
      .entries()) {
      if (index > 0 && index === this.columns) this.cutUnlessBlank(from, at + text.length)
      if (this.columns === 0 || index < this.columns) this.readInline({ text: cell, at: from })
      from += cell.length + 1
    }
  }

  private readInline({ text, at }: Piece): void {
    if (!/[<[]/.test(text)) return
    if (this.strict && bracketDepth(text) >= MAX_NESTING) this.spans.push([at, at + text.length])
    for (const token of parseInline(text, this.env)) {
      const { type, content, pos } = token
      if (type === 'html_inline') {
        this.html.read(content, at + pos, at + text.length)
        if (/^<[!?]/.test(content)) this.spans.push([at + pos, at + pos + content.length])
      } else if (type === 'image') {
        this.spans.push([at + pos + 2, at + pos + 2 + content.length])
        this.readTarget(token, { text, at }, pos + 3 + content.length)
      } else if (type === 'link_open' && token.markup !== 'autolink') {
        this.readTarget(token, { text, at }, token.posMax + 1)
      } else if (type === 'text' && this.depth.footnote === 0) {
        for (const [, label = ''] of content.matchAll(/\[(\^[^\s[\]]{1,100})\]/g))
          this.referredTo.add(label.toUpperCase())
      }
    }
  }

  /**
   * In `[text](address "title")` the title is hidden, and so is an address with spaces, as it could hold a sentence.
   * `from` is just after `[text]`.
   */
  private readTarget(token: PlacedToken, { text, at }: Piece, from: number): void {
    const label = token.meta?.label
    if (typeof label !== 'string') {
      const { addressEnd, end } = linkTarget(text, from + 1)
      this.spans.push([
        at + (/\s/.test(String(token.attrGet('href') ?? token.attrGet('src'))) ? from + 1 : addressEnd),
        at + end,
      ])
      return
    }
    const written = /^\[(?:\\.|[^[\]\\])+\]/s.exec(text.slice(from))?.[0]
    if (this.strict && written && /\s/.test(label)) this.spans.push([at + from, at + from + written.length])
    else this.referredTo.add(label)
  }

  private cutUnlessBlank(from: number, to: number): void {
    if (/[^\s|]/.test(this.markdown.slice(from, to))) this.spans.push([from, to])
  }

  /**
   * Replaces the `>` marks of a block quote with spaces, so that none is read as the end of a tag and no offset moves.
   */
  private withoutQuoteMarks(text: string): string {
    const depth = this.depth.blockquote
    if (depth === 0) return text
    return text.replace(new RegExp(`(?<=\\n)(?:[ \\t]*>){1,${depth}}`, 'g'), (marks) => ' '.repeat(marks.length))
  }
}

/** How deeply square brackets nest, counting only those that are closed: 2 for `[[a]]`, and 1 for `[[a]`. */
function bracketDepth(text: string): number {
  const inner: number[] = []
  let deepest = 0
  for (const [bracket] of text.matchAll(/[[\]]/g)) {
    if (bracket === '[') inner.push(0)
    else if (inner.length > 0) {
      const depth = (inner.pop() ?? 0) + 1
      deepest = Math.max(deepest, depth)
      if (inner.length > 0) inner.push(Math.max(inner.pop() ?? 0, depth))
    }
  }
  return deepest
}
