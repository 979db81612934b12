import { posix } from 'node:path'
import { isCode, isTestFile } from '../test-files.js'
import { withDependencies } from './affected.js'
import { cargo, cmake, dotnet, go, gradle, maven } from './compiled.js'
import { make } from './make.js'
import { node } from './node.js'
import type { Commands, Detector, Project } from './project.js'
import { allChecks, ifItCan, NO_COMMANDS, projectIn, runIn } from './project.js'
import { python } from './python.js'
import { deno, php, ruby } from './scripting.js'

/** Those in one row would run the same tests, so only the first that finds any counts. */
const ECOSYSTEMS: Detector[][] = [[node, deno], [python], [go], [cargo], [maven, gradle], [ruby], [php], [dotnet]]
/** These often only wrap one of the above, or build a part of it. */
const FALLBACKS = [cmake, make]

const MANIFEST =
  /^(?:package\.json|deno\.jsonc?|pyproject\.toml|setup\.py|requirements\.txt|Pipfile|go\.mod|Cargo\.toml|pom\.xml|(?:build|settings)\.gradle(?:\.kts)?|Gemfile|composer\.json|CMakeLists\.txt|.+\.slnx?)$/
const NOT_THE_PRODUCT =
  /(?:^|\/)(?:[._][^/]*|docs?|website|examples?|samples?|demos?|templates?|bench(?:es|marks?)?|fuzz(?:ing)?|tests?|testdata|fixtures|e2e|vendor|third[-_]party|extern(?:al)?|deps|node_modules)(?:\/|$)/i
const MAX_DEPTH = 3
/** More are a collection of exercises or samples, and installing them all would take the run's time. */
const MAX_FOLDERS = 20

/** One ecosystem's project in one folder. */
export interface Part {
  folder: string
  ecosystem: Detector[]
  commands: Commands
}

/** The projects at the repo's root, and those in subfolders whose tests no project above them runs. */
export async function findParts(project: Project): Promise<Part[]> {
  const parts = await partsIn(project, '', ECOSYSTEMS)
  const root = [...parts]
  // A side project that cannot be installed shows as a red check, and does not stop the main one.
  const lenient = ({ commands, ...part }: Part): Part => ({
    ...part,
    commands: { ...commands, setup: commands.setup && root.some(runsTests) ? ifItCan(commands.setup) : commands.setup },
  })
  const folders = project.files
    .filter((file) => file.includes('/') && MANIFEST.test(posix.basename(file)))
    .map(posix.dirname)
    .filter((folder) => folder.split('/').length <= MAX_DEPTH && !NOT_THE_PRODUCT.test(folder))
  for (const folder of [...new Set(folders)].sort()) {
    const above = parts.filter((part) => runsTests(part) && (!part.folder || folder.startsWith(`${part.folder}/`)))
    // Only `go test ./...` stops at a project inside its own.
    const open = ECOSYSTEMS.filter((row) => row.includes(go) || !above.some(({ ecosystem }) => ecosystem === row))
    const found = await partsIn(project, folder, open, above.length === 0)
    const hasTests = projectIn(project, folder).files.some((file) => isTestFile(file) || file.endsWith('.rs'))
    if (hasTests) parts.push(...found.filter(runsTests).map(lenient))
  }
  return new Set(parts.map(({ folder }) => folder)).size > MAX_FOLDERS ? root : parts
}

/** The commands of all the parts, to be run from the repo's root. */
export async function combine(parts: Part[], project: Project): Promise<Commands> {
  const uses = new Map(
    await Promise.all(parts.map(async (part) => [part, await usedBy(part, parts, project)] as const)),
  )
  const all = (pick: (commands: Commands) => string | string[] | undefined): string[] =>
    parts.flatMap(({ folder, commands }) => [pick(commands) ?? []].flat().map((command) => runIn(folder, command)))
  const scopes = parts.flatMap((part) => {
    const { folder, commands } = part
    const others = withDependencies(part, (one) => uses.get(one) ?? []).filter((other) => other !== part)
    return allChecks(commands).flatMap((command) => {
      const own = commands.scopes[command]?.map((inner) => posix.join(folder, inner)) ?? [folder]
      const folders = [...own, ...others.map((other) => other.folder)]
      return folders.includes('') ? [] : [[runIn(folder, command), folders] as const]
    })
  })
  return {
    ...NO_COMMANDS,
    setup: all(({ setup }) => setup).join(' && ') || undefined,
    reinstall: all(({ reinstall }) => reinstall).join(' && ') || undefined,
    builds: all(({ builds }) => builds),
    tests: all(({ tests }) => tests),
    linters: all(({ linters }) => linters),
    scopes: Object.fromEntries(scopes),
  }
}

/** Whether the repo has tests, however they are run. */
export function seemsToHaveTests({ files }: Project): boolean {
  return files.some((file) => isTestFile(file) && (isCode(file) || !/\.(?:md|txt|rst|json|ya?ml|html)$/i.test(file)))
}

export function runsTests({ commands }: Part): boolean {
  return commands.tests.length > 0
}

async function partsIn(project: Project, folder: string, ecosystems: Detector[][], fallBack = true): Promise<Part[]> {
  const own = projectIn(project, folder)
  const detect = async (ecosystem: Detector[]): Promise<Part[]> => {
    const found = (await Promise.all(ecosystem.map((detector) => detector(own)))).filter((one) => one !== undefined)
    const parts = found.map((commands) => ({ folder, ecosystem, commands: { ...NO_COMMANDS, ...commands } }))
    return (parts.some(runsTests) ? parts.filter(runsTests) : parts).slice(0, 1)
  }
  const parts = (await Promise.all(ecosystems.map(detect))).flat()
  // A package.json that only holds tools need not be installed.
  if (parts.some(runsTests)) return parts.filter(({ commands }) => allChecks(commands).length > 0)
  return fallBack ? [...parts, ...(await detect(FALLBACKS))] : parts
}

/** The parts that this one's manifests name by a relative path, as in `file:../common` or `replace lib => ../lib`. */
async function usedBy({ folder }: Part, parts: Part[], project: Project): Promise<Part[]> {
  if (!folder) return []
  const { files, read } = projectIn(project, folder)
  const manifests = await Promise.all(files.filter((file) => !file.includes('/') && MANIFEST.test(file)).map(read))
  const paths = (manifests.join('\n').match(/\.\.?\/[\w./@-]*/g) ?? []).map((path) => posix.join(folder, path, '/'))
  return parts.filter((other) =>
    paths.some((path) => (other.folder ? path.startsWith(`${other.folder}/`) : path === './')),
  )
}
