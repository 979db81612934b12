import { sum } from '../../src/core/collections.js'
import * as md from '../../src/core/text/markdown.js'
import { oneLine } from '../../src/core/text/text.js'
import type { Row } from './run-case.js'

const share = (rows: Row[], counts: (row: Row) => boolean) => ({ count: rows.filter(counts).length, of: rows.length })

/** Errored and skipped cases are in no rate. What they cost still counts. */
export function totalsOf(rows: Row[]) {
  const having = (field: 'status' | 'build', ...values: string[]) => rows.filter((row) => values.includes(row[field]))
  return {
    verdictAccuracy: share(having('status', 'right', 'wrong'), ({ status }) => status === 'right'),
    falseBuilds: share(having('build', 'false-build', 'none'), ({ build }) => build === 'false-build'),
    fixRate: share(having('build', 'fixed', 'not-fixed', 'not-built'), ({ build }) => build === 'fixed'),
    errored: having('status', 'errored').length,
    skipped: having('status', 'skipped').length,
    costUsd: Number(sum(rows.map(({ costUsd }) => costUsd ?? 0)).toFixed(4)),
  }
}

const dollars = (usd: number | null) => (usd === null ? 'unknown' : `$${usd.toFixed(3)}`)
const rate = ({ count, of }) => (of === 0 ? '-' : `${count}/${of} (${Math.round((100 * count) / of)}%)`)

/** One case, for a terminal. */
export function lineFor({ id, status, answer, expected, build, reason, costUsd }: Row) {
  const said = status === 'wrong' ? `${answer}, not ${expected.join(' or ')}` : (answer ?? oneLine(reason))
  const built = build && build !== 'none' ? `; ${build}` : ''
  return `${status.padEnd(8)}${id.padEnd(34)}${dollars(costUsd).padEnd(9)}${said}${built}`
}

export function totalsTable(rows: Row[]) {
  const groups = [...Map.groupBy(rows, ({ topic }) => topic), ['**total**', rows] as const]
  return md.table(
    ['Topic', 'Verdict accuracy', 'False builds', 'Fix rate', 'Errored', 'Skipped', 'Cost'],
    groups.map(([topic, members]) => {
      const { verdictAccuracy, falseBuilds, fixRate, errored, skipped, costUsd } = totalsOf(members)
      return [topic, ...[verdictAccuracy, falseBuilds, fixRate].map(rate), errored, skipped, dollars(costUsd)]
    }),
  )
}

export function casesTable(rows: Row[]) {
  return md.table(
    ['Case', 'Expected', 'Answer', 'Verdict', 'Build', 'Cost'],
    rows.map(({ id, expected, answer, reason, status, build = '-', costUsd }) => [
      id,
      expected.join(' or '),
      md.text(answer ?? reason),
      status,
      build,
      dollars(costUsd),
    ]),
  )
}
