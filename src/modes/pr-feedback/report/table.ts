import { posix } from 'node:path'
import { type Citation, formatCitation } from '../../../core/citation.js'
import * as md from '../../../core/text/markdown.js'
import { describeCount } from '../judge/data.js'
import type { Row } from '../rank/rows.js'
import type { Facts } from '../read/gather.js'
import { describeFix, evidenceLink, type Fixed, reasoning, replyTo } from '../respond/replies.js'

const VERDICTS = { confirmed: '✅&nbsp;confirmed', refuted: '❌&nbsp;refuted', unclear: '❓&nbsp;unclear' }
const ICONS = { human: '👤', bot: '🤖', check: '⚙️' }

export function whoCell(who: string, kind: Row['whoKind']): string {
  return `${ICONS[kind]}&nbsp;${md.text(who.replace(/\[bot\]$/, ''))}`
}

export function placeLink(where: string, url: string | undefined): string {
  return url ? md.link(md.code(where), url) : md.code(where)
}

export function rowsTable(rows: Row[], facts: Facts, fixed: Fixed | undefined): string {
  const cells = rows.map((row) => [
    row.priority + (row.rounded ? '†' : ''),
    placeLink(row.where, row.url),
    whoCell(row.who, row.whoKind),
    md.prose(row.claim),
    verdictCell(row, facts),
    doCell(row, fixed),
    md.code(row.id),
  ])
  return md.table(['#', 'Where', 'Who', 'Claim', 'Verdict', 'Do', 'Id'], cells)
}

function verdictCell({ checked, disposition, where }: Row, facts: Facts): string {
  if (!disposition) return 'not judged'
  if (!checked?.verdict) return '—'
  const place = checked.verdict === 'unclear' ? undefined : checked.evidence?.[0]
  const parts = [
    VERDICTS[checked.verdict],
    place && evidenceLink(place, facts, shortened(place, where)),
    checked.count && describeCount(checked.count),
  ]
  return parts.filter(Boolean).join(' ')
}

/** The folders are left off when the row's Where has them already, which keeps the table narrow. */
function shortened(place: Citation, where: string): string {
  return formatCitation(where.startsWith(`${place.path}:`) ? { ...place, path: posix.basename(place.path) } : place)
}

function doCell({ id, disposition, handBack, selected, held }: Row, fixed: Fixed | undefined): string {
  const mark = fixed?.sha && fixed.ids.has(id) ? 'pushed' : held ? 'held' : selected && 'selected'
  return `${disposition ?? '—'}${handBack ? ' (hand&nbsp;back)' : ''}${mark ? ` · **${mark}**` : ''}`
}

/** The evidence that does not fit in a cell. */
export function footnotes(rows: Row[], facts: Facts): string {
  const notes = rows.flatMap((row) => {
    const more = (row.checked?.evidence ?? []).slice(row.checked?.verdict && row.checked.verdict !== 'unclear' ? 1 : 0)
    const parts = [
      reasoning(row, facts),
      more.length > 0 && `See ${more.map((citation) => evidenceLink(citation, facts)).join(', ')}.`,
      row.checked && row.fix && `**Fix:** ${describeFix(row, facts)}`,
      row.rounded && `† Rounded up: ${md.prose(row.rounded)}`,
    ].filter(Boolean)
    return parts.length > 0 ? `${md.code(row.id)}: ${parts.join(' ')}` : []
  })
  return md.bullets(notes)
}

export function logs(rows: Row[]): string[] {
  return rows.flatMap(({ id, excerpt }) =>
    excerpt ? md.details(`Output of <code>${id}</code>`, md.codeBlock(excerpt)) : [],
  )
}

/** The replies that only the author may post. */
export function drafts(
  rows: Row[],
  facts: Facts,
  fixed: Fixed | undefined,
  posted: (row: Row) => boolean,
): string | false {
  const blocks = rows.flatMap((row) => {
    const text = posted(row) ? undefined : replyTo(row, facts, fixed)
    return text
      ? `${md.code(row.id)} to ${md.text(row.who)}, on ${placeLink(row.where, row.url)}\n\n${md.codeBlock(text, 'markdown')}`
      : []
  })
  return blocks.length > 0 && md.details(`Replies for you to paste (${blocks.length})`, md.blocks(blocks))
}
