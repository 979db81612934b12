import { isCapped } from '../../change/admit/history-rules.js'
import type { Context } from '../mode.js'
import type { Builds } from './build/queue.js'
import type { Rounds } from './triage/rounds.js'

/** Of the run's money or time. Until then triage goes on, as it may yet accept something better. */
const SHARE_BEFORE_BUILDING = 0.1
/** A build that starts with less of the money would likely be cut short. The next run starts with it instead. */
const SHARE_TO_START_BUILD = 1 / 3

/** Shares the run between building and triage. What is accepted is built first, so no flood of reports can starve it. */
export async function buildAndTriage(builds: Builds, rounds: Rounds, context: Context): Promise<void> {
  const { budget, deadline } = context.model
  const capUsd = budget.spentUsd + budget.leftUsd
  const buildBy = Date.now() + SHARE_BEFORE_BUILDING * (deadline - Date.now())
  const canBuild = (): boolean => !rounds.stopped && budget.leftUsd >= SHARE_TO_START_BUILD * capUsd
  const shouldPause = (): boolean =>
    (budget.spentUsd > SHARE_BEFORE_BUILDING * capUsd || Date.now() > buildBy) &&
    canBuild() &&
    builds.waiting.some(({ backlog }) => !isCapped(backlog.history))

  await builds.run()
  while (!builds.stopped && rounds.hasWork) {
    await context.log.group('Triage', () => rounds.run(shouldPause))
    if (!canBuild() || builds.waiting.length === 0) return
    // A job that is killed during the build then keeps its verdicts.
    await context.state.save()
    await builds.run()
  }
}
