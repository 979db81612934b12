import { isTestFile } from '../test-files.js'
import { nodeManager } from './node-manager.js'
import { packageChecks, testScriptOf } from './node-package.js'
import { workspaceChecks } from './node-workspace.js'
import { readPackageJson, scriptOf, scriptsRunBy } from './package-json.js'
import type { Detector } from './project.js'

const RUNS_EACH_PACKAGE =
  /\b(?:pnpm|npm|bun)\b[^&|;]* (?:-r|--recursive|--workspaces|-ws|--filter)\b|\byarn workspaces\b|\b(?:turbo|lerna|nx|wsrun)\b/

export const node: Detector = async (project) => {
  const manifest = await readPackageJson(project)
  if (!manifest) return undefined
  const { tool, setup, reinstall } = await nodeManager(project, manifest)
  const install = { setup, reinstall }
  const test = testScriptOf(manifest)
  // A script that only passes the work on is replaced by the packages' own, of which a change needs only some.
  const passesOn = (name: string): boolean =>
    [...scriptsRunBy(manifest, name)].some(
      (step) => !/^(?:pre|post)|build|lint/.test(step) && RUNS_EACH_PACKAGE.test(scriptOf(manifest, step)),
    )
  if (!test || passesOn(test)) {
    const root = await packageChecks(tool, manifest, project, undefined)
    const workspace = await workspaceChecks(tool, manifest, project, root)
    if (workspace) return { ...install, ...workspace }
  }
  const own = await packageChecks(tool, manifest, project, test)
  if (!test && tool === 'bun' && project.files.some(isTestFile)) own.tests.push('bun test')
  return { ...install, ...own, ...(own.tests.length + own.linters.length === 0 && { builds: [] }) }
}
