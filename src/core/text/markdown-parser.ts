import type { Env, MarkdownIt, StateBlock, Token } from 'markdown-it'
import { markdownIt } from './on-demand.cjs'

/** The parser ignores whatever is nested deeper than this, which keeps its time linear. */
export const MAX_NESTING = 40
const FOOTNOTE = /\[\^([^\s[\]]{1,100})\]:[ \t]*/y

/** An inline token with its place in the source. `pos` is its start. For a link, `pos` to `posMax` is its text. */
export type PlacedToken = Token & { pos: number; posMax: number }

let parser: MarkdownIt | undefined

/** The blocks of a document, with their lines. `env` gathers its link definitions. */
export function parseBlocks(markdown: string, env: Env): Token[] {
  const tokens: Token[] = []
  parser ??= createParser()
  parser.block.parse(markdown, parser, env, tokens)
  return tokens
}

export function parseInline(markdown: string, env: Env): PlacedToken[] {
  const tokens: PlacedToken[] = []
  parser ??= createParser()
  parser.inline.parse(markdown, parser, env, tokens)
  return tokens
}

/** Where the address and the title end in a link's `(address "title")`. `at` is just after the `(`. */
export function linkTarget(markdown: string, at: number): { addressEnd: number; end: number } {
  const { helpers } = parser ?? createParser()
  const afterSpaces = (from: number): number => from + markdown.slice(from).search(/[^ \t\n]|$/)
  const start = afterSpaces(at)
  const address = helpers.parseLinkDestination(markdown, start, markdown.length)
  const addressEnd = address.ok ? address.pos : start
  const title = helpers.parseLinkTitle(markdown, afterSpaces(addressEnd), markdown.length)
  return { addressEnd, end: title.ok ? title.pos : addressEnd }
}

function createParser(): MarkdownIt {
  const md = markdownIt()({ html: true, maxNesting: MAX_NESTING })
  // Nothing is rendered here, and GitHub reads a link as one whatever its scheme.
  md.validateLink = () => true
  md.normalizeLink = (url) => url
  md.block.ruler.before('reference', 'footnote', footnote, { alt: ['paragraph', 'reference'] })
  md.inline.State = class extends md.inline.State {
    override push(type: string, tag: string, nesting: Token['nesting']): PlacedToken {
      return Object.assign(super.push(type, tag, nesting), { pos: this.pos, posMax: this.posMax })
    }
  }
  return md
}

/** A parser rule for GitHub's footnotes, `[^1]: text`. Like a list item, one can hold further indented blocks. */
function footnote(state: StateBlock, line: number, endLine: number, silent: boolean): boolean {
  const [start = 0, shift = 0, indent = 0] = [state.bMarks[line], state.tShift[line], state.sCount[line]]
  FOOTNOTE.lastIndex = start + shift
  const label = FOOTNOTE.exec(state.src)?.[1]
  if (!label || silent) return label !== undefined
  const place = (...marks: [number, number, number]): void => {
    ;[state.bMarks[line], state.tShift[line], state.sCount[line]] = marks
  }
  const token = state.push('footnote_open', '', 1)
  state.blkIndent += 4
  place(FOOTNOTE.lastIndex, 0, state.blkIndent)
  state.md.block.tokenize(state, line, endLine)
  place(start, shift, indent)
  state.blkIndent -= 4
  Object.assign(token, { map: [line, state.line], info: label })
  state.push('footnote_close', '', -1)
  return true
}
