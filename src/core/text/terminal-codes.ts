// Node has `stripVTControlCharacters`, but in Node 26 its time is quadratic on codes that never end.

const COLOUR_OR_CURSOR = String.raw`(?:\x1b\[|\x9b)[0-?]*[@-~]`
const LINK_OR_TITLE = String.raw`\x1b\]\P{Cc}*(?:\x07|\x1b\\|\x9c)`
const SHORT = String.raw`\x1b[()#]?[\dA-Zc=>]`
const TERMINAL_CODE = new RegExp(`${COLOUR_OR_CURSOR}|${LINK_OR_TITLE}|${SHORT}`, 'gu')

export function stripTerminalCodes(text: string): string {
  return text.replace(TERMINAL_CODE, '')
}
