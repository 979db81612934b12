import { posix } from 'node:path'
import picomatch from 'picomatch'
import { stringsIn } from '../../core/json.js'
import { withDependencies } from './affected.js'
import type { PackageChecks } from './node-package.js'
import { packageChecks, testScriptOf } from './node-package.js'
import type { PackageJson } from './package-json.js'
import { builtEntries, dependenciesOf, readPackageJson, scriptOf } from './package-json.js'
import type { Commands, Project } from './project.js'
import { projectIn, readFirst, runIn } from './project.js'

interface Member {
  folder: string
  manifest: PackageJson
  checks: PackageChecks
  /** Others can load it only once it is built. */
  isBuilt: boolean
}

/** The checks of each package in a workspace, after the builds that they need. Undefined if none has tests. */
export async function workspaceChecks(
  tool: string,
  rootManifest: PackageJson,
  project: Project,
  root: PackageChecks,
): Promise<Partial<Commands> | undefined> {
  const members: Member[] = []
  for (const folder of await memberFolders(rootManifest, project)) {
    const own = projectIn(project, folder)
    const manifest = (await readPackageJson(own)) ?? { scripts: {} }
    const checks = await packageChecks(tool, manifest, own, testScriptOf(manifest))
    const isBuilt = scriptOf(manifest, 'build') !== '' && builtEntries(manifest, own).length > 0
    members.push({ folder, manifest, checks, isBuilt })
  }
  const byName = new Map(members.map((member) => [member.manifest.name, member]))
  const uses = ({ manifest }: Member): Member[] => dependenciesOf(manifest).flatMap((name) => byName.get(name) ?? [])
  const scopes: Commands['scopes'] = {}
  const lists = { builds: new Set(root.builds), tests: new Set<string>(), linters: new Set(root.linters) }
  for (const member of members.filter(({ checks }) => checks.tests.length > 0)) {
    const needed = withDependencies(member, uses)
    const add = (kind: keyof PackageChecks, { folder }: Member, commands: string[]): void => {
      for (const command of commands.map((command) => runIn(folder, command))) {
        lists[kind].add(command)
        // The root's linters run for every change, and may need any build.
        if (kind === 'builds' && root.linters.length > 0) continue
        scopes[command] = [...new Set([...(scopes[command] ?? []), ...needed.map((other) => other.folder)])]
      }
    }
    for (const other of needed) {
      const { builds } = other.checks
      add('builds', other, builds.length === 0 && other.isBuilt && other !== member ? [`${tool} run build`] : builds)
    }
    add('tests', member, member.checks.tests)
    if (root.linters.length === 0) add('linters', member, member.checks.linters)
  }
  if (lists.tests.size === 0) return undefined
  return { builds: [...lists.builds], tests: [...lists.tests], linters: [...lists.linters], scopes }
}

async function memberFolders({ workspaces }: PackageJson, project: Project): Promise<string[]> {
  const yaml = (await readFirst(project, 'pnpm-workspace.yaml')).replace(/(?:^|\s)#.*/gm, '')
  const listed = /^packages:([\s\S]*?)(?=^\w|$(?![\s\S]))/m.exec(yaml)?.[1]?.match(/[^\s"',[\]-][^\s"',[\]]*/g)
  const globs = listed ?? stringsIn(Array.isArray(workspaces) ? workspaces : Object(workspaces).packages)
  const matcher = (some: string[]): ((folder: string) => boolean) =>
    picomatch(some.filter(Boolean).map((glob) => posix.normalize(glob.replace(/^!/, '')).replace(/\/$/, '')))
  const isMember = matcher(globs.filter((glob) => !glob.startsWith('!')))
  const isLeftOut = matcher(globs.filter((glob) => glob.startsWith('!')))
  return project.files
    .filter((file) => file.endsWith('/package.json'))
    .map(posix.dirname)
    .filter((folder) => isMember(folder) && !isLeftOut(folder))
}
