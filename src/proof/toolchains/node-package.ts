import type { PackageJson } from './package-json.js'
import { scriptOf, scriptsRunBy, testsNeedBuild } from './package-json.js'
import type { Commands, Project } from './project.js'

export type PackageChecks = Pick<Commands, 'builds' | 'tests' | 'linters'>

const BUILDS_CODE = /build|compile|bundle|\b(?:tsc|tshy|tsup|tsdown|rollup|babel|webpack|swc|make|gulp)\b/
const INSTALLS_HOOKS = /husky|lefthook|hooks|pre-commit/i

export function testScriptOf(manifest: PackageJson): string | undefined {
  return ['test', 'test:ci', 'test:unit'].find((name) => scriptOf(manifest, name))
}

/** The scripts of one package that make up its checks. None is listed that another runs. */
export async function packageChecks(
  tool: string,
  manifest: PackageJson,
  project: Project,
  test: string | undefined,
): Promise<PackageChecks> {
  const covered = scriptsRunBy(manifest, test)
  const notYetRun = (names: string[]): string[] =>
    names.flatMap((name) => {
      if (!scriptOf(manifest, name) || covered.has(name)) return []
      for (const step of scriptsRunBy(manifest, name)) covered.add(step)
      return `${tool} run ${name}`
    })
  // What installing builds is built from the base. Unless it is built again, the checks never meet the change.
  // `prepare` is there to build, where `postinstall` more often downloads.
  const mayBuild = (name: string): boolean => {
    const script = scriptOf(manifest, name)
    const steps = [...scriptsRunBy(manifest, name)]
    if (steps.includes('build') && covered.has('build')) return false
    return BUILDS_CODE.test(script) || (name === 'prepare' && !INSTALLS_HOOKS.test(script))
  }
  const needsBuild = test && (await testsNeedBuild(manifest, project, test))
  const builds = notYetRun([...['postinstall', 'prepare'].filter(mayBuild), ...(needsBuild ? ['build'] : [])])
  return {
    builds,
    tests: test ? [testCommand(tool, manifest, test)] : [],
    linters: notYetRun(['lint', 'typecheck', 'type-check']),
  }
}

function testCommand(tool: string, manifest: PackageJson, script: string): string {
  // `bun test` would start Bun's own runner, and not the script.
  if (script !== 'test' || tool === 'bun') return `${tool} run ${script}`
  // An audit needs the network, and turns red when an advisory appears, whatever the change.
  const audited = tool === 'npm' && /\baud(?:it)?\b/.test(scriptOf(manifest, 'posttest'))
  return audited ? 'npm run --if-present pretest && npm test --ignore-scripts' : `${tool} test`
}
