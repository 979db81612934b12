import { MINUTE_MS } from '../core/time.js'
import { quote } from '../workspace/quote.js'
import type { Shell } from '../workspace/sandbox/sandbox.js'

const EXPECTATION = /\.(?:snap|golden|ambr)$/
/** All the paths must fit in one shell command, and all their checksums in its output. */
const MAX_FILES = 300

/**
 * Takes checksums of the changed files and the snapshots, and returns a function that lists those rewritten since. A
 * check such as `eslint --fix` or `jest -u` passes by fixing its own copy, while the commit keeps the fault.
 */
export async function watchRewrites(shell: Shell, changed: string[], all: string[]): Promise<() => Promise<string[]>> {
  const paths = [...new Set([...changed, ...all.filter((path) => EXPECTATION.test(path))])].slice(0, MAX_FILES)
  if (paths.length === 0) return async () => []
  const command = `for file in ${paths.map(quote).join(' ')}; do cksum 2>/dev/null < "$file" || echo gone; done 2>/dev/null`
  const sums = async (): Promise<string[]> => (await shell.run(command, { timeoutMs: MINUTE_MS })).output.split('\n')
  const before = await sums()
  return async () => {
    const after = await sums()
    return paths.filter((_, index) => after[index] !== before[index])
  }
}
