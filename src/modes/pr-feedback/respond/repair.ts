import type { WriteUp } from '../../../change/proposal.js'
import { fixedIds, repairRequest } from '../../../change/repair.js'
import type { ChangeRequest } from '../../../change/request.js'
import type { Reviewed } from '../../../record/receipt.js'
import { MODE } from '../names.js'
import type { Fix } from '../rank/fix-set.js'
import { findingOf, fixLocationOf } from '../rank/fix-set.js'
import type { Row } from '../rank/rows.js'
import { lastOf, repairKey } from '../read/items.js'
import type { People } from '../read/people.js'
import { rowsByThread } from './replies.js'

/** The rows that the builder says it fixed. */
export function fixedRows(fixes: Fix[], writeUp: WriteUp | undefined): Row[] {
  const ids = fixedIds(writeUp)
  return fixes.filter(([{ id }]) => ids.includes(id)).flat()
}

/** The keys for a commit that fixes `done`. They say which threads it answers, so that any later run can reply. */
export function repairKeys(done: Row[], rows: Row[], people: People): string[] {
  return [
    ...done.map(({ id }) => id),
    ...rowsByThread(rows, people).flatMap(([thread, members]) => {
      const mended = members.filter((row) => done.includes(row)).length
      return mended > 0 ? [repairKey(lastOf(thread), mended === members.length)] : []
    }),
  ]
}

/** All the fixes as one change. */
export function requestFor(fixes: Fix[], keys: string[], pull: Reviewed): ChangeRequest {
  return repairRequest({
    work: { mode: MODE, name: 'review-fixes', keys },
    pull,
    findings: fixes.map((fix) => ({ id: fix[0].id, text: findingOf(fix).text, log: fix[0].excerpt })),
    cited: fixes.flatMap(([row]) => fixLocationOf(row) ?? []),
    scope: 'some',
  })
}
