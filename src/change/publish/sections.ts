import { parseBlocks } from '../../core/text/markdown-parser.js'

export interface HeadedText {
  /** As written, with its `#` marks. Empty for what comes before the first heading. */
  line: string
  heading: string
  text: string
}

/** `**Release note**:` or `**Version:**`, alone on its line. */
const BOLD_HEADING = /^\*\*([^*]{1,200})\*\*(?: \*\(.*\)\*)?:? *$/

/** Splits Markdown at its headings, and at the bold lines that stand for headings. Code blocks stay whole. */
export function splitAtHeadings(markdown: string): HeadedText[] {
  const lines = markdown.split('\n')
  const headingLines = new Map<number, number>()
  for (const { type, level, map } of parseBlocks(markdown, {})) {
    if (level > 0 || !map) continue
    const [from, to] = map
    if (type === 'heading_open') headingLines.set(from, to)
    if (type !== 'paragraph_open') continue
    for (let at = from; at < to; at++) if (BOLD_HEADING.test(lines[at] ?? '')) headingLines.set(at, at + 1)
  }
  const starts: [number, number][] = [[0, 0], ...headingLines]
  return starts.map(([from, to], index) => {
    const first = to > from ? (lines[from] ?? '') : ''
    return {
      line: lines.slice(from, to).join('\n'),
      heading: BOLD_HEADING.exec(first)?.[1] ?? first,
      text: lines
        .slice(to, starts[index + 1]?.[0])
        .join('\n')
        .trim(),
    }
  })
}

/** Words alone, in lower case, for comparing two headings or two sentences. */
export function bare(text: string): string {
  return text
    .replace(/[^\p{L}\p{N}]+/gu, ' ')
    .trim()
    .toLowerCase()
}
