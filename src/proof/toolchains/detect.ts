import { posix } from 'node:path'
import { z } from 'zod'
import { parseJson } from '../../core/json.js'

/** How to install a repo's packages and run its checks. */
export interface Commands {
  setup: string | undefined
  check: string | undefined
  /** The checks lint or build, and run no tests, so they cannot show whether a bug is there. */
  lintOnly?: boolean
  /** The programs that they start, so that a missing one can be named early. */
  programs: string[]
}

/** A commit's files. Commands come from the base commit, never from the model or from a pull request's head. */
export interface Project {
  files: string[]
  read(path: string): Promise<string>
}

type Detector = (project: Project) => Promise<Commands | undefined>

const manifestSchema = z.object({
  packageManager: z.string().optional(),
  scripts: z.record(z.string(), z.unknown()).optional(),
})

export async function readPackageJson({ files, read }: Project): Promise<z.infer<typeof manifestSchema> | undefined> {
  return files.includes('package.json')
    ? (parseJson((await read('package.json')).trim(), manifestSchema) ?? {})
    : undefined
}

export async function readMakefile({ files, read }: Project): Promise<string> {
  const makefile = ['GNUmakefile', 'makefile', 'Makefile'].find((name) => files.includes(name))
  return makefile ? read(makefile) : ''
}

const BUILDS_CODE = /build|compile|bundle|\b(?:tsc|tshy|tsup|tsdown|rollup|babel|webpack|swc|make|gulp)\b/
const INSTALLS_HOOKS = /husky|lefthook|hooks|pre-commit/i

const node: Detector = async (project) => {
  const manifest = await readPackageJson(project)
  if (!manifest) return undefined
  const { packageManager = '', scripts = {} } = manifest
  const has = (file: string): boolean => project.files.includes(file)
  let tool = 'npm'
  let setup = has('package-lock.json') || has('npm-shrinkwrap.json') ? 'npm ci' : 'npm install --no-package-lock'
  if (has('pnpm-lock.yaml') || packageManager.startsWith('pnpm@')) {
    tool = 'pnpm'
    setup = `pnpm install ${has('pnpm-lock.yaml') ? '--frozen-lockfile' : '--no-frozen-lockfile'}`
  } else if (has('yarn.lock') || packageManager.startsWith('yarn@')) {
    tool = 'yarn'
    setup = `yarn install ${has('.yarnrc.yml') || /^yarn@[2-9]/.test(packageManager) ? '--immutable' : '--frozen-lockfile'}`
  }
  const defined = (name: string): boolean =>
    typeof scripts[name] === 'string' && !/no test specified/.test(scripts[name])
  const test = ['test', 'test:ci', 'test:unit'].find(defined)
  const runByTest = (name: string): boolean => `${scripts[`pre${test}`]} ${scripts[`${test}`]}`.includes(`run ${name}`)
  // An audit needs the network, and turns red when an advisory appears, whatever the change.
  const audited = tool === 'npm' && /\baud(?:it)?\b/.test(String(scripts.posttest))
  const plainTest = audited ? 'npm run --if-present pretest && npm test --ignore-scripts' : `${tool} test`
  const command = (name: string): string => (name === 'test' ? plainTest : `${tool} run ${name}`)
  const linters = ['typecheck', 'type-check', 'lint'].filter((name) => defined(name) && !runByTest(name))
  const checks = [...(test ? [test] : []), ...linters]
  // What installing builds is built from the base. Unless it is built again, the checks never meet the change.
  // `prepare` is there to build, where `postinstall` more often downloads.
  const mayBuild = (name: string, script: string): boolean =>
    BUILDS_CODE.test(script) || (name === 'prepare' && !INSTALLS_HOOKS.test(script))
  const builds = ['postinstall', 'prepare'].filter((name) => defined(name) && mayBuild(name, String(scripts[name])))
  const check = checks.length > 0 ? [...builds, ...checks].map(command).join(' && ') : undefined
  return { setup, check, lintOnly: !test, programs: ['node', tool] }
}

