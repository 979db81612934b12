import { execFileSync } from 'node:child_process'
import { mkdtempSync, readdirSync, readFileSync, rmSync } from 'node:fs'
import { tmpdir } from 'node:os'
import { join, relative } from 'node:path'
import { expect, onTestFinished, test } from 'vitest'
import { feedbackWorld, problems, report } from '../feedback-builder/setup.js'
import { call, calls, inTurn } from '../stand-ins/model/index.js'
import { finish } from '../support/sample.js'

const DETECTED = { 'setup-command': '', 'check-command': '' }

function scratchFolder() {
  const folder = mkdtempSync(join(tmpdir(), 'real-project-'))
  onTestFinished(() => rmSync(folder, { recursive: true, force: true }))
  return folder
}

/** A published package's files, fetched now so that none of them is kept in this repo. */
function filesOfPackage(spec: string) {
  const cwd = scratchFolder()
  const archive = execFileSync('npm', ['pack', '--silent', spec], { cwd }).toString().trim()
  execFileSync('tar', ['-xzf', archive], { cwd })
  const root = join(cwd, 'package')
  const entries = readdirSync(root, { recursive: true, withFileTypes: true }).filter((entry) => entry.isFile())
  const paths = entries.map((entry) => join(entry.parentPath, entry.name))
  return Object.fromEntries(paths.map((path) => [relative(root, path), readFileSync(path)]))
}

const accept = (path: string, pattern: string) =>
  inTurn(call('search', { pattern, path }), ({ toolResults: [{ text }] }) => {
    const line = Number(new RegExp(`^(\\d+).*${pattern}`, 'm').exec(text)[1])
    return call('verdict', { verdict: 'BUILD', note: 'Found it.', evidence: [{ path, line }] })
  })

test('minimist 1.2.7: a real install and its own tape suite give red-green proof', { timeout: 300_000 }, async () => {
  const content = `var test = require('tape');\nvar parse = require('../');\n
test('a lone dash is the value of a long option', function (t) {
    t.deepEqual(parse(['--output', '-']), { output: '-', _: [] });
    t.end();
});\n`
  const edits = calls([
    [
      'edit',
      {
        path: 'index.js',
        old: 'next !== undefined && !/^-/.test(next)',
        new: 'next !== undefined && !/^-./.test(next)',
      },
    ],
    ['write', { path: 'test/dash_value.js', content }],
  ])
  const world = await feedbackWorld({
    items: [report(1, '`--output -` gives true instead of "-"')],
    repo: { files: filesOfPackage('minimist@1.2.7') },
    scripts: {
      verdict: accept('index.js', 'next !== undefined'),
      finish: inTurn(edits, finish(['index.js', 'test/dash_value.js'])),
    },
  })
  const run = await world.run(DETECTED)
  expect(problems(run)).toBe('')
  expect(run.result.pull_requests).toMatchObject([{ proof: 'red-green' }])
  expect(run.log).toContain('Setup (npm install')
  expect(world.repo.pulls[0].body).toMatch(/expected: \{ output: '-'[\s\S]*test\/dash_value.js/)
  expect(world.repo.git('diff', '--name-only', 'main', world.repo.pulls[0].head)).toBe('index.js\ntest/dash_value.js')
})

test('a Python project gets red-green proof with detected commands', async () => {
  const testCase = (name: string, values: string, expected: number) =>
    `import unittest\n\nfrom stats import median\n\n\nclass ${name}(unittest.TestCase):\n    def test_it(self):\n        self.assertEqual(median(${values}), ${expected})\n`
  const files = {
    'pyproject.toml': '[tool.ruff]\nline-length = 100\n',
    'stats/__init__.py': 'def median(values):\n    return list(values)[len(values) // 2]\n',
    'tests/test_sorted.py': testCase('Sorted', '[1, 2, 3]', 2),
  }
  const edits = calls([
    ['edit', { path: 'stats/__init__.py', old: 'list(', new: 'sorted(' }],
    ['write', { path: 'tests/test_unsorted.py', content: testCase('Unsorted', '[3, 9, 1]', 3) }],
  ])
  const world = await feedbackWorld({
    items: [report(1, 'median is wrong for unsorted input')],
    repo: { files },
    scripts: {
      verdict: accept('stats/__init__.py', 'return'),
      finish: inTurn(edits, finish(['stats/__init__.py', 'tests/test_unsorted.py'])),
    },
  })
  const run = await world.run(DETECTED)
  expect(problems(run)).toBe('')
  expect(run.result.pull_requests).toMatchObject([{ proof: 'red-green' }])
  expect(world.repo.pulls[0].body).toMatch(/9 != 3[\s\S]*python3 -m unittest discover -s tests/)
})

test('a CMake project is configured again, for a copied header and a test that is found by pattern', async () => {
  const program = (check: string) => `#include <assert.h>\n#include "size.h"\nint main(void) { assert(${check}); }\n`
  const files = {
    'CMakeLists.txt': `cmake_minimum_required(VERSION 3.16)
project(size C)
enable_testing()
file(COPY src/size.h DESTINATION include)
include_directories(\${CMAKE_BINARY_DIR}/include)
file(GLOB sources tests/*.c)
foreach(source \${sources})
  get_filename_component(name \${source} NAME_WE)
  add_executable(\${name} \${source})
  add_test(NAME \${name} COMMAND \${name})
endforeach()\n`,
    'src/size.h': '#define SIZE 1\n',
    'tests/positive.c': program('SIZE > 0'),
  }
  const edits = calls([
    ['edit', { path: 'src/size.h', old: '1', new: '2' }],
    ['write', { path: 'tests/even.c', content: program('SIZE % 2 == 0') }],
  ])
  const world = await feedbackWorld({
    items: [report(1, 'SIZE is odd')],
    repo: { files },
    scripts: { verdict: accept('src/size.h', 'SIZE'), finish: inTurn(edits, finish(['src/size.h', 'tests/even.c'])) },
  })
  const run = await world.run(DETECTED)
  expect(problems(run)).toBe('')
  expect(run.result.pull_requests).toMatchObject([{ proof: 'red-green', tests: ['even'] }])
})
