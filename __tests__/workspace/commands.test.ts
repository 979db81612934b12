import { expect, test } from 'vitest'
import { checkScripts } from '../../src/change/policy/check-scripts.js'
import { causeIn } from '../../src/proof/setup/causes.js'
import { obtainManagers } from '../../src/proof/setup/managers.js'
import { explainMissing } from '../../src/proof/setup/programs.js'
import { checksFor } from '../../src/proof/toolchains/affected.js'
import { combine, findParts } from '../../src/proof/toolchains/detect.js'
import { withGiven } from '../../src/proof/toolchains/given.js'
import { checkLine } from '../../src/proof/toolchains/project.js'

const pkg = (scripts, more = {}) => JSON.stringify({ scripts, ...more })
const VENV = 'python3 -m venv .venv && .venv/bin/python -m pip install'
const UNITTEST = 'import unittest'
const projectOf = (files) => ({ files: Object.keys(files), read: async (path) => files[path] })
const detect = async (files) => combine(await findParts(projectOf(files)), projectOf(files))
const LOCKED = { 'package-lock.json': '' }
const GO = 'go mod download && { go test -exec=true ./... || true; }'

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
  [
    'yarn 1',
    { 'package.json': pkg({ test: 'x' }), 'yarn.lock': '' },
    'yarn install --ignore-engines --frozen-lockfile',
    'yarn test',
  ],
  [
    'yarn 4',
    { 'package.json': pkg({ test: 'x' }, { packageManager: 'yarn@4.1.0' }), 'yarn.lock': '' },
    'yarn install --immutable',
    'yarn test',
  ],
  [
    'uv',
    { 'pyproject.toml': 'dev = ["pytest"]', 'uv.lock': '', 'tests/test_a.py': '' },
    '{ uv sync --all-extras --frozen || uv sync; } && uv pip install pytest',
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
  [
    'Pipenv, with a test file that pytest would pass over',
    { Pipfile: '', 'tests.py': 'def test_a(): pass' },
    'python3 -m venv .venv && pipenv install --dev && .venv/bin/python -m pip install pytest',
    ".venv/bin/python -m pytest -o 'python_files=test*.py *_test.py'",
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
    'make test && npm run lint',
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
  [
    'lint inside test, by any spelling',
    {
      'package.json': pkg({ test: 'pnpm lint && run-s test:*', 'test:a': 'tsc', lint: 'y', typecheck: 'tsc' }),
      ...LOCKED,
    },
    'npm ci',
    'npm test',
  ],
  [
    'a build that the tests load',
    { 'package.json': pkg({ test: 'x', build: 'y' }, { main: 'dist/a.js' }), 'test/a.js': "require('..')", ...LOCKED },
    'npm ci',
    'npm run build && npm test',
  ],
  [
    'a build that they do not',
    {
      'package.json': pkg({ test: 'x', build: 'y' }, { main: 'dist/a.js' }),
      'test/a.js': "require('../src/a')",
      ...LOCKED,
    },
    'npm ci',
    'npm test',
  ],
  ['Bun', { 'package.json': pkg({ test: 'x' }), 'bun.lock': '' }, 'bun install', 'bun run test'],
  ["Bun's own runner", { 'package.json': '{}', 'bun.lock': '', 'a.test.ts': '' }, 'bun install', 'bun test'],
  ['Deno', { 'deno.json': '{}', 'a_test.ts': '' }, expect.stringContaining('deno install'), 'deno test --allow-all'],
  [
    'Maven beside Gradle',
    { 'pom.xml': '', 'build.gradle': '' },
    expect.stringMatching(/^mvn [^&]*$/),
    'mvn -B -o test',
  ],
  [
    'Gradle, with a module',
    {
      'settings.gradle.kts': '',
      gradlew: '',
      'gradle/wrapper/gradle-wrapper.jar': '',
      'a/build.gradle.kts': '',
      'a/src/test/A.kt': '',
    },
    expect.stringContaining('testClasses'),
    'bash gradlew --no-daemon --offline test',
  ],
  ['RSpec', { Gemfile: 'gem "rspec"', 'spec/a_spec.rb': '' }, 'bundle install', 'bundle exec rspec'],
  [
    'Rake',
    { Gemfile: 'gem "rake"', Rakefile: 'Rake::TestTask.new', 'test/a_test.rb': '' },
    'bundle install',
    'bundle exec rake test',
  ],
  [
    'PHP',
    { 'composer.json': '"phpunit/phpunit"', 'phpunit.xml.dist': '' },
    expect.stringMatching(/^composer install/),
    'vendor/bin/phpunit',
  ],
  [
    'PHPUnit that the manifest does not name',
    { 'composer.json': '{}', 'phpunit.xml': '' },
    'composer install --no-interaction --no-progress',
    'PATH=vendor/bin:$PATH phpunit',
  ],
  [
    'PHP, with a class map and a folder of its own for programs',
    { 'composer.json': '"phpunit/phpunit", "classmap": ["src"], "bin-dir": "bin/"', 'phpunit.xml': '' },
    expect.stringMatching(/^composer install/),
    'composer dump-autoload --no-interaction --no-scripts && bin/phpunit',
  ],
  [
    '.NET',
    { 'A.sln': '', 'test/A.Tests.csproj': '' },
    expect.stringMatching(/^dotnet restore A.sln/),
    'dotnet test A.sln --no-restore',
  ],
  [
    'CMake beside a Makefile',
    { 'CMakeLists.txt': 'option(A_BUILD_TESTS "" OFF)\nenable_testing()', Makefile: 'test:\n' },
    expect.stringContaining('cmake -S . -B build -DA_BUILD_TESTS=ON'),
    'cmake -S . -B build -DFETCHCONTENT_FULLY_DISCONNECTED=ON --no-warn-unused-cli && cmake --build build --parallel 4 && ctest --test-dir build',
  ],
  [
    'Poetry',
    { 'pyproject.toml': '[tool.poetry]\n[tool.poetry.group.test]\noptional = true', 'tests/test_a.py': '' },
    'python3 -m venv .venv && poetry install --all-extras --no-root --with test && { poetry install --only-root || true; } && .venv/bin/python -m pip install pytest',
    '.venv/bin/python -m pytest',
  ],
  [
    'a backend beside a frontend and an example',
    {
      ...{ 'back end/go.mod': '', 'back end/a_test.go': '', 'examples/a/go.mod': '', 'examples/a/a_test.go': '' },
      ...{ 'web/package.json': pkg({ test: 'x' }), 'web/package-lock.json': '', 'web/a.test.js': '' },
    },
    `(cd 'back end' && ${GO}) && (cd web && npm ci)`,
    "(cd 'back end' && go test ./...) && (cd web && npm test)",
  ],
  ['nothing', { 'README.md': '' }, undefined, undefined],
])('%s', async (_, files, setup, check) => {
  const commands = await detect(files)
  expect([commands.setup, checkLine(commands)]).toEqual([setup, check])
})

