import type { Failure } from '../../../core/errors.js'
import type { Repo } from '../../../core/repo.js'
import type { RunReport } from '../../../core/run-report.js'
import { failingPart } from '../../../core/text/failing-part.js'
import * as md from '../../../core/text/markdown.js'
import { count } from '../../../core/text/text.js'
import { duration } from '../../../core/time.js'

const NAMES_SHOWN = 50

/** What was learned about one repo. */
export interface Checked {
  repo: Repo
  setup?: string
  check?: string
  /** How many tests the checks reported by name. */
  tests: number
  failing: string[]
  checksMs?: number
  totalMs: number
  notes: string[]
  /** Why no change to it could be proven. */
  problem?: string
  output?: string
}

export function toCheckReport(rows: Checked[], listErrors: Failure[]): RunReport {
  const problems = rows.flatMap(({ repo, problem }) => (problem ? [{ target: repo, message: problem }] : []))
  const errors = [...problems, ...listErrors]
  const anyReady = rows.length > problems.length
  return {
    status: !anyReady ? 'failed' : errors.length > 0 ? 'partial' : 'ok',
    code: anyReady && errors.length === 0 ? 'FEATURE_OK' : 'FEATURE_BLOCKED',
    result: { branch: 'check', repos: rows.map(resultOf), post_draft: null },
    errors,
    summary: md.blocks(['## feature: check', ...rows.map(section)]),
  }
}

function resultOf({ repo, problem, setup, check, tests, failing, checksMs, totalMs }: Checked): unknown {
  return {
    repo,
    outcome: problem ? 'blocked' : 'ready',
    reason: problem ?? null,
    setup_command: setup ?? null,
    check_command: check ?? null,
    tests_found: tests,
    failing: failing.slice(0, NAMES_SHOWN),
    check_seconds: checksMs === undefined ? null : Math.round(checksMs / 1000),
    total_seconds: Math.round(totalMs / 1000),
  }
}

function section({
  repo,
  problem,
  setup,
  check,
  tests,
  failing,
  checksMs = 0,
  totalMs,
  notes,
  output,
}: Checked): string {
  const more = failing.length > NAMES_SHOWN ? [`and ${failing.length - NAMES_SHOWN} more`] : []
  return md.blocks([
    `### ${md.text(repo)}: ${problem ? 'not ready' : 'ready to build'}`,
    problem
      ? md.prose(problem)
      : `The checks named ${count(tests, 'test')} in ${duration(checksMs)}. With setup it took ${duration(totalMs)}.`,
    setup && `Setup:\n\n${md.codeBlock(setup, 'sh')}`,
    check && `Checks:\n\n${md.codeBlock(check, 'sh')}`,
    !problem &&
      failing.length > 0 &&
      `These fail already, and will not be held against a change:\n\n${md.bullets([...failing.slice(0, NAMES_SHOWN).map(md.code), ...more])}`,
    ...notes.map(md.prose),
    output && md.details('Output', md.codeBlock(failingPart(output))),
  ])
}
