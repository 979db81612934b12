import { expect, test } from 'vitest'
import { aim } from '../../src/change/aim/aim.js'
import { framesIn } from '../../src/change/aim/frames.js'
import { sectionsOf } from '../../src/change/aim/sections.js'
import { readerOf } from '../support/clone.js'

const many = (count: number, make: (index: number) => string) =>
  Array.from({ length: count }, (_, i) => make(i)).join('')
const helpers = many(60, (i) => `export function helper${i}(value) {\n  return value + ${i}\n}\n\n`)
const otherTests = many(60, (i) => `test('helper ${i}', () => {\n  assert.equal(helper${i}(0), ${i})\n})\n\n`)

const FILES = {
  'src/index.js': "export { parseLimit } from './query.js'\n",
  'src/query.d.ts': 'export function parseLimit(text: string): number\n',
  'dist/query.js': 'function parseLimit(text) {\n  return 1\n}\n',
  'src/query.js': `${helpers}export function parseLimit(text) {\n  return Number(text) || 20\n}\n\n${helpers}`,
  'src/mail.js': "export function send() {\n  throw new Error('the mailbox is full')\n}\n",
  'test/a.test.js': otherTests,
  'test/parsing.test.js': `import { parseLimit } from '../src/index.js'\n\n${otherTests}test('reads a limit', () => {\n  assert.equal(parseLimit('5'), 5)\n})\n`,
}
const ROOM = { codeChars: 1000, testChars: 800 }

test("a named function brings its definition, and its tests with their file's imports", async () => {
  const reader = await readerOf(FILES)
  const code = await aim(reader, { report: 'parseLimit turns 0 into 20', ...ROOM })
  expect(code).toContain('242\t  return Number(text) || 20')
  expect(code).toContain("import { parseLimit } from '../src/index.js'")
  expect(code).toContain("assert.equal(parseLimit('5'), 5)")
  expect(code).not.toMatch(/query\.d\.ts|dist\/|a\.test\.js/)
  expect(code.length).toBeLessThan(2000)
  expect(reader.saw({ path: 'src/query.js', line: 242 })).toBe(true)
})

test.each([
  ['plain words', { report: 'Parsing a limit of zero gives twenty' }, 'Number(text) || 20'],
  ['a message', { report: 'It broke\nI get "the mailbox is full" each time' }, 'export function send'],
  ['a frame', { report: 'Crash\n    at x (/srv/app/src/query.js:122:3)' }, 'return value + 30'],
  ['a cited line', { report: 'parseLimit', cited: [{ path: 'src/query.js', line: 42 }] }, 'return value + 10'],
])('code is found by %s', async (_, target, line) => {
  expect(await aim(await readerOf(FILES), { ...target, codeChars: 600 })).toContain(line)
})

test('definitions that did not fit are listed with their lines', async () => {
  const code = await aim(await readerOf(FILES), { report: 'parseLimit and send lose the mailbox', codeChars: 150 })
  const [sent, listed] = code.split('may matter, with their lines:')
  expect(sent).toContain('Number(text) || 20')
  expect(listed).toBe('\nsrc/query.js: helper0 1-4, helper1 5-8, helper2 9-12\nsrc/mail.js: send 1-4\n</code>')
})

test('a report that matches nothing, or cites what is not there, brings no code', async () => {
  const reader = await readerOf(FILES)
  const cited = [{ path: '../outside', line: 1 }]
  for (const report of ['', 'ページが壊れた', 'zebra quagga'])
    expect(await aim(reader, { report, cited, ...ROOM })).toBe('')
})

test.each([
  ['at f (/srv/app/src/a.js:12:3)\nat g (C:\\app\\src\\b.py:7:1)', ['src/a.js:12', 'src/b.py:7']],
  [
    'Traceback (most recent call last):\n File "/x/src/a.js", line 3\n File "b.py", line 9',
    ['src/b.py:9', 'src/a.js:3'],
  ],
  ['https://github.com/acme/api/blob/main/src/a.js#L40', ['src/a.js:40']],
  ['at f (/app/node_modules/x/other.js:1:1)', []],
])('frames in %j', (text, expected) => {
  expect(framesIn(text, ['src/a.js', 'src/b.py']).map(({ path, line }) => `${path}:${line}`)).toEqual(expected)
})

test.each([
  'res.page = function page(a) {',
  'export const page = async (a) => {',
  '  async page(a: number): Promise<void> {',
  'def page(a):',
  '  def self.page(a)',
  'func (s *Server) page(a int) error {',
  'pub(crate) fn page<T>(a: T) {',
  '    public static List<String> page(int a) throws IOException {',
  'static char *page(const char *a)',
])('%j defines page', (line) => {
  expect(sectionsOf(`x()\n// Why.\n${line}\n      if (a) {\n`).at(-1)).toMatchObject({ from: 2, names: ['page'] })
})
