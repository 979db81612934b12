import type { Diff } from '../workspace/diff.js'
import { ABSENT, treeWith } from '../workspace/diff.js'
import type { ShellResult } from '../workspace/sandbox/shell.js'
import type { Decision, Seen } from './decide.js'
import { decide } from './decide.js'
import { isTestFile } from './test-files.js'
import type { Workbench } from './workbench.js'
import { runChecks } from './workbench.js'

/** With the last run, if that failed: the tests alone for `red-green`, and else the whole change. */
export type Proven = Decision & { failingRun: ShellResult | undefined }

/** Makes the runs that `decide` asks for, each on exactly the tree in question. The model has no part in it. */
export async function prove(bench: Workbench, diff: Diff, mustReproduce: boolean): Promise<Proven> {
  const tests = diff.files.filter(({ path }) => isTestFile(path))
  const seen: Seen = {
    checks: bench.baseline ? (bench.commands.lintOnly ? 'lint' : 'tests') : 'none',
    basePasses: bench.baseline?.passed ?? true,
    bringsTests: tests.some(({ mode }) => mode !== ABSENT),
    mustReproduce,
  }
  const check = async (tree: string, on: string): Promise<ShellResult | undefined> => {
    await bench.restorePoint.restore(tree)
    return runChecks(bench, on)
  }
  for (let last: ShellResult | undefined; ; ) {
    const next = decide(seen)
    if (!('run' in next)) return { ...next, failingRun: last?.passed ? undefined : last }
    if (next.run === 'change') last = await check(diff.tree, 'the change')
    else if (tests.length < diff.files.length)
      last = await check(await treeWith(bench.checkout, tests), 'its tests alone')
    seen[next.run === 'change' ? 'changePasses' : 'testsAlonePass'] = last?.passed
  }
}
