// Where a template leaves room for the number of an issue: `Fixes #`, `Closes #<number>`, `owner/repo#XXXX` and so on.

const KEYWORD = /\b(?:close[sd]?|fix(?:e[sd])?|resolve[sd]?)/.source
const GAP =
  /(?:#+|x{2,}|n{3,}|\.{3}|…|_{2,}|<[^>\n]{0,40}>|\[[^\]\n]{0,40}\]|\{[^}\n]{0,40}\}| ?\([^)\n]{0,40}\)|(?:issue|num)[\w-]{0,20})/
    .source
/** After a keyword, even a number is only an example, and must not close that issue. One in `code` is not a blank. */
const BLANK = new RegExp(
  `(?<![\`\\w/])(?:${KEYWORD}:? +#(?:\\d+|${GAP})?|(?:[\\w.-]{1,100}/[\\w.-]{1,100})?#(?:x{3,}|n{3,})\\b)(?![^\`]{0,200}\`[^\`]{0,500}$)`,
  'i',
)

/**
 * Puts `issueLine` in the first blank, and removes every other blank. With no `issueLine`, it removes all. A line that
 * says nothing else is removed with its blank. A table cell, or a section only about the issue, says "None" instead.
 */
export function fillIssueBlanks(template: string, issueLine: string | undefined): { text: string; filled: boolean } {
  let filled = false
  let inCode = false
  const all = template.split('\n')
  const lines = all.flatMap((line, at) => {
    if (/^\s*(?:```|~~~)/.test(line)) inCode = !inCode
    if (inCode || !BLANK.test(line)) return [line]
    if (issueLine && !filled) {
      filled = true
      return [withoutBlanks(line.replace(BLANK, '\0')).replace('\0', () => issueLine)]
    }
    const above = all.slice(Math.max(at - 5, 0), at).findLast((other) => other.trim()) ?? ''
    if (line.startsWith('|')) return [withoutBlanks(line.replace(BLANK, 'None'))]
    const rest = withoutBlanks(line)
    if (!rest && /^(?:#+ |\*\*).*(?:issue|ticket)/i.test(above)) return ['None.']
    return /\p{L}/u.test(rest) && !/^\W*\(.*\)\W*$/.test(rest) ? [rest] : []
  })
  return { text: lines.join('\n'), filled }
}

function withoutBlanks(line: string): string {
  return line.replace(new RegExp(BLANK, 'gi'), '').trimEnd()
}
