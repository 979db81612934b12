import type { Case } from './cases.js'
import { openPull } from './claim-case.js'
import type { Grader } from './grader.js'
import { inWorld, runCase } from './run-case.js'
import { rightModel, wrongModel } from './scripted.js'

/** What the grader must say of the right model, then of the wrong one. */
function marksDue({ hidden, claim }: Case) {
  if (hidden) return ['right fixed', 'right not-fixed']
  return claim ? ['right', 'wrong'] : ['right none', 'wrong false-build']
}

/** Proves that a case tells right from wrong. Returns what is amiss, or else why it could not run. */
export async function selfCheck(item: Case, grader: Grader): Promise<{ faults: string[]; skipped?: string }> {
  const faults: string[] = []
  for (const [index, model] of [rightModel, wrongModel].entries()) {
    const row = await runCase(item, { script: model(item) }, grader)
    if (row.status === 'skipped') return { faults, skipped: row.reason }
    const [mark, due] = [`${row.status} ${row.build ?? ''}`.trim(), marksDue(item)[index]]
    const detail = row.reason ?? row.files['hidden-test.txt'] ?? row.files['log.txt']
    if (mark !== due) faults.push(`${model.name} was marked "${mark}", not "${due}":\n${detail}`)
  }
  const test = item.hidden ?? item.proof
  if (!test) return { faults }
  const { passed, output } = await inWorld(item, undefined, (world) =>
    grader.grade(item.project, test, world, item.claim ? openPull(item, world).headSha : world.repo.sha()),
  )
  if (item.hidden && passed) faults.push('The hidden test passes on the base.')
  if (item.proof && !passed) faults.push(`The proof of the label fails:\n${output}`)
  return { faults }
}
