import { hitLimit, isModelFailure } from '../../../agent/errors.js'
import { isHalted } from '../../../change/outcome.js'
import { changeOutputs } from '../../../change/outcome-summary.js'
import { formatCitation } from '../../../core/citation.js'
import type { Failure } from '../../../core/errors.js'
import { distinctFailures } from '../../../core/errors.js'
import type { Annotation } from '../../../core/log.js'
import type { RunReport, Status } from '../../../core/run-report.js'
import { isBadToken } from '../../../github/client/errors.js'
import { writeReview } from '../../../record/receipt.js'
import { findingWithLog, fixesIn, fixLocationOf } from '../rank/fix-set.js'
import { headline } from '../rank/readiness.js'
import type { Row } from '../rank/rows.js'
import { unknownIds } from '../rank/select.js'
import type { Part } from '../read/gather.js'
import { replyTo } from '../respond/replies.js'
import type { FinishedRun } from './finished-run.js'
import { gateFailure } from './gate.js'
import { summary } from './wording.js'

export const EMPTY_RESULT = {
  pr: null,
  items: [],
  proof: null,
  tests: [],
  awaiting_reviewer: [],
  held_threads: [],
  outdated_threads: [],
}

const MAIN_PARTS: Part[] = ['review threads', 'reviews', 'comments', 'checks']

export function toRunReport(finished: FinishedRun): RunReport {
  const { facts, ranking, code, responder, settings } = finished
  const { pull } = facts
  const { rows } = ranking
  const gate = gateFailure(finished)
  const all = [
    ...finished.failures,
    ...unknownIds(rows, settings.selection).map((id) => ({
      target: 'select',
      message: `No row has the id ${id}. It may have been settled since: see the Id column of the table.`,
    })),
    ...(gate ? [gate] : []),
  ]
  const errors = distinctFailures(all)
  // Once a commit is pushed, the receipt would be for a head that is gone.
  const fixes = responder?.fixed.sha ? [] : fixesIn(rows.filter(({ selected }) => selected))
  const repair = responder?.outcome && !isHalted(responder.outcome) ? responder.outcome : undefined
  const { repo, number, url, sha, draft, mergeable } = pull
  return {
    status: gate ? 'failed' : statusOf(finished, errors),
    code,
    result: {
      pr: { repo, number, url, head_sha: sha, draft, mergeable },
      items: rows.map((row) => toItem(row, finished)),
      proof: repair?.proof ?? null,
      tests: repair?.tests ?? [],
      awaiting_reviewer: ranking.awaiting,
      held_threads: ranking.held,
      outdated_threads: ranking.outdated,
    },
    errors,
    summary: summary(finished),
    message: [`*pr-feedback - ${code}*`, url, headline(ranking, code)].filter(Boolean).join('\n'),
    outputs: {
      ...changeOutputs(responder?.outcome ? [responder.outcome] : []),
      'p1-count': rows.filter(({ priority }) => priority === 'P1').length,
      review: fixes.length > 0 ? writeReview(pull, fixes.map(findingWithLog)) : '',
    },
  }
}

function toItem(row: Row, { facts, responder }: FinishedRun): object {
  const { id, priority, where, who, claim, checked } = row
  return {
    id,
    priority,
    where,
    who,
    who_kind: row.whoKind,
    claim,
    verdict: checked?.verdict ?? null,
    other_fault: checked?.other_fault ?? false,
    evidence: (checked?.evidence ?? []).map(formatCitation),
    disposition: row.disposition ?? null,
    hand_back: row.handBack,
    fix: row.fix ?? null,
    reply: replyTo(row, facts, responder?.fixed) ?? null,
    selected: row.selected ?? false,
    held: row.held !== undefined,
  }
}

/** One for each confirmed defect, on its line. */
export function annotations(rows: Row[]): Annotation[] {
  return rows.flatMap((row): Annotation[] => {
    const location = fixLocationOf(row)
    if (row.checked?.verdict !== 'confirmed' || !location) return []
    const message = [row.checked.answer, row.fix && `Fix: ${row.fix}`].filter(Boolean).join('\n')
    const level = row.priority === 'P1' ? 'error' : 'warning'
    return [{ level, title: `${row.priority}: ${row.claim}`, message, file: location.path, line: location.line }]
  })
}

function statusOf({ facts, failures, judged }: FinishedRun, errors: Failure[]): Status {
  const thrown = failures.map(({ error }) => error)
  const nothingRead = MAIN_PARTS.every((name) =>
    facts.unread.some(({ target, error }) => target === name && !hitLimit(error)),
  )
  const modelFailed = !judged && thrown.some(isModelFailure)
  if (nothingRead || modelFailed || thrown.some(isBadToken)) return 'failed'
  return errors.length > 0 ? 'partial' : 'ok'
}
