import { isCapped } from '../../change/admit/history-rules.js'
import type { Context } from '../mode.js'
import type { Builds } from './build/queue.js'
import type { Rounds } from './triage/rounds.js'

/**
 * The share of the run's money or time that triage may use before a build starts, as it may yet find something better
 * to build.
 */
const SHARE_BEFORE_BUILDING = 0.1
/**
 * The share of the money that must be left to start a build after triage. With less it would likely be cut short, so it
 * waits for the next run.
 */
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
    // Saved now, so that the verdicts survive if the job is killed during the build.
    await context.state.save()
    await builds.run()
  }
}
