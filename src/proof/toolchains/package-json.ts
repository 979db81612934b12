import { posix } from 'node:path'
import { z } from 'zod'
import { parseJson, stringsIn } from '../../core/json.js'
import { isCode, isTestFile } from '../test-files.js'
import type { Project } from './project.js'

const TESTS_SAMPLED = 20
/** `npm run a`, `pnpm a`, `run-s a b:*` and `concurrently npm:a`, up to the end of that command. */
const STARTS_SCRIPTS = /\b(?:npm|pnpm|yarn|bun|nr|run-[sp]|npm-run-all2?|node --run)[ :]([^&|;\n]*)/g

const text = z.string().optional().catch(undefined)
const table = z.record(z.string(), z.unknown()).catch({})
const schema = z.looseObject({ name: text, packageManager: text, scripts: table })

export type PackageJson = z.infer<typeof schema>

export async function readPackageJson({ files, read }: Project): Promise<PackageJson | undefined> {
  if (!files.includes('package.json')) return undefined
  return parseJson((await read('package.json')).trim(), schema) ?? { scripts: {} }
}

/** '' if there is none, or only npm's placeholder. */
export function scriptOf({ scripts }: PackageJson, name: string): string {
  const script = scripts[name]
  return typeof script === 'string' && !/no test specified/.test(script) ? script : ''
}

/** The scripts that run when this one does, itself included. */
export function scriptsRunBy(manifest: PackageJson, first: string | undefined): Set<string> {
  const names = Object.keys(manifest.scripts)
  const found = new Set(first ? [first] : [])
  // A set's loop also visits what is added on the way.
  for (const current of found) {
    const script = scriptOf(manifest, current)
    const words = [...script.matchAll(STARTS_SCRIPTS)].flatMap(([, rest = '']) => rest.split(/[\s"']+|\bnpm:/))
    const isNamed = (name: string): boolean =>
      words.some((word) => word === name || (/:\*+$/.test(word) && name.startsWith(word.replace(/\*+$/, ''))))
    const isRepeated = (name: string): boolean =>
      script.split('&&').some((part) => part.trim() && part.trim() === scriptOf(manifest, name))
    for (const name of names) {
      if ([`pre${current}`, `post${current}`].includes(name) || isNamed(name) || isRepeated(name)) found.add(name)
    }
  }
  return found
}

export function dependenciesOf(manifest: PackageJson): string[] {
  const kinds = ['dependencies', 'devDependencies', 'peerDependencies', 'optionalDependencies']
  return kinds.flatMap((kind) => Object.keys(table.parse(manifest[kind])))
}

/** The first part of each entry point that is not committed, such as `dist`. */
export function builtEntries({ main, module, exports, bin }: PackageJson, { files }: Project): string[] {
  const tops = stringsIn([main, module, exports, bin]).map((path) => posix.normalize(path).split('/')[0] ?? '')
  const isCommitted = (top: string): boolean => files.some((file) => file.startsWith(top.replace(/\*.*/, '')))
  return [...new Set(tops)].filter((top) => top !== '.' && !isCommitted(top))
}

/** Whether a package's tests load what its `build` script makes, and do not run it themselves. */
export async function testsNeedBuild(manifest: PackageJson, project: Project, test: string): Promise<boolean> {
  const run = scriptsRunBy(manifest, test)
  if (!scriptOf(manifest, 'build') || run.has('build')) return false
  const entries = builtEntries(manifest, project)
  const folders = ['dist', 'build', 'lib', 'out'].filter((name) => !project.files.some((file) => file.startsWith(name)))
  const built = [...entries, ...folders]
  const words = [...run].flatMap((name) => scriptOf(manifest, name).split(/[\s"'=]+(?:\.\/)?/))
  if (words.some((word) => built.some((folder) => word.startsWith(`${folder}/`)))) return true
  const sample = project.files.filter((file) => isTestFile(file) && isCode(file)).slice(0, TESTS_SAMPLED)
  const loadsBuilt = async (file: string): Promise<boolean> =>
    [...(await project.read(file)).matchAll(/(?:from |import ?\(?|require\()['"]([^'"\n]+)/g)].some(([, name = '']) => {
      const [top = ''] = name.startsWith('.') ? posix.join(file, '..', name).split('/') : []
      return built.includes(top) || (entries.length > 0 && (top === '.' || name === manifest.name))
    })
  return (await Promise.all(sample.map(loadsBuilt))).includes(true)
}
