import { z } from 'zod'
import { parseJson } from '../../core/json.js'
import type { Detector, Project } from './project.js'

const manifestSchema = z.object({
  packageManager: z.string().optional(),
  scripts: z.record(z.string(), z.unknown()).optional(),
})

export async function readPackageJson({ files, read }: Project): Promise<z.infer<typeof manifestSchema> | undefined> {
  return files.includes('package.json')
    ? (parseJson((await read('package.json')).trim(), manifestSchema) ?? {})
    : undefined
}

const BUILDS_CODE = /build|compile|bundle|\b(?:tsc|tshy|tsup|tsdown|rollup|babel|webpack|swc|make|gulp)\b/

const INSTALLS_HOOKS = /husky|lefthook|hooks|pre-commit/i

export const node: Detector = async (project) => {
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
  // The checks share one tree, so the first builds for all.
  const lines = checks.map((name, index) => [...(index === 0 ? builds : []), name].map(command).join(' && '))
  return { setup, tests: test ? lines.slice(0, 1) : [], linters: lines.slice(test ? 1 : 0), programs: ['node', tool] }
}
