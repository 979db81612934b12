import { posix } from 'node:path'
import type { Commands, Detector } from './project.js'
import { ifItCan } from './project.js'
import { reinstallWithUv } from './python-reinstall.js'

export const VENV_PYTHON = '.venv/bin/python'

const REQUIREMENTS =
  /^(?:(?:dev|tests?)[-_]requirements|requirements(?:[-_./](?:dev|tests?|testing))?|tests?\/requirements)\.txt$/
const MANIFESTS = ['pyproject.toml', 'setup.py', 'setup.cfg', 'tox.ini', 'Pipfile']
const TEST_FILE = /^(?:test_.*|.*_test|tests?)\.py$/
const OTHER_MANIFEST = /^(?:[^/]+\/)?(?:package\.json|go\.mod|Cargo\.toml|pyproject\.toml|setup\.py|requirements\.txt)$/

export const python: Detector = async ({ files, read }) => {
  const requirements = files.filter((file) => REQUIREMENTS.test(file))
  const manifests = files.filter((file) => MANIFESTS.includes(file))
  const testFiles = files.filter((file) => TEST_FILE.test(posix.basename(file)))
  const loose = testFiles.length > 0 && !files.some((file) => OTHER_MANIFEST.test(file))
  if (requirements.length + manifests.length === 0 && !loose) return undefined
  const declared = (await Promise.all([...requirements, ...manifests].map(read))).join('\n')
  const sample = (await Promise.all(testFiles.slice(0, 5).map(read))).join('\n')
  const pytest = /pytest/.test(declared + sample) || !/\bunittest\b|TestCase/.test(sample)
  const folder = ['tests', 'test'].find((name) => testFiles.some((file) => file.startsWith(`${name}/`)))
  const discover = folder && !files.includes(`${folder}/__init__.py`) ? ` discover -s ${folder}` : ''
  const isDjango = files.includes('manage.py') && !/pytest/.test(declared)
  // By default, pytest passes over `test.py` and `tests.py`.
  const isUnseen = /def test/.test(sample) && testFiles.every((file) => /(?:^|\/)tests?\.py$/.test(file))
  const patterns = isUnseen ? " -o 'python_files=test*.py *_test.py'" : ''
  const runner = isDjango ? 'manage.py test' : `-m ${pytest ? `pytest${patterns}` : `unittest${discover}`}`
  const install = installer(files, requirements, declared, testFiles.length > 0 && pytest && !isDjango)
  return { ...install, tests: testFiles.length > 0 ? [`${install.setup ? VENV_PYTHON : 'python3'} ${runner}`] : [] }
}

function installer(files: string[], requirements: string[], declared: string, pytest: boolean): Partial<Commands> {
  const groups = forTests(table(declared, 'dependency-groups'))
  const groupFlags = groups.map((name) => ` --group ${name}`).join('')
  // A manifest may name pytest only in its settings, or in a group that is not installed. If it is there, this keeps it.
  const thenPytest = (install: string): string => (pytest ? ` && ${install} pytest` : '')
  if (files.includes('uv.lock')) {
    const extraFlags = forTests(table(declared, 'project.optional-dependencies')).map((name) => ` --extra ${name}`)
    const all = `uv sync --all-extras${groupFlags}`
    const few = `uv sync${extraFlags.join('')}${groupFlags}`
    const safely = '--inexact --no-install-workspace --no-build'
    // Extras may conflict or need a system library, and a frozen lockfile's addresses pass a mirror by.
    return {
      setup: `{ ${all} --frozen || ${few}; }${thenPytest('uv pip install')}`,
      reinstall: `{ ${all} ${safely} || ${few} ${safely}; }`,
    }
  }
  const venv = 'python3 -m venv .venv'
  const pip = `${VENV_PYTHON} -m pip install`
  const listed = requirements.map((file) => `-r ${file}`)
  const reinstall = reinstallWithUv(requirements, /^\[project\]/m.test(declared), groupFlags)
  // Both use a `.venv` that is there already.
  const manager =
    files.includes('poetry.lock') || /^\[tool\.poetry(?:\]|\.group)/m.test(declared)
      ? poetryInstall(declared)
      : files.includes('Pipfile') && 'pipenv install --dev'
  if (manager) return { setup: `${venv} && ${manager}${thenPytest(pip)}`, reinstall }
  const extras = forTests(declared).filter((name) => !groups.includes(name))
  // Editable, so that the checks import the work tree's code and not a copy from before the change.
  const installable = files.includes('setup.py') || /^\[(?:project|build-system)\]/m.test(declared)
  const packages = [
    ...listed,
    ...(installable ? [`-e '.${extras.length > 0 ? `[${extras}]` : ''}'`] : []),
    ...(pytest ? ['pytest'] : []),
  ]
  if (packages.length === 0) return {}
  const newPip = groups.length > 0 ? `${pip} 'pip>=25.1' && ` : ''
  return { setup: `${venv} && ${newPip}${pip} ${packages.join(' ')}${groupFlags}`, reinstall }
}

function poetryInstall(declared: string): string {
  // A group has a table of its own to say that it is optional.
  const optional = [...declared.matchAll(/^\[tool\.poetry\.group\.(tests?|testing|dev)\]/gm)]
  const flags = optional.map(([, name]) => ` --with ${name}`).join('')
  // An application is often no package, which Poetry takes for an error.
  return `poetry install --all-extras --no-root${flags} && ${ifItCan('poetry install --only-root')}`
}

/** The lines of one TOML table. */
function table(text: string, name: string): string {
  return text.split(/^(?=\[)/m).find((part) => part.startsWith(`[${name}]`)) ?? ''
}

/** The extras or groups that tests need. `dev` often brings much more, so it is the last resort. */
function forTests(text: string): string[] {
  const named = (names: string[]): string[] =>
    names.filter((name) => new RegExp(`^\\s*${name} *= *(?:\\[|$)|["']${name}["']: *\\[`, 'm').test(text))
  const own = named(['test', 'tests', 'testing'])
  return own.length > 0 ? own : named(['dev'])
}
