import { posix } from 'node:path'
import type { Detector } from './project.js'

export const python: Detector = async ({ files, read }) => {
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
  const run = (interpreter: string): string[] =>
    tests.length === 0 ? [] : [`${interpreter} -m ${pytest ? 'pytest' : `unittest${discover}`}`]
  const undeclared = pytest && tests.length > 0
  if (files.includes('uv.lock')) {
    const setup = `uv sync --frozen --all-extras${undeclared && !/pytest/.test(declared) ? ' && uv pip install pytest' : ''}`
    return { setup, tests: run('.venv/bin/python'), linters: [], programs: ['uv'] }
  }
  const extras = ['test', 'tests', 'testing', 'dev'].filter((name) => new RegExp(`^${name} *=`, 'm').test(declared))
  // Editable, so that the checks import the work tree's code and not a copy from before the change.
  const installable = files.includes('setup.py') || /^\[(?:project|build-system|tool\.poetry)\]/m.test(declared)
  const packages = [
    ...requirements.map((file) => `-r ${file}`),
    ...(installable ? [`-e '.${extras.length > 0 ? `[${extras}]` : ''}'`] : []),
    ...(undeclared ? ['pytest'] : []),
  ]
  if (packages.length === 0) return { setup: undefined, tests: run('python3'), linters: [], programs: ['python3'] }
  const setup = `python3 -m venv .venv && .venv/bin/python -m pip install ${packages.join(' ')}`
  return { setup, tests: run('.venv/bin/python'), linters: [], programs: ['python3'] }
}
