import { execFileSync } from 'node:child_process'
import { writeFileSync } from 'node:fs'
import { join } from 'node:path'
import * as fc from 'fast-check'
import { expect, test } from 'vitest'
import { Changes } from '../../src/modes/pr-feedback/judge/changes.js'
import { threadsNear } from '../../src/modes/pr-feedback/judge/earlier-points.js'
import { lookAtPull, lookAtThread } from '../../src/modes/pr-feedback/judge/first-look.js'
import { Head } from '../../src/modes/pr-feedback/judge/head.js'
import { Patch } from '../../src/modes/pr-feedback/judge/patch.js'
import { withoutRepeats } from '../../src/modes/pr-feedback/judge/prompt.js'
import { companionsOf } from '../../src/modes/pr-feedback/judge/related.js'
import { scratchFolder } from '../access/setup.js'
import { readerOf } from '../support/clone.js'

test("git's patch gives back the old file, and the new place of each line that stayed", async () => {
  const cwd = scratchFolder()
  const numbers = Array.from({ length: 30 }, (_, n) => `line ${n}`)
  const version = fc.subarray(numbers, { size: 'max' })
  const pairs = await fc.sample(fc.tuple(version, version), { seed: 1, numRuns: 25 })
  for (const [before, after] of [...pairs, [numbers, []]]) {
    for (const [name, lines] of Object.entries({ before, after }))
      writeFileSync(join(cwd, name), lines.map((line) => `${line}\n`).join(''))
    const output = execFileSync('sh', ['-c', 'git diff --no-index before after || true'], { cwd, encoding: 'utf8' })
    const patch = new Patch(output.slice(output.indexOf('@@')))
    expect(patch.undo(after)).toEqual(before)
    for (const [index, line] of before.entries())
      if (after.includes(line)) expect(after[patch.newLineOf(index + 1) - 1]).toBe(line)
  }
})

const filler = (name: string) => Array.from({ length: 300 }, (_, n) => `export const ${name}${n} = ${n}\n`).join('')
const FILES = {
  'src/usage.js': `import { parseSpan } from './spans.js'\n${filler('a')}export function usageOf(query) {\n  return 1 / parseSpan(query)\n}\n${filler('b')}`,
  'src/spans.js': `${filler('c')}export function parseSpan(query) {\n  return refuseEmpty(query)\n}\n`,
  'src/app.js': `${filler('d')}signIn()\nusageOf(query)\n`,
  'test/app.test.js': "test('usage', () => usageOf({}))\n",
  'test/usage.test.js': "test('an empty window', later)\n",
  'docs/limits.md': 'A window is never empty.\n',
}
const ADDED = { path: 'src/usage.js', patch: '@@ -303 +303 @@\n-  return 0\n+  return 1 / parseSpan(query)' }

test('a thread comes with its lines, what they call, their callers and what the comment names', async () => {
  const reader = await readerOf(FILES)
  const head = new Head(reader.checkout, reader.secrets)
  const comment = 'This divides by zero. Call `checkWindow`, as limits.md says.\n```js\n`ignoredName`\n```'
  const look = await lookAtThread({ path: ADDED.path, line: 303 }, comment, reader, {
    head,
    changes: new Changes([ADDED]),
  })
  for (const part of [
    '1\timport { parseSpan }',
    '-\t  return 0\n303+\t  return 1 / parseSpan(query)',
    '302\t  return refuseEmpty(query)',
    '301\tsignIn()',
    '1\tA window is never empty.',
    "1\ttest('an empty window'",
    'checkWindow: nowhere in the repo.',
    "test/app.test.js:1: test('usage', () => usageOf({}))\nNowhere else.",
  ])
    expect(look.text).toContain(part)
  expect(look.text.length).toBeLessThan(9000)
  expect(look.listed).toMatchObject([{ path: 'test/app.test.js', line: 1 }])
  expect(look.searches).toEqual([{ pattern: '\\bcheckWindow\\b' }, { pattern: '\\busageOf\\b' }])
})

test.each([
  ['db/pool.go', ['db/pool_test.go']],
  ['db/pool_test.go', ['db/pool.go']],
  ['db/README.md', ['db/pool.go', 'db/row.go']],
  ['README.md', []],
  ['db/row.go', []],
])('%s is shown beside %j', (path, expected) => {
  const files = ['README.md', 'main.go', 'db/pool.go', 'db/pool_test.go', 'db/row.go', 'web/pool_test.go']
  expect(companionsOf(path, files).map((lines) => lines.path)).toEqual(expected)
})

test('related changes come too, and the list of uses keeps to names that tell something', async () => {
  const files = {
    'src/plan.js': 'plan(options.firstNumber)\n',
    'src/parse.js': 'options.firstNumber = Number(text)\n',
    'src/colour.js': 'options.textColour = text\n',
    'notes.md': `${'any commonName\n'.repeat(5)}${'commonName\n'.repeat(30)}${'x '.repeat(200)}farName\n`,
  }
  const added = Object.entries(files).slice(0, 3)
  const changes = new Changes(added.map(([path, text]) => ({ path, patch: `@@ -0,0 +1 @@\n+${text}` })))
  const reader = await readerOf(files)
  const head = new Head(reader.checkout, reader.secrets)
  const comment = 'Not `any`. See `commonName` and `farName`.'
  const { text } = await lookAtThread({ path: 'src/plan.js', line: 1 }, comment, reader, { head, changes })
  expect(reader.paths()).toEqual(['src/plan.js', 'src/parse.js'])
  expect(text).toMatch(/<uses>\nfarName:\nnotes.md:36: …[x ]+farName\nNowhere else.\n<\/uses>/)
})

test('the neighbours of a thread are the open threads on or near its lines', () => {
  const on = (id, line, more = {}) => ({ id, path: 'a.js', line, comments: [{}], ...more })
  const thread = on('own', 50, { firstLine: 30 })
  const others = [on('far', 61), on('near', 22), on('same', 40), on('done', 50, { resolved: true })]
  const threads = [thread, ...others, on('elsewhere', 50, { path: 'b.js' })]
  expect(threadsNear({ thread }, { threads }).map(({ id }) => id)).toEqual(['same', 'near'])
})

test('in a long diff the files that a review names come first, no lockfile comes, and all are listed', async () => {
  const added = (path) => ({ path, patch: `@@ -0,0 +1,300 @@\n${filler('x').replace(/^(?=.)/gm, '+')}` })
  const lock = { path: 'package-lock.json', patch: '@@ -1 +1 @@\n-1\n+2' }
  const changes = new Changes([lock, added('a.js'), added('b.js')])
  const reader = await readerOf({ 'package-lock.json': '2\n', 'a.js': filler('x'), 'b.js': filler('x') })
  await lookAtPull('b.js is too long.', reader, changes)
  expect([reader.paths(), changes.list()]).toEqual([['b.js'], 'package-lock.json +1 -1\na.js +300 -0\nb.js +300 -0'])
})

test("a bot's working is left out, and its other folded sections stay", () => {
  const working = [
    '<details>',
    '',
    '<summary>🧩 Analysis chain</summary>',
    '<details>',
    'rg size',
    '</details>',
    'Output',
    '</details>',
  ]
  const finding = ['<details>', '<summary>Outside the diff</summary>', 'It throws.', '</details>']
  expect(withoutRepeats([...working, ...finding])).toEqual([...working.map(() => ''), ...finding])
})
