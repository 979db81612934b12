import { type Halted, halt } from '../change/outcome.js'
import type { Proof } from '../record/stamp.js'
import { ABSENT, type Diff, treeWith } from '../workspace/diff.js'
import type { ShellResult } from '../workspace/sandbox/shell.js'
import { isTestFile } from './test-files.js'
import { runChecks, type Workbench } from './workbench.js'

export interface Verification {
  proof: Proof
  /** For `red-green`, the run of the change's tests alone. For `base-red`, the run of the whole change. */
  failingRun?: ShellResult
}

/** Code runs the checks, each time on exactly the tree in question. What the model says about them counts for nothing. */
export async function verify(bench: Workbench, diff: Diff, reproduce: boolean): Promise<Verification | Halted> {
  const check = async (tree: string, on: string): Promise<ShellResult | undefined> => {
    await bench.restorePoint.restore(tree)
    return runChecks(bench, on)
  }
  if (!bench.baseline) return { proof: 'none' }
  const whole = await check(diff.tree, 'the change')
  if (!whole?.passed) {
    if (!bench.baseline.passed) return { proof: 'base-red', failingRun: whole }
    const reason = `The checks (\`${bench.commands.check}\`) pass on the base, but fail on the change with ${whole?.ending}.`
    return halt('checks-failed', reason, { output: whole?.output })
  }
  const tests = diff.files.filter(({ path }) => isTestFile(path))
  if (tests.every(({ mode }) => mode === ABSENT) || !bench.baseline.passed || bench.commands.lintOnly)
    return { proof: 'checks' }
  const alone =
    tests.length === diff.files.length ? whole : await check(await treeWith(bench.checkout, tests), 'its tests alone')
  if (!alone?.passed) return { proof: 'red-green', failingRun: alone }
  return reproduce
    ? halt('not-reproduced', 'Not reproduced: the new test passes without any fix.')
    : { proof: 'checks' }
}
