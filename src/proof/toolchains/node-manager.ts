import type { PackageJson } from './package-json.js'
import type { Project } from './project.js'
import { readFirst } from './project.js'

export interface NodeManager {
  tool: 'npm' | 'pnpm' | 'yarn' | 'bun'
  /** Undefined where any will do. */
  version?: string
  setup: string
  reinstall: string
}

/** By `packageManager`, and else by the lockfile. */
export async function nodeManager(project: Project, { packageManager = '' }: PackageJson): Promise<NodeManager> {
  const has = (...names: string[]): boolean => names.some((name) => project.files.includes(name))
  const [, named, pinned] = /^(npm|pnpm|yarn|bun)@(\d[\w.-]*)?/.exec(packageManager) ?? []
  const is = (tool: string, ...files: string[]): boolean => (named ? named === tool : has(...files))
  if (is('pnpm', 'pnpm-lock.yaml', 'pnpm-workspace.yaml')) {
    const format = /^lockfileVersion: '?(\d+)/.exec(await readFirst(project, 'pnpm-lock.yaml'))?.[1]
    return {
      tool: 'pnpm',
      // Each major version refuses older lockfiles.
      version: pinned ?? { 5: '7', 6: '8' }[format ?? ''],
      setup: `pnpm install ${format || has('pnpm-lock.yaml') ? '--frozen-lockfile' : '--no-frozen-lockfile'}`,
      reinstall: 'pnpm install --no-frozen-lockfile --ignore-scripts --ignore-pnpmfile',
    }
  }
  if (is('yarn', 'yarn.lock')) {
    const settings = await readFirst(project, '.yarnrc.yml')
    if (!has('.yarnrc.yml') && !/^[2-9]/.test(pinned ?? '')) {
      // Yarn 1 alone refuses a dependency that asks for another Node, even a release tool that no test loads.
      const install = 'yarn install --ignore-engines'
      const setup = `${install} --frozen-lockfile`
      return { tool: 'yarn', version: pinned, setup, reinstall: `${install} --ignore-scripts` }
    }
    // This linker makes hard links to Yarn's own folder, which fails if that is in the home: the tree is another mount.
    const yarn = /^nodeLinker: *["']?pnpm/m.test(settings) ? 'YARN_GLOBAL_FOLDER="$PWD/.yarn/global" yarn' : 'yarn'
    return {
      tool: 'yarn',
      // Any Yarn hands over to one that is committed.
      version: /^yarnPath:/m.test(settings) ? undefined : (pinned ?? '4'),
      setup: `${yarn} install ${has('yarn.lock') ? '--immutable' : '--no-immutable'}`,
      reinstall: `${yarn} install --no-immutable --mode=skip-build`,
    }
  }
  if (is('bun', 'bun.lock', 'bun.lockb') || (!named && has('bunfig.toml') && !has('package-lock.json'))) {
    const version = pinned ?? /^\d[\w.-]*/.exec(await readFirst(project, '.bun-version'))?.[0]
    return { tool: 'bun', version, setup: 'bun install', reinstall: 'bun install --ignore-scripts' }
  }
  const locked = has('package-lock.json', 'npm-shrinkwrap.json')
  const install = `npm install${locked ? '' : ' --no-package-lock'}`
  return { tool: 'npm', setup: locked ? 'npm ci' : install, reinstall: `${install} --ignore-scripts` }
}
