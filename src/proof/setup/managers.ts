import { posix } from 'node:path'
import { quote } from '../../workspace/quote.js'
import type { Shell } from '../../workspace/sandbox/sandbox.js'
import { isTestFile } from '../test-files.js'
import { nodeManager } from '../toolchains/node-manager.js'
import { readPackageJson } from '../toolchains/package-json.js'
import type { Project } from '../toolchains/project.js'
import { projectIn, readFirst } from '../toolchains/project.js'
import { wordsOf } from './programs.js'

export const NOT_OBTAINED = 'Could not install the package manager'

const TOOLS = '$HOME/.tools'

const fromNpm = (name: string, version: string): string =>
  `npm install --global --force --prefix "${TOOLS}" ${quote(`${name}@${version}`)}`

const fromPyPi = (name: string, version = ''): string =>
  `python3 -m venv "${TOOLS}/${name}" && "${TOOLS}/${name}/bin/pip" install --quiet ${quote(version ? `${name}==${version}` : name)} && ln -sf "${TOOLS}/${name}/bin/${name}" "${TOOLS}/bin"`

/** How each package manager is installed, from its makers' own package. */
const INSTALLERS: Record<string, (version: string | undefined) => string> = {
  // Later versions need a newer Node than many repos run on.
  pnpm: (version = '10') => fromNpm('pnpm', version),
  yarn: (version = '1') => fromNpm(/^1\b/.test(version) ? 'yarn' : '@yarnpkg/cli-dist', version),
  bun: (version = 'latest') => fromNpm('bun', version),
  deno: (version = 'latest') => fromNpm('deno', version),
  bundle: () => `gem install --no-document bundler`,
  ...Object.fromEntries(
    ['uv', 'poetry', 'pipenv', 'pdm', 'hatch'].map((name) => [name, (version?: string) => fromPyPi(name, version)]),
  ),
}

/** A shell that finds the package managers which setup obtained, and in which gems can be installed. */
export function withManagers(shell: Shell): Shell {
  const exports = `export GEM_HOME="\${GEM_HOME:-${TOOLS}}" PATH="${TOOLS}/bin:$PATH"`
  return { ...shell, run: (command, options) => shell.run(`${exports}; ${command}`, options) }
}

/** A script that installs each package manager which `script` names, unless the right version is there. '' if it names none. */
export async function obtainManagers(script: string, project: Project): Promise<string> {
  const words = wordsOf(script)
  const wanted = Object.entries(INSTALLERS).filter(([name]) => words.has(name))
  const steps = wanted.map(async ([name, install]) => {
    const version = await pinnedVersion(name, project)
    const isThere = version
      ? `${name} --version 2>/dev/null | grep -qE ${quote(`(^| )${version}([^0-9]|$)`)}`
      : `command -v ${name} >/dev/null`
    return `{ ${isThere} || { ${install(version)}; } || { echo '${NOT_OBTAINED} ${name}'; false; }; }`
  })
  // `cd` leaves the repo, whose settings (such as `packageManager`) can make `--version` report another version.
  return wanted.length > 0 ? `(mkdir -p "${TOOLS}/bin" && cd && ${(await Promise.all(steps)).join(' && ')})` : ''
}

async function pinnedVersion(name: string, project: Project): Promise<string | undefined> {
  if (name === 'uv') {
    const settings = await readFirst(project, 'uv.toml', 'pyproject.toml')
    return /^required-version *= *["'](?:==)?(\d[\d.]*)["']/m.exec(settings.split('[tool.uv]').at(-1) ?? '')?.[1]
  }
  if (name === 'poetry') return /by Poetry (\d[\d.]*\d)/.exec(await readFirst(project, 'poetry.lock'))?.[1]
  if (name === 'deno') return /\d[\d.]*/.exec(await readFirst(project, '.dvmrc'))?.[0]
  const manifests = project.files.filter((file) => posix.basename(file) === 'package.json' && !isTestFile(file))
  for (const folder of manifests.map(posix.dirname).sort((a, b) => a.length - b.length)) {
    const own = projectIn(project, folder === '.' ? '' : folder)
    const manifest = await readPackageJson(own)
    const manager = manifest && (await nodeManager(own, manifest))
    if (manager?.tool === name) return manager.version
  }
  return undefined
}
