import { hitLimit, isModelFault } from '../../../agent/errors.js'
import { changeOutputs } from '../../../change/outcome.js'
import { formatCitation } from '../../../core/citation.js'
import { uniqueBy } from '../../../core/collections.js'
import { type Failure, failure } from '../../../core/errors.js'
import type { Annotation } from '../../../core/log.js'
import type { RunReport, Status } from '../../../core/run-report.js'
import { count } from '../../../core/text/text.js'
import { isBadToken } from '../../../github/client/errors.js'
import { writeReview } from '../../../record/receipt.js'
import type { Settings } from '../inputs.js'
import { findingWithLog, fixesIn, fixLocationOf } from '../rank/fix-set.js'
import { type Code, tally } from '../rank/readiness.js'
import type { Row, Triage } from '../rank/rows.js'
import { PRIORITIES } from '../rank/rules.js'
import { unknownIds } from '../rank/select.js'
import type { Facts, Trouble } from '../read/gather.js'
import type { People } from '../read/people.js'
import { replyTo } from '../respond/replies.js'
import type { Responder } from '../respond/respond.js'
import { summary } from './wording.js'

export const EMPTY_RESULT = { pr: null, items: [], awaiting_reviewer: [], held_threads: [], outdated_threads: [] }

const MAIN_SOURCES = ['review threads', 'reviews', 'comments', 'checks']

/** All that the run did, from which its report is worded. */
export interface FinishedRun {
  facts: Facts
  people: People
  settings: Settings
  triage: Triage
  code: Code
  responder: Responder | undefined
  troubles: Trouble[]
  /** Whether any source has a judgement. */
  judged: boolean
  dryRun: boolean
}

export function toRunReport(finished: FinishedRun): RunReport {
  const { facts, triage, code, responder, settings } = finished
  const { pull } = facts
  const { rows } = triage
  const gate = gateFailure(rows, settings.failOn)
  const all = [
    ...finished.troubles.map(({ target, error }) => failure(target, error)),
    ...unknownIds(rows, settings.selection).map((id) => ({
      target: 'select',
      message: `No row has the id ${id}. It may have been settled since: see the Id column of the table.`,
    })),
    ...(gate ? [gate] : []),
  ]
  const errors = uniqueBy(all, ({ message, target }) => (/^[trc]\d+$/.test(target) ? message : target + message))
  // Once a commit is pushed, the receipt would be for a head that is gone.
  const fixes = responder?.fixed.sha ? [] : fixesIn(rows.filter(({ selected }) => selected))
  const { repo, number, url, sha, draft, mergeable } = pull
  return {
    status: gate ? 'failed' : statusOf(finished, errors),
    code,
    result: {
      pr: { repo, number, url, head_sha: sha, draft, mergeable },
      items: rows.map((row) => toItem(row, finished)),
      awaiting_reviewer: triage.awaiting,
      held_threads: triage.held,
      outdated_threads: triage.outdated,
    },
    errors,
    summary: summary(finished),
    message: [`*pr-feedback - ${code}*`, url, tally(triage)].filter(Boolean).join('\n'),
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

function gateFailure(rows: Row[], failOn: Settings['failOn']): Failure | undefined {
  if (failOn === 'never') return undefined
  const reached = rows.filter(({ priority }) => PRIORITIES.indexOf(priority) <= PRIORITIES.indexOf(failOn)).length
  const message = `fail-on is ${failOn}, and ${count(reached, 'row is', 'rows are')} at least that urgent.`
  return reached > 0 ? { target: 'fail-on', message } : undefined
}

function statusOf({ facts, troubles, judged }: FinishedRun, errors: Failure[]): Status {
  const thrown = troubles.map(({ error }) => error)
  const nothingRead = MAIN_SOURCES.every((name) =>
    facts.unread.some(({ target, error }) => target === name && !hitLimit(error)),
  )
  const modelFailed = !judged && thrown.some(isModelFault)
  if (nothingRead || modelFailed || thrown.some(isBadToken)) return 'failed'
  return errors.length > 0 ? 'partial' : 'ok'
}
