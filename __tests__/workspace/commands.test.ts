import { expect, test } from 'vitest'
import { detectCommands } from '../../src/proof/toolchains/detect.js'
import { checkLine } from '../../src/proof/toolchains/project.js'

const pkg = (scripts, more = {}) => JSON.stringify({ scripts, ...more })
const VENV = 'python3 -m venv .venv && .venv/bin/python -m pip install'
const UNITTEST = 'import unittest'

test.each([
  [
    'npm',
    { 'package.json': pkg({ test: 'x', lint: 'y' }), 'package-lock.json': '' },
    'npm ci',
    'npm test && npm run lint',
  ],
  [
    'npm, no lockfile, BOM',
    { 'package.json': `\ufeff${pkg({ test: 'x' })}` },
    'npm install --no-package-lock',
    'npm test',
  ],
  [
    'lint inside test',
    { 'package.json': pkg({ pretest: 'npm run lint', test: 'x', lint: 'y' }), 'package-lock.json': '' },
    'npm ci',
    'npm test',
  ],
  [
    "npm's placeholder",
    { 'package.json': pkg({ test: 'echo "Error: no test specified" && exit 1' }), 'package-lock.json': '' },
    'npm ci',
    undefined,
  ],
  [
    'pnpm',
    { 'package.json': pkg({ test: 'x', typecheck: 'y' }), 'pnpm-lock.yaml': '' },
    'pnpm install --frozen-lockfile',
    'pnpm test && pnpm run typecheck',
  ],
  ['yarn 1', { 'package.json': pkg({ test: 'x' }), 'yarn.lock': '' }, 'yarn install --frozen-lockfile', 'yarn test'],
  [
    'yarn 4',
    { 'package.json': pkg({ test: 'x' }, { packageManager: 'yarn@4.1.0' }), 'yarn.lock': '' },
    'yarn install --immutable',
    'yarn test',
  ],
  [
    'uv',
    { 'pyproject.toml': 'dev = ["pytest"]', 'uv.lock': '', 'tests/test_a.py': '' },
    'uv sync --frozen --all-extras',
    '.venv/bin/python -m pytest',
  ],
  [
    'pip',
    { 'requirements.txt': 'flask', 'tests/test_a.py': 'def test_a(): pass' },
    `${VENV} -r requirements.txt pytest`,
    '.venv/bin/python -m pytest',
  ],
  [
    'a Python package',
    { 'pyproject.toml': '[project]\n[project.optional-dependencies]\ntest = ["pytest"]', 'tests/test_a.py': '' },
    `${VENV} -e '.[test]' pytest`,
    '.venv/bin/python -m pytest',
  ],
  ['plain unittest', { 'a.py': '', 'tests/test_a.py': UNITTEST }, undefined, 'python3 -m unittest discover -s tests'],
  ['unittest in a package', { 'tests/__init__.py': '', 'tests/test_a.py': UNITTEST }, undefined, 'python3 -m unittest'],
  [
    'Go, with npm only for tooling',
    { 'go.mod': '', 'package.json': '{}' },
    'go mod download && { go test -exec=true ./... || true; }',
    'go test ./...',
  ],
  [
    'an audit after the tests',
    { 'package.json': pkg({ test: 'x', posttest: 'npm audit' }), 'package-lock.json': '' },
    'npm ci',
    'npm run --if-present pretest && npm test --ignore-scripts',
  ],
  [
    'a build on install',
    {
      'package.json': pkg({ 'test:unit': 'x', prepare: 'cp -r src dist', postinstall: 'playwright install' }),
      'package-lock.json': '',
    },
    'npm ci',
    'npm run prepare && npm run test:unit',
  ],
  [
    'tests only in Make',
    { 'package.json': pkg({ lint: 'x' }), 'package-lock.json': '', Makefile: 'test:\n' },
    'npm ci',
    'npm run lint && make test',
  ],
  [
    'hooks on install',
    { 'package.json': pkg({ test: 'x', prepare: 'husky' }), 'package-lock.json': '' },
    'npm ci',
    'npm test',
  ],
  [
    'Cargo',
    { 'Cargo.toml': '', 'Cargo.lock': '' },
    'cargo fetch --locked && { cargo test --workspace --offline --no-run || true; }',
    'cargo test --workspace --offline',
  ],
  ['Make', { Makefile: 'all:\n\tcc a.c\ncheck: all\n\t./a.out\n' }, undefined, 'make check'],
  ['nothing', { 'README.md': '' }, undefined, undefined],
])('%s', async (_, files, setup, check) => {
  const commands = await detectCommands({ files: Object.keys(files), read: async (path) => files[path] })
  expect([commands.setup, checkLine(commands)]).toEqual([setup, check])
})
