import { hiddenSpans } from './hidden-markdown.js'
import { stripTerminalCodes } from './terminal-codes.js'

// Joiners and variation selectors shape emoji and several scripts, so one is kept after a non-ASCII character.
const INVISIBLE =
  /(?<![^\p{ASCII}\p{Default_Ignorable_Code_Point}]\ufe0f?)[\u200c\u200d]|(?<!\p{Emoji})\ufe0f|(?![\t\n\u200c\u200d]|\ufe0f)[\p{Cc}\p{Default_Ignorable_Code_Point}]/gu

/** Most text has nothing that could hide a part of it, and need not be parsed. */
const MAY_HIDE = /<[a-z!?/]|\][(:]|\||```|~~~/i

/** Drops the characters that draw nothing: terminal codes, controls, bidi marks and Unicode tags. */
export function stripInvisible(text: string): string {
  return stripTerminalCodes(text.toWellFormed()).replace(/\r\n?/g, '\n').replace(INVISIBLE, '')
}

/**
 * Drops what a person reading the rendered text would not see, so the model is shown no more than they were. The rest,
 * and all code, stays as it was written. So do tags that read as text, such as a traceback's `<module>`, unless `strict`.
 */
export function stripHidden(text: string, { strict = false } = {}): string {
  if (!MAY_HIDE.test(text)) return stripInvisible(text)
  // Invisible characters are stripped only after parsing. One before a code fence stops GitHub from seeing a code block
  // there, so it has to stop our parser too.
  const markdown = text.replace(/\r\n?/g, '\n')
  let shown = ''
  let end = 0
  for (const [from, to] of hiddenSpans(markdown.replaceAll('\0', '\ufffd'), strict).sort((a, b) => a[0] - b[0])) {
    shown += markdown.slice(end, from)
    end = Math.max(end, to)
  }
  return stripInvisible(shown + markdown.slice(end))
}
