import { expect, test } from 'vitest'
import { scriptsStartedBy } from '../../src/change/policy/check-scripts.js'
import { pathPolicy } from '../../src/change/policy/path-policy.js'
import { isTestFile, weakenedTests } from '../../src/proof/test-files.js'
import { commitMessage, conventionalTitle, parseCommitMessage } from '../../src/record/commit-message.js'
import { stamp, stampOfCommit } from '../../src/record/stamp.js'

const defaults = pathPolicy([], [], [])

test.each([
  '.github/dependabot.yml',
  '.GitHub/Workflows/ci.yml',
  'docs/CODEOWNERS',
  '.husky/pre-commit',
  'api/.env.production',
  'sub/.gitattributes',
  'pkg/claude.md',
  '.cursor/rules/a.mdc',
  'Dockerfile.prod',
  'deploy/app.yaml',
  'infra/main.tf',
  'src/auth/session.ts',
  'packages/a/package.json',
  'Cargo.lock',
  'requirements-dev.txt',
  'tests/conftest.py',
  'tests/.envrc',
  'tests/package.json',
  'ｐａｃｋａｇｅ.json',
  'package.json.',
  'a\nb/package.json',
  '.github\\workflows\\ci.yml',
])('%j is protected', (path) => expect(defaults(path)).toBeDefined())

test.each([
  'src/hooks/use-runs.ts',
  'src/author.ts',
  'docs/deploy/guide.md',
  'ü b.txt',
  'empty/.gitkeep',
  'README.md',
  'tests/.env.bom',
  'test/fixtures/app/package.json',
])('%j is open', (path) => expect(defaults(path)).toBeUndefined())

test('the inputs add, lift and narrow, but never lift a workflow', () => {
  const policy = pathPolicy(
    ['src/', './package.json', '.github/**', '!src/generated'],
    ['*.sql', '!package.json', '!.github/**'],
    [],
  )
  const open = ['src/a.ts', 'package.json', '.github/ISSUE_TEMPLATE/bug.md']
  const shut = ['src/db/a.sql', 'lib/a.ts', 'src/generated/a.ts', '.github/workflows/ci.yml']
  expect([...open, ...shut].filter((path) => !policy(path))).toEqual(open)
})

test('scripts that the checks start are found, but not the code or tests that they are given', () => {
  const files = ['scripts/test.sh', 'tools/run.js', 'index.js', 'test.js', 'ci/all.sh', 'bin/verify']
  const commands =
    'sh scripts/test.sh && eslint index.js && node --check index.js\nnode --no-warnings tools/run.js\nnode test.js\n./bin/verify'
  expect(new Set(scriptsStartedBy(commands, 'test:\n\t./ci/all.sh', files))).toEqual(
    new Set(['scripts/test.sh', 'ci/all.sh', 'tools/run.js', 'bin/verify']),
  )
})

test('test files are told from code', () => {
  const tests = [
    'test/a.js',
    'src/a.test.ts',
    'pkg/a_test.go',
    'test_a.py',
    'src/__tests__/a.tsx',
    'test.js',
    'src/ATest.java',
    'xmltest.cpp',
  ]
  expect([...tests, 'src/latest.js', 'latest.c', 'src/contest/a.py', 'src/lib.rs'].filter(isTestFile)).toEqual(tests)
})

test('deleted, removed and skipped tests are flagged', () => {
  const edit = (path, added, removed, deleted = false) => ({ path, added, removed, deleted })
  expect(
    weakenedTests([
      edit('test/a.js', '', "test('a')", true),
      edit('test/b.js', "it.skip('b')", "it('b')"),
      edit('tests/test_c.py', '', 'def test_c():'),
      edit('test/d.js', "test('d', better)", "test('d', worse)"),
      edit('src/e.js', 'stream.skip(2)', ''),
    ]),
  ).toEqual([
    'It deletes the test file `test/a.js`.',
    'It skips tests in `test/b.js`.',
    'It removes tests from `tests/test_c.py`.',
  ])
})

test('a commit message gives back its account, and only its own stamp', () => {
  const ours = stamp({ mode: 'feature', name: 'a', keys: ['k'] }, 'checks')
  const title = conventionalTitle({ type: 'fix', title: 'feat: page the list.' })
  const commitText = { title, summary: 'A long summary. '.repeat(12).trim(), caveats: ['It skips tests.'] }
  expect(title).toBe('fix: page the list')
  expect(parseCommitMessage(commitMessage(commitText, ours))).toEqual(commitText)
  const forged = commitMessage(
    { ...commitText, summary: `x\n\nAeon-Work: ${JSON.stringify({ ...ours, keys: ['z'] })}` },
    ours,
  )
  expect(stampOfCommit(forged)).toEqual(ours)
})
