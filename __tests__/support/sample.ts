// A tiny project with one bug, and what a model would do about it.
import { call, calls, inTurn, type ModelRequest, type Script } from '../stand-ins/model/index.js'

export const testFile = (name: string, assertion: string) =>
  `import assert from 'node:assert'\nimport { test } from 'node:test'\nimport { page } from '../src/page.js'\n\ntest('${name}', () => ${assertion})\n`

export const SAMPLE_FILES = {
  'README.md': '# api\n\nLists things a page at a time.\n',
  'package.json': JSON.stringify({ type: 'module', scripts: { test: 'node --test' } }),
  'src/page.js': 'export function page(items, offset, limit) {\n  return items.slice(offset, limit)\n}\n',
  'test/first.test.js': testFile('first page', 'assert.deepEqual(page([1, 2, 3], 0, 2), [1, 2])'),
}

/** The same checks as would be detected, without the time that npm takes to start. */
export const QUICK_COMMANDS = { 'setup-command': 'none', 'check-command': 'node --test' }

/** Stands for a test runner, and takes no time: it prints TAP, in which the new test fails until the fix below is in. */
export const INSTANT_CHECK = [
  'echo TAP version 13; echo ok 1 - first page',
  '[ -e test/second.test.js ] || { echo 1..1; exit; }',
  'grep -q "offset + limit" src/page.js || { echo not ok 2 - second page; echo 1..2; exit 1; }',
  'echo ok 2 - second page; echo 1..2',
].join('; ')

export const INSTANT_COMMANDS = { 'setup-command': 'none', 'check-command': INSTANT_CHECK }

export const FIX = ['edit', { path: 'src/page.js', old: 'offset, limit)\n}', new: 'offset, offset + limit)\n}' }]
export const NEW_TEST = [
  'write',
  { path: 'test/second.test.js', content: testFile('second page', 'assert.deepEqual(page([1, 2, 3], 2, 2), [3])') },
]

export const finish = (paths = ['src/page.js', 'test/second.test.js'], more = {}) =>
  call('finish', {
    outcome: 'done',
    type: 'fix',
    title: 'End a page after the offset',
    summary: 'The slice ended at `limit`, so later pages came back short.',
    changes: paths.map((path) => ({ path, change: 'Changed' })),
    ...more,
  })

export const looked = (more = {}) =>
  call('second_look', { reason: 'The test asks for the second page.', on_topic: 'yes', runs_code: 'yes', ...more })

export const fixTheBug = inTurn(calls([FIX, NEW_TEST]), finish())

/** Routes each conversation by the tool that ends it, as in `byRole({ verdict: …, finish: … })`. */
export const byRole =
  (scripts: Record<string, Script>): Script =>
  (request: ModelRequest) => {
    const script = scripts[request.tools.at(-1)]
    if (!script) throw new Error(`no script for a conversation that ends with ${request.tools.at(-1)}`)
    return script(request)
  }

/** The reports in a feedback-builder prompt. */
export const reportsIn = (request: ModelRequest) =>
  [...request.text.matchAll(/^\{"report":.*$/gm)].map(([line]) => JSON.parse(line))
