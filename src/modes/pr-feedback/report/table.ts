import { posix } from 'node:path'
import { type Citation, formatCitation } from '../../../core/citation.js'
import * as md from '../../../core/text/markdown.js'
import { describeCount } from '../judge/data.js'
import type { Row } from '../rank/rows.js'
import type { Facts } from '../read/gather.js'
import { describeFix, evidenceLink, type Fixed, reasoning, replyTo } from '../respond/replies.js'

const VERDICTS = {
  confirmed: '✅&nbsp;confirmed',
  latent: '💤&nbsp;latent',
  refuted: '❌&nbsp;refuted',
  unclear: '❓&nbsp;unclear',
}
/** The table's words that a reader could not guess, and the rows that have them. */
const TERMS: [string, (row: Row) => unknown][] = [
  ['**latent:** true of the code, but nothing triggers it today.', ({ checked }) => checked?.verdict === 'latent'],
  ['**hand back:** only the author can do it.', ({ handBack }) => handBack],
  ['**held:** not acted on, for the reason given below.', ({ held }) => held],
  [
    'A refuted claim is a **Nit** because it needs only a reply.',
    ({ checked, priority }) => checked?.verdict === 'refuted' && priority === 'Nit',
  ],
]
const ICONS = { human: '👤', bot: '🤖', check: '⚙️' }

export function whoCell(who: string, kind: Row['whoKind']): string {
  return `${ICONS[kind]}&nbsp;${md.text(who.replace(/\[bot\]$/, ''))}`
}

export function placeLink(where: string, url: string | undefined): string {
  return url ? md.link(md.code(where), url) : md.code(where)
}

/** A row with more to say than fits in its cells has a numbered note under the table. */
export function tableWithNotes(rows: Row[], facts: Facts, fixed: Fixed | undefined): string {
  const notes: string[] = []
  const markFor = (note: string): string => (note ? `&nbsp;<sup>${notes.push(note)}</sup>` : '')
  const cells = rows.map((row) => [
    row.priority + (row.rounded ? '†' : ''),
    placeLink(row.where, row.url),
    whoCell(row.who, row.whoKind),
    md.prose(row.claim) + markFor(noteOn(row, facts)),
    verdictCell(row, facts),
    doCell(row, fixed),
    md.code(row.id),
  ])
  const terms = TERMS.filter(([, isIn]) => rows.some(isIn)).map(([meaning]) => meaning)
  return md.blocks([
    md.table(['#', 'Where', 'Who', 'Claim', 'Verdict', 'Do', 'Id'], cells),
    terms.length > 0 && `<sub>${terms.join(' ')}</sub>`,
    notes.map((note, index) => `${index + 1}. ${note}`).join('\n'),
  ])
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

function noteOn(row: Row, facts: Facts): string {
  const { checked, fix, question, rounded } = row
  const more = (checked?.evidence ?? []).slice(checked?.verdict && checked.verdict !== 'unclear' ? 1 : 0)
  const parts = [
    reasoning(row, facts),
    more.length > 0 && `See ${more.map((citation) => evidenceLink(citation, facts)).join(', ')}.`,
    checked && fix && `**${question ? 'Possible fix' : 'Fix'}:** ${describeFix(row, facts)}`,
    rounded && `† Rounded up: ${md.prose(rounded)}`,
  ]
  return parts.filter(Boolean).join(' ')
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
