import type { Checkout } from '../../workspace/checkout.js'
import type { FileChange } from '../../workspace/diff.js'
import { ABSENT } from '../../workspace/diff.js'
import { inFixtureFolder } from '../test-files.js'

/**
 * Manifests that are only data. A changed Gemfile, setup.py or build.gradle is a program, so never gets the network.
 */
const MANIFEST =
  /(?:^|\/)(?:(?:package|package-lock|npm-shrinkwrap|composer|deno)\.json|deno\.jsonc|pnpm-(?:lock|workspace)\.yaml|(?:yarn|bun|uv|Cargo|composer|deno)\.lock|(?:pyproject|Cargo)\.toml|go\.(?:mod|sum)|[^/]*requirements[^/]*\.txt)$/
/** How a manifest could leak a credential: by naming a host (`://host`), or by expanding a variable (`${NAME`). */
const WAY_TO_LEAK = /:\/\/[^/\s"']+|\$\{\w+/g

export function manifestsAmong(files: FileChange[]): FileChange[] {
  return files.filter(({ path }) => MANIFEST.test(path) && !inFixtureFolder(path))
}

export async function addsWayToLeak(checkout: Checkout, manifests: FileChange[]): Promise<boolean> {
  const waysIn = async (mode: string, blob: string): Promise<string[]> =>
    mode === ABSENT ? [] : ((await checkout.git(['cat-file', 'blob', blob])).match(WAY_TO_LEAK) ?? [])
  const old = new Set((await Promise.all(manifests.map((file) => waysIn(file.oldMode, file.oldBlob)))).flat())
  const now = (await Promise.all(manifests.map((file) => waysIn(file.mode, file.blob)))).flat()
  return now.some((way) => !old.has(way))
}
