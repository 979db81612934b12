import { expect, test } from 'vitest'
import { stripTerminalCodes } from '../../src/core/text/terminal-codes.js'

test.each([
  ['\x1b[1;31mred\x1b[0m \x1b[38:5:9mtoo\x9bm', 'red too'],
  ['\x1b[?25l\x1b[2K\x1b7done\x1b8\x1b(B', 'done'],
  ['\x1b]8;;https://a.test/\x1b\\link\x1b]8;;\x1b\\ \x1b]0;a title\x07here', 'link here'],
])('terminal codes go, and the text stays (%#)', (text, plain) => {
  expect(stripTerminalCodes(text)).toBe(plain)
})

test('a code that does not end on its line takes no text with it', () => {
  const text = '\x1b]one\ntwo\x07'
  expect(stripTerminalCodes(text)).toBe(text)
})
