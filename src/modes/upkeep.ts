import { withUpkeep } from '../change/upkeep/report.js'
import { tendPulls } from '../change/upkeep/upkeep.js'
import { uniqueBy } from '../core/collections.js'
import type { RunReport } from '../core/run-report.js'
import type { History } from '../github/pulls/history.js'
import type { Attempts } from '../record/attempts.js'
import type { Context } from './mode.js'
import type { Permissions } from './permissions.js'
import { requireShowable } from './privacy.js'

/** Only the repair of red checks needs these. Without them a run says so, and goes on. */
export const CHECK_PERMISSIONS: Permissions = { checks: 'read', statuses: 'read', actions: 'read' }

/**
 * On a schedule, tends a mode's open pull requests. It returns what adds that to the mode's report. A repo that cannot
 * be read or shown is passed over here, as the mode reports it.
 */
export async function keepFresh(
  histories: (History | Promise<History>)[],
  attempts: () => Promise<Attempts>,
  context: Context,
): Promise<(report: RunReport) => RunReport> {
  if (context.runner.event.name !== 'schedule') return (report) => report
  const ifShowable = async (reading: History | Promise<History>): Promise<History[]> => {
    const history = await reading
    await requireShowable(context, history.repo)
    return [history]
  }
  const showable = (await Promise.all(histories.map((history) => ifShowable(history).catch(() => [])))).flat()
  // With nothing to tend, the mode need not wait here for its cache.
  if (!showable.some(({ pulls }) => pulls.some(({ state }) => state === 'open'))) return (report) => report
  const upkeep = await tendPulls(
    uniqueBy(showable, ({ repo }) => repo.name),
    await attempts(),
    context,
  )
  return (report) => withUpkeep(report, upkeep)
}
