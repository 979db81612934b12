import type { Checkout } from '../../workspace/checkout.js'
import type { FileChange } from '../../workspace/diff.js'
import { ABSENT } from '../../workspace/diff.js'
import { inFixtureFolder } from '../test-files.js'

/** Lists of packages that are data. A Gemfile, setup.py or build.gradle is a program, and never gets the network. */
const MANIFEST =
  /(?:^|\/)(?:(?:package|package-lock|npm-shrinkwrap|composer|deno)\.json|deno\.jsonc|pnpm-(?:lock|workspace)\.yaml|(?:yarn|bun|uv|Cargo|composer|deno)\.lock|(?:pyproject|Cargo)\.toml|go\.(?:mod|sum)|[^/]*requirements[^/]*\.txt)$/
/** Where a manifest could send a credential: a host, or a variable that it spells out. */
const OUTLET = /:\/\/[^/\s"']+|\$\{\w+/g

export function manifestsAmong(files: FileChange[]): FileChange[] {
  return files.filter(({ path }) => MANIFEST.test(path) && !inFixtureFolder(path))
}

export async function namesNewOutlet(checkout: Checkout, manifests: FileChange[]): Promise<boolean> {
  const outletsIn = async (mode: string, blob: string): Promise<string[]> =>
    mode === ABSENT ? [] : ((await checkout.git(['cat-file', 'blob', blob])).match(OUTLET) ?? [])
  const old = new Set((await Promise.all(manifests.map((file) => outletsIn(file.oldMode, file.oldBlob)))).flat())
  const now = (await Promise.all(manifests.map((file) => outletsIn(file.mode, file.blob)))).flat()
  return now.some((outlet) => !old.has(outlet))
}
