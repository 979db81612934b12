import { posix } from 'node:path'
import type { Commands, Detector } from './project.js'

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
  const runner = isDjango ? 'manage.py test' : `-m ${pytest ? 'pytest' : `unittest${discover}`}`
  const install = installer(files, requirements, declared, testFiles.length > 0 && runner === '-m pytest')
  return { ...install, tests: testFiles.length > 0 ? [`${install.setup ? VENV_PYTHON : 'python3'} ${runner}`] : [] }
}

function installer(files: string[], requirements: string[], declared: string, pytest: boolean): Partial<Commands> {
  const groups = forTests(/^\[dependency-groups\]([\s\S]*?)(?=^\[|$(?![\s\S]))/m.exec(declared)?.[1] ?? '')
  const groupFlags = groups.map((name) => ` --group ${name}`).join('')
  if (files.includes('uv.lock')) {
    const sync = `uv sync --all-extras${groupFlags}`
    return {
      setup: `${sync} --frozen${pytest && !/pytest/.test(declared) ? ' && uv pip install pytest' : ''}`,
      reinstall: `${sync} --inexact --no-install-workspace --no-build`,
    }
  }
  const venv = 'python3 -m venv .venv'
  const pip = `${VENV_PYTHON} -m pip install`
  const listed = requirements.map((file) => `-r ${file}`)
  const sources = [...listed, ...(/^\[project\]/m.test(declared) ? ['-r pyproject.toml'] : [])]
  // Building a package from source runs its code. Unlike pip, uv can read pyproject.toml without building.
  const reinstall = sources.length > 0 ? `uv pip install --no-build ${sources.join(' ')}${groupFlags}` : undefined
  // Both use a `.venv` that is there already.
  const manager =
    files.includes('poetry.lock') || /^\[tool\.poetry(?:\]|\.group)/m.test(declared)
      ? 'poetry install --all-extras'
      : files.includes('Pipfile') && 'pipenv install --dev'
  if (manager) {
    const undeclared = pytest && !/pytest/.test(declared)
    return { setup: `${venv} && ${manager}${undeclared ? ` && ${pip} pytest` : ''}`, reinstall }
  }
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

/** The extras or groups that tests need. `dev` often brings much more, so it is the last resort. */
function forTests(text: string): string[] {
  const named = (names: string[]): string[] =>
    names.filter((name) => new RegExp(`^\\s*${name} *= *(?:\\[|$)|["']${name}["']: *\\[`, 'm').test(text))
  const own = named(['test', 'tests', 'testing'])
  return own.length > 0 ? own : named(['dev'])
}
