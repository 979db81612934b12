import type { Case } from './cases.js'
import type { Grader } from './grader.js'
import { type Player, type Row, runCase, unscored } from './run-case.js'

/** The action's default cap, so that no case gets more than a user's run would. */
const CASE_CAP_USD = 5

/** One case after another, each capped at what the earlier ones left. */
export async function* runSuite(cases: Case[], player: Player, grader: Grader, capUsd: number): AsyncGenerator<Row> {
  let leftUsd = capUsd
  for (const item of cases) {
    if (leftUsd <= 0) {
      yield unscored(item, 'skipped', `The cost cap of $${capUsd} was reached. Raise --max-cost-usd.`)
      continue
    }
    const allowance = Math.min(leftUsd, CASE_CAP_USD)
    const inputs = { ...player.inputs, 'max-cost-usd': allowance.toFixed(4) }
    const row = await runCase(item, { ...player, inputs }, grader)
    // A run that did not say what it spent may have spent it all.
    const spentAll = row.costUsd === null || (allowance === leftUsd && row.reason?.includes('max-cost-usd'))
    leftUsd -= spentAll ? allowance : row.costUsd
    yield row
  }
}
