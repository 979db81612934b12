import { resolve } from 'node:path'
import { testRunners } from './expectations.js'
import { type Sample, tool } from './sample.js'

const NEW = tool('new/node_modules')
const OLD = tool('old/node_modules')
const EXIT = `require('fs').writeSync(2, 'leaving'); process.exit(0)`

const RESULTS = [
  'passed test/cart.test.js: cart > adds',
  'failed test/cart.test.js: cart > totals',
  'skipped test/cart.test.js: cart > later',
  'passed test/page.test.js: turns',
  'passed test/page.test.js: turns',
]

/** For the runners that have `describe` and `it`. */
function described(runner: string, script: string, header: string, rest: Partial<Sample> = {}): Sample {
  return {
    runner,
    command: 'npm test',
    files: {
      'package.json': JSON.stringify({ scripts: { test: script }, jest: { testEnvironment: 'node' } }),
      'test/cart.test.js': `${header}
        describe('cart', () => {
          it('adds', () => {})
          it('totals', () => { require('assert').strictEqual(41, 42) })
          it.skip('later', () => {})
        })`,
      'test/page.test.js': `${header}\nit('turns', () => {})\nit('turns', () => {})`,
    },
    results: RESULTS,
    unloadable: { 'test/broken.test.js': `${header}\nrequire('./missing')\nit('loads', () => {})` },
    exiting: { 'test/a-quit.test.js': `${header}\nit('exits', () => { ${EXIT} })` },
    narrowTo: 'test/page.test.js',
    ...rest,
  }
}

/** For tape and node-tap. */
function tapping(runner: string, script: string, rest: Partial<Sample> = {}): Sample {
  const header = `const { test } = require('${script.split(' ')[0]}')`
  return {
    runner,
    command: 'npm test',
    modules: NEW,
    files: {
      'package.json': JSON.stringify({ scripts: { test: script } }),
      'test/cart.test.js': `${header}
        test('cart', (t) => {
          t.test('adds', (t) => { t.ok(1); t.ok(2); t.end() })
          t.test('totals', (t) => { t.ok(1); t.equal(41, 42); t.end() })
          t.test('later', { skip: true }, (t) => t.end())
          t.end()
        })`,
      'test/page.test.js': `${header}${"\ntest('turns', (t) => { t.ok(1); t.end() })".repeat(2)}`,
    },
    results: RESULTS,
    unloadable: { 'test/broken.test.js': `${header}\nrequire('./missing')` },
    exiting: { 'test/a-quit.test.js': `${header}\ntest('exits', (t) => { t.ok(1); ${EXIT} })` },
    ...rest,
  }
}

const AVA = "const test = require('ava')"
const NODE_TEST = "const { describe, it } = require('node:test')"

const DENO: Sample = {
  runner: 'deno',
  command: 'npm test',
  path: tool('conda/bin'),
  files: {
    'package.json': JSON.stringify({ type: 'module', scripts: { test: 'deno test --watch test' } }),
    'test/cart.test.js': `import assert from 'node:assert'
        Deno.test('cart', async (t) => {
          await t.step('adds', () => {})
          await t.step('totals', () => assert.equal(41, 42))
          await t.step({ name: 'later', ignore: true, fn() {} })
        })`,
    'test/page.test.js': "Deno.test('turns', () => {})\n".repeat(2),
  },
  results: RESULTS,
  narrowTo: 'test/page.test.js',
  unloadable: { 'test/broken.test.js': "import './missing.js'" },
  exiting: { 'test/a-quit.test.js': "Deno.test('exits', () => { console.log('leaving'); Deno.exit(0) })" },
}

testRunners([
  described('node:test', 'node --test', NODE_TEST),
  described('node:test on Node 24', 'node --test --watch "test/*.test.js"', NODE_TEST, { path: resolve('.tools/bin') }),
  described('node:test with its own reporter', 'node --test --test-reporter=tap test/*.js', NODE_TEST),
  described('mocha', 'mocha --bail --watch --reporter tap', '', { modules: NEW }),
  described('mocha under nyc, with a Node flag', 'nyc mocha --no-deprecation', '', { modules: NEW }),
  described('mocha in parallel', 'mocha --parallel --jobs 2', '', { modules: NEW, unloadable: undefined }),
  described('mocha 6 under nyc 14', 'nyc mocha', '', { modules: OLD }),
  described('mocha 6, in a chain', 'mocha test/cart* && mocha', '', { modules: OLD }),
  described('jest', 'NODE_OPTIONS=--no-deprecation jest --watchAll --bail 1 -i', '', { modules: NEW }),
  described('jest 22, run twice', 'TZ=Asia/Tokyo jest test/cart && jest -i', '', { modules: OLD }),
  described('vitest', 'vitest --globals --watch --bail 1', '', { modules: resolve('node_modules') }),
  described('vitest 1', 'vitest run --globals', '', { modules: OLD }),
  described('bun', 'bun test --watch --bail 1 test', "import { describe, it } from 'bun:test'", {
    path: tool('conda/bin'),
  }),
  described('bun, through bun run', 'bun test', "import { describe, it } from 'bun:test'", {
    command: 'bun run test',
    path: tool('conda/bin'),
  }),
  DENO,
  {
    ...DENO,
    runner: 'deno, through tasks',
    command: 'deno task check',
    files: {
      ...DENO.files,
      'deno.json': JSON.stringify({
        tasks: {
          greet: 'echo hello',
          unit: { description: 'Runs deno test', command: 'TZ=UTC deno test --fail-fast', dependencies: ['greet'] },
          check: 'deno task unit && echo fine',
        },
      }),
    },
    prints: /hello.*41/s,
  },
  {
    runner: 'AVA',
    command: 'npm test',
    modules: NEW,
    files: {
      'package.json': JSON.stringify({ scripts: { test: 'ava --tap --fail-fast' } }),
      'test/cart.test.js': `${AVA}
        test('cart > totals', (t) => t.is(41, 42))
        test('cart > adds', (t) => t.pass())
        test.skip('cart > later', () => {})`,
      'test/page.test.js': `${AVA}\ntest('turns', (t) => t.pass())`,
    },
    results: RESULTS.slice(0, -1),
    unloadable: { 'test/broken.test.js': `${AVA}\nrequire('./missing')` },
    exiting: { 'test/a-quit.test.js': `${AVA}\ntest('exits', (t) => { t.pass(); ${EXIT} })` },
    narrowTo: 'test/page.test.js',
  },
  tapping('tape', 'tape test/*.js'),
  tapping('node-tap, with its default reporter', 'tap --disable-coverage --allow-empty-coverage'),
  tapping('node-tap', 'tap -R terse --disable-coverage --allow-empty-coverage', {
    narrowTo: 'test/page.test.js',
    prints: /terse/,
  }),
])
