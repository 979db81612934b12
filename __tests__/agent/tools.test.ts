import { expect, test } from 'vitest'
import { fileMap, repoBriefing } from '../../src/agent/briefing.js'
import { editTools } from '../../src/agent/edit-tools.js'
import { readTools } from '../../src/agent/read-tools.js'
import { readerOf } from '../support/clone.js'

const numbers = (count: number, line: (n: number) => string) =>
  Array.from({ length: count }, (_, index) => line(index + 1)).join('\n')

function toolsOf(reader, shell = {}) {
  const tools = [...readTools(reader), ...editTools(reader, shell, () => {})]
  return (name: string, input: object) => tools.find((tool) => tool.name === name).run(input)
}

test('a failure in the middle of a long log is shown, and the rest can be read', async () => {
  const failure = 'not ok 2000 - sums\n  expected: 2\n  actual: 3\n  at: a.js:1'
  const output = numbers(4000, (n) => (n === 2000 ? failure : `ok ${n} - passes`))
  const use = toolsOf(await readerOf({ a: '' }), {
    run: async () => ({ output, passed: false, ending: 'exit code 1' }),
  })
  const shown = await use('shell', { command: 'npm test' })
  expect(shown).toContain(failure)
  expect(shown).toContain('read log:1')
  expect(shown.length).toBeLessThan(2500)
  expect(await use('read', { path: 'log:1', from: 1500, to: 1500 })).toContain('ok 1500 - passes')
})

test('a few matches come with the lines around them, and many as a list', async () => {
  const use = toolsOf(await readerOf({ 'a.js': numbers(50, (n) => `line${n}`) }))
  expect(await use('search', { pattern: 'line2[01]' })).toBe(
    `a.js (lines 18-29 of 50)\n${numbers(12, (n) => `${n + 17}\tline${n + 17}`)}`,
  )
  expect(await use('search', { pattern: 'line3\\d' })).toBe(numbers(10, (n) => `a.js:${n + 29}: line${n + 29}`))
})

test('an edit of repeated text names its lines, and can replace all', async () => {
  const use = toolsOf(await readerOf({ 'a.js': 'old()\nkeep()\nold()\n' }))
  const edit = { path: 'a.js', old: 'old()', new: '$&()' }
  await expect(use('edit', edit)).rejects.toThrow('at lines 1, 3')
  await use('edit', { ...edit, all: true })
  expect(await use('read', { path: 'a.js' })).toContain('1\t$&()\n2\tkeep()\n3\t$&()')
})

test('history never credits an old line to the commit at which the clone is cut off', async () => {
  const commit = (n: number) =>
    `commit refs/heads/main\ncommitter a <a@localhost> ${n} +0000\ndata <<E\nLater ${n}\nE\n${n === 1 ? 'from main^0\n' : ''}M 644 inline new.txt\ndata <<E\n${n}\nE\n`
  const use = toolsOf(
    await readerOf({ 'old.txt': 'old\n' }, (git) => git(['fast-import', '--quiet'], numbers(210, commit))),
  )
  expect(await use('history', { path: 'old.txt', from: 1 })).toBe(
    'Anything else is older than the history that was fetched.',
  )
  expect(await use('history', { path: 'new.txt', from: 1 })).toMatch(/^\w+ 1970-01-01 Later 210\n/)
})

test('the briefing keeps what helps to work in the repo', async () => {
  const { checkout } = await readerOf({
    'README.md': `# api\n\n[![CI](https://ci.example/a.svg)](https://ci.example)\n\nLists things.\n\n${'More words. '.repeat(60)}\n\n## Sponsors\n\nA bank.\n\n## Non-goals\n\nNo search.\n`,
    'CONTRIBUTING.md':
      '# Contributing\n\n## CLA\n\nSign it.\n\n## Code of conduct\n\nBe kind.\n\n## Tests\n\nUse tables.\n',
    'AGENTS.md': 'Never use classes.\n',
    '.github/FUNDING.yml': '',
  })
  const briefing = await repoBriefing(checkout, checkout.sha, 4000)
  for (const kept of ['Lists things.', 'No search.', 'Use tables.', 'Never use classes.'])
    expect(briefing).toContain(kept)
  expect(briefing).not.toMatch(/ci\.example|A bank|Sign it|Be kind|FUNDING/)
})

test('in the file map a full folder gives way before a small one', () => {
  const files = ['src/a.js', 'src/b.js', ...numbers(200, (n) => `src/locale/l${n}.js`).split('\n')]
  expect(fileMap(files, 200)).toBe('src/: a.js, b.js\nsrc/locale/ (200 files)')
})

test('a long stretch is not sent twice, unless it is short or has changed', async () => {
  const use = toolsOf(await readerOf({ 'a.js': numbers(300, (n) => `line ${n};`) }))
  const headings = async (from, to) => (await use('read', { path: 'a.js', from, to })).match(/^a\.js.*/gm)
  await headings(3, 298)
  expect(await headings(1, 300)).toEqual([
    'a.js (lines 1-2 of 300)',
    'a.js: you have lines 3-298 already.',
    'a.js (lines 299-300 of 300)',
  ])
  expect(await headings(5, 15)).toEqual(['a.js (lines 5-15 of 300)'])
  await use('edit', { path: 'a.js', old: 'line 200;', new: 'one\nmore' })
  expect(await headings(100, 250)).toEqual(['a.js: you have lines 100-199 already.', 'a.js (lines 200-250 of 301)'])
})

test('a read that is cut short does not go on after a later stretch', async () => {
  const reader = await readerOf({ 'a.js': numbers(300, (n) => `line ${n};`) })
  await reader.excerpt('a.js', 100, 200)
  expect(await reader.excerpt('a.js', 1, 300, 100)).not.toContain('line 250')
})
