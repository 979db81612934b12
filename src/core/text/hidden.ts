import { stripVTControlCharacters } from 'node:util'

// Joiners and variation selectors shape emoji and several scripts, so one is kept after a non-ASCII character.
const INVISIBLE =
  /(?<![^\p{ASCII}\p{Default_Ignorable_Code_Point}]\ufe0f?)[\u200c\u200d]|(?<!\p{Emoji})\ufe0f|(?![\t\n\u200c\u200d]|\ufe0f)[\p{Cc}\p{Default_Ignorable_Code_Point}]/gu

// It matches to the end of the text when nothing closes it, so that the search is not made again for each opening.
const HTML_COMMENT = /<!--[\s\S]*?(-->|$)/g
// A comment left open at the start of a line hides everything after it.
const OPEN_COMMENT = /^ {0,3}<!--[\s\S]*/m
const LINK_DEFINITION_COMMENT = /^ {0,3}\[[^\]\n]{1,100}\]: *(?:#|<>) .*$/gm
const IMAGE_ALT_TEXT = /!\[[^[\]]+\](?=\()/g
const LINK_TITLE = /(\]\([^\s()]+) +(?:"[^"()]*"|'[^'()]*')\)/g
const HTML_TAG = /<[a-z][^<>]*>/gi
const UNSEEN_ATTRIBUTE = /\s(?:alt|title|aria-label|placeholder|data-[\w-]{1,40})=(?:"[^"]*"|'[^']*')/gi

/** Drops the characters that draw nothing: terminal codes, controls, bidi marks and Unicode tags. */
export function stripInvisible(text: string): string {
  return stripVTControlCharacters(text.toWellFormed()).replace(/\r\n?/g, '\n').replace(INVISIBLE, '')
}

/** Drops what a person reading the rendered text would not see, so the model is shown no more than they were. */
export function stripHidden(text: string): string {
  return stripInvisible(text)
    .replace(HTML_COMMENT, (comment, closing) => (closing ? '' : comment))
    .replace(OPEN_COMMENT, '')
    .replace(LINK_DEFINITION_COMMENT, '')
    .replace(IMAGE_ALT_TEXT, '![]')
    .replace(LINK_TITLE, '$1)')
    .replace(HTML_TAG, (tag) => tag.replace(UNSEEN_ATTRIBUTE, ''))
}