const member = (name, uses = []) => ({
  [`packages/${name}/package.json`]: pkg(
    { test: 'sh run.sh', build: 'x' },
    { name, main: 'dist/index.js', dependencies: Object.fromEntries(uses.map((other) => [other, '*'])) },
  ),
  [`packages/${name}/run.sh`]: '',
})
const WORKSPACE = {
  'package.json': pkg({ test: 'pnpm -r test' }),
  'pnpm-workspace.yaml': "packages:\n  - 'packages/*' # all\n  - '!packages/old'\ncatalog:\n  a: 1\n",
  ...member('app', ['core']),
  ...member('core'),
  ...member('lone'),
  ...member('old'),
}
const MODULES = { 'api/go.mod': 'replace lib => ../lib', 'lib/go.mod': '', 'cli/go.mod': '' }
const GO_MODULES = { ...MODULES, 'api/a_test.go': '', 'lib/a_test.go': '', 'cli/a_test.go': '' }

test.each([
  [WORKSPACE, ['packages/app/a.js', '.changeset/a.md'], 'core build, app test'],
  [WORKSPACE, ['packages/core/a.js'], 'core build, app test, core test'],
  [WORKSPACE, ['packages/lone/a.js'], 'lone test'],
  [WORKSPACE, ['shared.js'], 'core build, app test, core test, lone test'],
  [GO_MODULES, ['lib/a.go'], 'api test, lib test'],
  [GO_MODULES, ['api/a.go'], 'api test'],
])('a change is checked where it is and where that is used (%#)', async (files, changed, expected) => {
  const line = checkLine(checksFor(await detect(files), changed))
  const steps = [...line.matchAll(/(\w+) && [^)]*(test|build)/g)].map(([, name, step]) => `${name} ${step}`)
  expect(steps.join(', ')).toBe(expected)
})

test("the scripts that a package's tests start are protected", async () => {
  expect(await checkScripts(projectOf(WORKSPACE), '(cd packages/app && pnpm test)')).toEqual(['packages/app/run.sh'])
})

test('with no setup, Python is the one on PATH', async () => {
  const found = await detect({ 'requirements.txt': 'pytest', 'test_a.py': '' })
  expect(checkLine(withGiven(found, { setupCommand: 'none', testReports: [] }))).toBe('python3 -m pytest')
})

test.each([
  ['pnpm install', { 'package.json': pkg({}, { packageManager: 'pnpm@9.14.2+sha512.ab' }) }, ' pnpm@9.14.2;'],
  ['(cd a && pnpm install)', { 'a/package.json': '{}', 'a/pnpm-lock.yaml': "lockfileVersion: '6.0'" }, ' pnpm@8;'],
  ['yarn install', { 'package.json': pkg({}, { packageManager: 'yarn@4.1.0' }) }, ' @yarnpkg/cli-dist@4.1.0;'],
  ['uv sync', { 'pyproject.toml': '[tool.uv]\nrequired-version = "==0.9.1"' }, ' uv==0.9.1 '],
])('%s gets the version that the repo pins', async (command, files, wanted) => {
  expect(await obtainManagers(command, projectOf(files))).toContain(wanted)
})

test('a missing toolchain is named with its setup action, and a folder is no toolchain', () => {
  expect(explainMissing('bundle install', ['ruby', 'go'])).toMatch(/needs ruby, .*ruby\/setup-ruby/)
  expect(explainMissing('(cd go && npm ci)', ['go'])).toBeUndefined()
})

test.each([
  ['npm error code ERESOLVE', /legacy-peer-deps/],
  ['npm error code E401', /refused the login/],
  ["ERROR: Package 'a' requires a different Python: 3.11.7 not in '>=3.13'", /another version/],
  ['Failed to open stream: Cannot connect to HTTPS server through proxy', /could not reach/],
  ['Bundler found conflicting requirements for the Ruby version:', /another version/],
  ['[56] Failure when receiving data from the peer (CONNECT tunnel failed, response 502)', /could not reach/],
  ['sh: 1: protoc: not found', /has no protoc/],
])('%s has its cause told', (output, cause) => expect(causeIn(output)).toMatch(cause))
