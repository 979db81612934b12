// Cuts a file into its definitions. Patterns and indentation are enough for that, in any common language.

const MAX_LINES = 30
/** A comment this long is a section of its own, so that the code can be sent without it. */
const LONG_COMMENT_LINES = 8
const DEFINITIONS = [
  /^\s*(?:\w+\.)?(?:describe|context|suite|test|it)(?:\.\w+)?[( ]['"`]([^'"`]+)/,
  /^[\w\s()]*?\b(?:function\*?|def|fn|fun|func(?: \([^)]*\))?|class|struct|enum|interface|module) (?:self\.)?([\w$]+)/,
  /([\w$]+)['"]?(?:: [^=]+)? ?[:=] (?:async )?(?:function\b|(?:<.*>)?\(.*=>|\($|[\w$]+ =>)/,
  /^(?:export )?(?:const|let|var) ([\w$]+)(?:: [^=]+)? =(?! require)/,
  /^\s*(?:[\w$<>[\],.*&?()]+ +){0,6}\**(?!(?:if|for|while|switch|catch|return|elif|function)\b)([\w$]+)(?:<.*>)?\([^;]*\)[^;()=]*\{$/,
  /^(?:\w[\w*()]* +){1,5}\**(\w+)\([^;]*\)$/,
  // C# puts the brace on the next line.
  /^\s*(?:public|private|protected|internal) [^=;(]*?\b(\w+)(?:<.*>)?\(/,
]
const COMMENT_OR_DECORATOR = /^\s*(?:\/[/*]|\*|#|@)/
/** It stands at a definition's own depth, and still belongs to it. */
const BRACKET = /^\s*[)\]{}]|^\s*end\b/

/** Some lines of a file, counted from 1. */
export interface Section {
  from: number
  to: number
  /** The definitions that it lies in, the innermost first. */
  names: string[]
  text: string
  /** The share of its lines that are comments. */
  prose: number
}

/** Each definition or test starts a section, with the comment above it. A long one is cut into several. */
export function sectionsOf(content: string): Section[] {
  const lines = content.split(/\r?\n/)
  const isProse = proseLines(lines)
  const starts = new Map<number, string[]>([[0, []]])
  let open: { name: string; depth: number }[] = []
  const startAt = (index: number): unknown =>
    starts.set(
      index,
      open.map(({ name }) => name),
    )
  let commentLines = 0
  for (const [index, line] of lines.entries()) {
    const afterLongComment = !isProse[index] && commentLines >= LONG_COMMENT_LINES
    if (afterLongComment) for (const edge of [index - commentLines, index]) startAt(edge)
    commentLines = isProse[index] ? commentLines + 1 : 0
    const depth = line.search(/\S/)
    if (depth < 0 || line.length > 200 || isProse[index] || COMMENT_OR_DECORATOR.test(line) || BRACKET.test(line))
      continue
    const name = nameDefinedBy(line)
    const outer = open.filter((definition) => definition.depth < depth)
    if (name === undefined && outer.length === open.length) continue
    open = name === undefined ? outer : [{ name, depth }, ...outer]
    let start = index
    while (!afterLongComment && COMMENT_OR_DECORATOR.test(lines[start - 1] ?? '')) start--
    startAt(start)
  }
  return [...starts]
    .sort(([a], [b]) => a - b)
    .flatMap(([start, names], index, all) => {
      const end = all[index + 1]?.[0] ?? lines.length
      const pieces = Math.ceil((end - start) / MAX_LINES)
      const edge = (piece: number): number => start + Math.round(((end - start) * piece) / pieces)
      return Array.from({ length: pieces }, (_, piece) => {
        const [top, bottom] = [edge(piece), edge(piece + 1)]
        const prose = isProse.slice(top, bottom).filter(Boolean).length / (bottom - top)
        return { from: top + 1, to: bottom, names, text: lines.slice(top, bottom).join('\n'), prose }
      })
    })
}

/** All the lines of the definition `name` that a section lies in. `all` are the sections of its file. */
export function definitionAround({ from, to }: Section, name: string, all: Section[]): { from: number; to: number } {
  const inside = all.filter(({ names }) => names.includes(name)).toSorted((a, b) => a.from - b.from)
  for (const next of inside) if (next.from === to + 1) to = next.to
  for (const previous of inside.toReversed()) if (previous.to === from - 1) from = previous.from
  return { from, to }
}

/** Comments, and Python's docstrings. */
function proseLines(lines: string[]): boolean[] {
  let inDocstring = false
  return lines.map((line) => {
    const quotes = line.split('"""').length - 1
    if (quotes % 2 === 1) inDocstring = !inDocstring
    return inDocstring || quotes > 0 || /^\s*(?:\/[/*]|\*|# )/.test(line)
  })
}

function nameDefinedBy(line: string): string | undefined {
  for (const pattern of DEFINITIONS) {
    const name = pattern.exec(line)?.[1]
    if (name) return name
  }
  return undefined
}
