import { type Citation, formatCitation } from '../../../core/citation.js'
import * as md from '../../../core/text/markdown.js'
import type { Thread } from '../../../github/pulls/review-threads.js'
import { describeCount } from '../judge/data.js'
import { evidenceUrl } from '../judge/stack.js'
import type { Row } from '../rank/rows.js'
import type { Facts } from '../read/gather.js'
import { botsOnly, lastOf, type Unfinished } from '../read/items.js'
import { type People, type ReplyMark, replyMarker } from '../read/people.js'
import type { Judgement } from '../state.js'

/** What to do in one thread. */
export interface Answer {
  thread: Thread
  /** Markdown. Undefined when it was posted by an earlier run, and only the resolve is left. */
  text?: string
  kind: ReplyMark['kind']
  refutes?: string
}

/** The fixes of this run. A dry run has no commit. */
export interface Fixed {
  ids: Set<string>
  sha: string | undefined
}

export function evidenceLink(citation: Citation, facts: Facts, label = formatCitation(citation)): string {
  return md.link(md.code(label), evidenceUrl(citation, facts))
}

/** Why the row stands as it does, as Markdown. It is the footnote, and the start of the reply. */
export function reasoning({ checked, question }: Row, facts: Facts): string {
  if (!checked) return ''
  const { answer, count, deliberate, parent, verdict } = checked
  const parts = [
    verdict === 'latent' && 'True, but nothing triggers it today.',
    answer && md.prose(answer),
    count && `Real data: ${describeCount(count)}.`,
    deliberate && `On record as intended: ${md.prose(deliberate.replace(/\.$/, ''))}.`,
    parent &&
      `The line comes from ${md.link(`#${parent}`, `${facts.pull.home.url}/pull/${parent}`)}, so the fix belongs there.`,
    question && md.prose(question),
  ]
  return parts.filter(Boolean).join(' ')
}

export function describeFix({ fix = '', checked }: Row, facts: Facts): string {
  return `${md.prose(fix.replace(/\.$/, ''))}${checked?.reuses ? `, using ${evidenceLink(checked.reuses, facts)}` : ''}.`
}

/** The reply to a row, as Markdown. A fix has one once it is made, and a deferred row is only a note in the report. */
export function replyTo(row: Row, facts: Facts, fixed?: Fixed): string | undefined {
  const { id, disposition, checked, question } = row
  if (!checked || disposition === 'defer') return undefined
  const lead = checked.other_fault && `Another fault here: ${md.prose(checked.claim.replace(/\.$/, ''))}.`
  if (disposition === 'fix') {
    return fixed?.ids.has(id)
      ? `${lead ? `${lead} ` : ''}Fixed in ${fixed.sha ?? 'the new commit'}: ${describeFix(row, facts)}`
      : undefined
  }
  const links = (checked.evidence ?? []).map((citation) => evidenceLink(citation, facts))
  return md.blocks([
    [lead, reasoning({ ...row, question: undefined }, facts), links.length > 0 && `See ${links.join(', ')}.`]
      .filter(Boolean)
      .join(' '),
    row.fix && `Possible fix: ${describeFix(row, facts)}`,
    question && `**For the author:** ${md.prose(question)}`,
  ])
}

/** The rows of each thread that we may post in. */
export function rowsByThread(rows: Row[], people: People): [Thread, Row[]][] {
  return [...Map.groupBy(rows, ({ item }) => item?.thread)].flatMap(([thread, members]): [Thread, Row[]][] =>
    thread && botsOnly(thread, people) ? [[thread, members]] : [],
  )
}

/** One reply a thread, however many rows it has. It is resolved only if nothing in it is left over. */
export function answersFor(
  rows: Row[],
  fixed: Fixed,
  { facts, people, judgements }: { facts: Facts; people: People; judgements: Map<string, Judgement> },
): Answer[] {
  return rowsByThread(rows, people).flatMap(([thread, members]): Answer[] => {
    const texts = members.map((row) => (row.selected ? replyTo(row, facts, fixed) : undefined))
    if (!texts.some(Boolean)) return []
    const left = members.filter((_, index) => !texts[index])
    const held = left.length > 0 || members.some((row) => row.held)
    const refuted = members.find(({ checked }, index) => texts[index] && checked?.verdict === 'refuted')
    return [
      {
        thread,
        text: md.blocks([...left.map(({ claim }) => `Left for the author: ${md.prose(claim)}`), ...texts]),
        kind: held ? 'held' : members.some(({ id }) => fixed.ids.has(id)) ? 'fixed' : 'answered',
        refutes: refuted?.item && judgements.get(refuted.item.key)?.anchor,
      },
    ]
  })
}

/** Finishes a thread from what GitHub alone records. */
export function finishing({ thread, repair }: Unfinished): Answer {
  if (!repair) return { thread, kind: 'answered' }
  if (repair.whole) return { thread, kind: 'fixed', text: `Fixed in ${repair.sha}.` }
  return { thread, kind: 'held', text: `Partly fixed in ${repair.sha}. The rest is left for the author.` }
}

export function replyBody({ thread, text = '', kind, refutes }: Answer): string {
  return md.blocks([md.fit(text, md.BODY_LIMIT - 500), replyMarker({ to: lastOf(thread).id, kind, refutes })])
}
