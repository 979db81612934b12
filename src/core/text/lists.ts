import { stripInvisible } from './hidden.js'

/** The entries of a list typed one to a line, without bullets, blank lines and `# ` comments. */
export function splitLines(text: string): string[] {
  return stripInvisible(text)
    .split('\n')
    .map((line) => line.trim().replace(/^(?:[-*+•]|\d{1,3}[.)])\s+/, ''))
    .filter((line) => line !== '' && line !== '-' && !/^#+(\s|$)/.test(line))
}

/** Drops a `# comment` from the end of a line. Not for free text, in which ` # ` may belong to the entry. */
export function withoutComment(line: string): string {
  return line.replace(/\s#(\s.*)?$/, '').trim()
}

/** Like `splitLines`, for names, which may also be separated by commas. */
export function splitList(text: string): string[] {
  return splitLines(text)
    .flatMap((line) => withoutComment(line).split(/[,，]/))
    .map((entry) => unquoted(entry.trim()))
    .filter(Boolean)
}

/** The sides of a line such as `old -> new`, without their quotes. */
export function splitAtArrows(line: string): string[] {
  return withoutComment(line)
    .split(/->|=>|→/)
    .map((side) => unquoted(side.trim()))
}

/** The words of a `token` or `host token` line, without quotes or a pasted `Authorization: Bearer`. */
export function tokenWords(line: string): string[] {
  return unquoted(withoutComment(line))
    .split(/\s+/)
    .map(unquoted)
    .filter((word) => !/^(?:bearer|authorization:)$/i.test(word))
}

export function unquoted(entry: string): string {
  return entry.replace(/^(?:(["'`])(.*)\1|[“‘](.*)[”’])$/, '$2$3')
}
