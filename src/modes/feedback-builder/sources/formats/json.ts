import type { Allowance } from '../limits.js'
import { SourceError } from '../source.js'

const MAX_DEPTH = 100

/** The values in a text: one, one a line, or several end to end as `gh api --paginate` writes them. */
export function jsonValues(text: string, allowance: Allowance): unknown[] {
  const starts = [0, ...endsOfValues(text, allowance)]
  return starts.flatMap((start, index) => {
    const part = text.slice(start, starts[index + 1])
    return part.trim() ? [parse(part, () => text.slice(0, start))] : []
  })
}

/**
 * Finds where each top-level value ends. It also applies the limits on depth and values, before the parser can run out
 * of memory.
 */
function endsOfValues(text: string, allowance: Allowance): number[] {
  const ends: number[] = []
  for (let at = 0, depth = 0, quoted = false; at < text.length; at++) {
    const char = text[at]
    if (char === '"') quoted = !quoted
    else if (quoted) at += Number(char === '\\')
    else if (char === ']' || char === '}') {
      if (--depth === 0) ends.push(at + 1)
    } else if (char === '[' || char === '{' || char === ',') {
      if (char !== ',' && ++depth > MAX_DEPTH)
        throw new SourceError('too-deep', `It is nested past the limit of ${MAX_DEPTH} levels.`)
      allowance.take('value')
    }
  }
  return ends
}

function parse(part: string, before: () => string): unknown {
  try {
    return JSON.parse(part)
  } catch (error) {
    // The parser's own message quotes the body, which may be private.
    const position = /position (\d+)/.exec(String(error))?.[1]
    const line = (before() + part.slice(0, Number(position ?? part.search(/\S/)))).replace(/[^\n]+/g, '').length + 1
    throw new SourceError(
      'not-json',
      `Its JSON is broken ${position ? 'on' : 'in the value that starts on'} line ${line}. It may be cut short, or hold a comment, a trailing comma or NaN.`,
    )
  }
}