const python: Detector = async ({ files, read }) => {
  const requirements = files.filter((file) =>
    /^(?:(?:dev|test)-)?requirements(?:[-_/](?:dev|tests?))?\.txt$/.test(file),
  )
  const manifests = files.filter((file) => ['pyproject.toml', 'setup.py', 'setup.cfg', 'tox.ini'].includes(file))
  const tests = files.filter((file) => /^(?:test_.*|.*_test|tests?)\.py$/.test(posix.basename(file)))
  const loose = !files.some((file) => ['package.json', 'go.mod', 'Cargo.toml'].includes(file)) && tests.length > 0
  if (requirements.length + manifests.length === 0 && !loose) return undefined
  const declared = (await Promise.all([...requirements, ...manifests].map(read))).join('\n')
  const sample = (await Promise.all(tests.slice(0, 5).map(read))).join('\n')
  const pytest = /pytest/.test(declared + sample) || !/\bunittest\b|TestCase/.test(sample)
  const folder = ['tests', 'test'].find((name) => tests.some((file) => file.startsWith(`${name}/`)))
  const discover = folder && !files.includes(`${folder}/__init__.py`) ? ` discover -s ${folder}` : ''
  const run = (interpreter: string): string | undefined =>
    tests.length === 0 ? undefined : `${interpreter} -m ${pytest ? 'pytest' : `unittest${discover}`}`
  const undeclared = pytest && tests.length > 0
  if (files.includes('uv.lock')) {
    const setup = `uv sync --frozen --all-extras${undeclared && !/pytest/.test(declared) ? ' && uv pip install pytest' : ''}`
    return { setup, check: run('.venv/bin/python'), programs: ['uv'] }
  }
  const extras = ['test', 'tests', 'testing', 'dev'].filter((name) => new RegExp(`^${name} *=`, 'm').test(declared))
  // Editable, so that the checks import the work tree's code and not a copy from before the change.
  const installable = files.includes('setup.py') || /^\[(?:project|build-system|tool\.poetry)\]/m.test(declared)
  const packages = [
    ...requirements.map((file) => `-r ${file}`),
    ...(installable ? [`-e '.${extras.length > 0 ? `[${extras}]` : ''}'`] : []),
    ...(undeclared ? ['pytest'] : []),
  ]
  if (packages.length === 0) return { setup: undefined, check: run('python3'), programs: ['python3'] }
  const setup = `python3 -m venv .venv && .venv/bin/python -m pip install ${packages.join(' ')}`
  return { setup, check: run('.venv/bin/python'), programs: ['python3'] }
}

const go: Detector = async ({ files }) =>
  files.includes('go.mod') ? { setup: 'go mod download', check: 'go test ./...', programs: ['go'] } : undefined

const cargo: Detector = async ({ files }) => {
  if (!files.includes('Cargo.toml')) return undefined
  const setup = files.includes('Cargo.lock') ? 'cargo fetch --locked' : 'cargo fetch'
  return { setup, check: 'cargo test --workspace --offline', programs: ['cargo'] }
}

const make: Detector = async (project) => {
  const rules = await readMakefile(project)
  const target = ['test', 'check'].find((name) => new RegExp(`^${name}\\s*:(?!=)`, 'm').test(rules))
  return target ? { setup: undefined, check: `make ${target}`, programs: ['make'] } : undefined
}

/** Every toolchain at the repo's root takes part. Make stands in when none of them runs tests. */
export async function detectCommands(project: Project): Promise<Commands> {
  const detected = await Promise.all([node, python, go, cargo].map((detect) => detect(project)))
  const toolchains = detected.filter((commands) => commands !== undefined)
  const runsTests = ({ check, lintOnly }: Commands): boolean => check !== undefined && !lintOnly
  const fallback = toolchains.some(runsTests) ? undefined : await make(project)
  const chosen = toolchains.some(runsTests)
    ? toolchains.filter(({ check }) => check)
    : [...toolchains, ...(fallback ? [fallback] : [])]
  const chain = (key: 'setup' | 'check'): string | undefined =>
    chosen.flatMap((commands) => commands[key] ?? []).join(' && ') || undefined
  const programs = chosen.flatMap((commands) => commands.programs)
  return { setup: chain('setup'), check: chain('check'), lintOnly: !chosen.some(runsTests), programs }
}
