import { distinctFailures } from '../../core/errors.js'
import type { RunReport } from '../../core/run-report.js'
import * as md from '../../core/text/markdown.js'
import { isHalted } from '../outcome.js'
import { describeOutcome, failuresOf } from '../outcome-summary.js'
import { CANNOT_READ_CHECKS } from './red-checks.js'
import type { Upkeep } from './upkeep.js'

const WORDING = {
  merge: 'conflicted with its base.',
  repair: 'had a failed check.',
  superseded: 'is no longer needed, as the base passes its tests.',
  described: 'had a commit that was not described yet, and now is.',
  due: 'would be tended, were this not a dry run.',
}

/** Adds what upkeep did to a mode's report. Its `code` and its pull request outputs go on describing new work. */
export function withUpkeep(report: RunReport, { tended, errors: thrown }: Upkeep): RunReport {
  const done = tended.flatMap(({ job, ...rest }) => (job === 'checks-unread' ? [] : { job, ...rest }))
  if (tended.length + thrown.length === 0) return report
  const failures = done.flatMap(({ repo, pull, outcome }) =>
    outcome ? failuresOf(outcome, `${repo}#${pull.number}`) : [],
  )
  const errors = distinctFailures([...failures, ...thrown, ...report.errors])
  const lines = done.map(({ repo, pull, job, outcome }) =>
    [md.link(`${md.text(repo)}#${pull.number}`, pull.url), WORDING[job], outcome && describeOutcome(outcome)]
      .join(' ')
      .trim(),
  )
  const upkeep = done.map(({ repo, pull, job, outcome }) => ({
    ...{ repo, pr: pull.url, job },
    outcome: outcome?.kind ?? null,
    proof: outcome && !isHalted(outcome) ? outcome.proof : null,
  }))
  const withList = (result: unknown): unknown => (result && done.length > 0 ? { ...result, upkeep } : result)
  const patchFile =
    report.outputs?.['patch-file'] ??
    done.find(({ outcome }) => outcome && isHalted(outcome) && outcome.patchFile)?.outcome?.patchFile
  const calm = done.length > 0 ? 'ok' : report.status
  return {
    ...report,
    status: report.status === 'failed' ? 'failed' : errors.length > 0 ? 'partial' : calm,
    result: withList(report.result),
    shortResult: withList(report.shortResult),
    errors,
    summary: md.blocks([
      report.summary,
      tended.length > 0 && '### Open pull requests',
      ...lines,
      done.length < tended.length && md.text(CANNOT_READ_CHECKS),
    ]),
    outputs: { ...report.outputs, 'patch-file': patchFile },
  }
}
