import { describeOutcome } from '../../../change/outcome-summary.js'
import { shortSha } from '../../../core/repo.js'
import * as md from '../../../core/text/markdown.js'
import { count } from '../../../core/text/text.js'
import { type FixSet, weigh } from '../rank/fix-set.js'
import { gapsIn, headline } from '../rank/readiness.js'
import type { Dropped, Row } from '../rank/rows.js'
import type { Facts } from '../read/gather.js'
import { botsOnly, type Parked, placeOf } from '../read/items.js'
import type { Responder } from '../respond/respond.js'
import type { FinishedRun } from './finished-run.js'
import { drafts, logs, placeLink, tableWithNotes, whoCell } from './table.js'

const LINKS_SHOWN = 30

/** The report, for the job summary and the comment. The same facts always give the same text. */
export function summary(finished: FinishedRun): string {
  const { facts, ranking, people, responder, settings, code } = finished
  const { pull } = facts
  const { rows, awaiting, held, outdated } = ranking
  const state = [
    code === 'PR_CLEAN'
      ? cleanForm(facts)
      : `**${headline(ranking, code) || 'Nothing to act on so far, but not yet clean.'}**`,
    ...gapsIn(facts).map(md.text),
    pull.draft && 'It is still a draft.',
  ]
  const waiting = awaiting.map(({ where, url, who, reason }) => [
    placeLink(where, url),
    whoCell(who, people.isBot(who) ? 'bot' : 'human'),
    reason,
  ])
  const posted = ({ item }: Row): boolean => item?.thread !== undefined && botsOnly(item.thread, people)
  return md.blocks([
    `## Review of ${md.link(`#${pull.number}`, pull.url)} at ${md.code(shortSha(pull.sha))}`,
    state.filter(Boolean).join(' '),
    rows.length > 0 && tableWithNotes(rows, facts, responder?.fixed),
    ...logs(rows),
    drafts(rows, facts, responder?.fixed, posted),
    waiting.length > 0 && `### Awaiting reviewer\n\n${md.table(['Where', 'Who', 'Waiting on'], waiting)}`,
    ...droppedLines(ranking.dropped, facts),
    outdated.length > 0 &&
      `${count(outdated.length, 'outdated thread is', 'outdated threads are')} unresolved: ${links(outdated)}.`,
    weighing(weigh(rows, pull.size), pull.size),
    heldLine(rows, held),
    !settings.selection &&
      rows.length > 0 &&
      'To act on rows, set `select` to `confirmed`, `all P1`, `all` or their ids. That only marks them: nothing is pushed or posted without `respond: true`.',
    responder && responseSection(responder, finished.dryRun),
  ])
}

function cleanForm({ threads, checks, reviews, pull }: Facts): string {
  const resolved = threads.filter((thread) => thread.resolved).length
  const approved = reviews.some(({ state }) => state === 'APPROVED')
  const passed = checks.filter(({ state }) => state === 'passed').length
  const settled = resolved > 0 ? `, ${count(resolved, 'thread is', 'threads are')} resolved` : ''
  const left = approved || pull.draft ? '' : ' What is left is an approval.'
  return `**Nothing to act on.** ${count(passed, 'check')} passed${settled} and there is no conflict.${left}`
}

function links(places: Pick<Parked, 'where' | 'url'>[]): string {
  const shown = places.slice(0, LINKS_SHOWN).map(({ where, url }) => placeLink(where, url))
  return shown.join(', ') + (places.length > LINKS_SHOWN ? ` and ${places.length - LINKS_SHOWN} more` : '')
}

function droppedLines(dropped: Dropped[], { threads }: Facts): string[] {
  const of = (why: Dropped['why']): Dropped[] => dropped.filter((item) => item.why === why)
  const line = (items: Dropped[], noun: string, plural: string): string[] => {
    const places = items.map(({ item: { thread, kind, url } }) => ({ where: thread ? placeOf(thread) : kind, url }))
    return items.length > 0 ? [`${count(items.length, noun, plural)}: ${links(places)}.`] : []
  }
  const open = new Set(threads.filter((t) => !t.resolved && !t.outdated).map(({ comments }) => `t${comments[0].id}`))
  const recaps = [...Map.groupBy(of('recap'), ({ item }) => item)].map(([{ kind, url, who }, items]) => {
    const live = items.filter(({ cover = '' }) => open.has(cover)).length
    const standing = live > 0 ? `${live} of them in a thread that is still open` : 'all settled'
    return `The ${md.link(kind, url)} by ${md.text(who)} recaps ${count(items.length, 'finding')}, ${standing}.`
  })
  return [
    ...recaps,
    ...line(
      of('refuted-before'),
      'claim was already refuted on this branch',
      'claims were already refuted on this branch',
    ),
    ...line(of('fixed-since'), 'finding has been fixed since', 'findings have been fixed since'),
    ...line(of('no-claim'), 'comment asks for nothing', 'comments ask for nothing'),
  ]
}

function weighing({ fixes, files, lines, oversized }: FixSet, pullSize: number): string {
  const collapsed = fixes.filter((fix) => fix.length > 1)
  const sentences = [
    files.length > 0 && `The fixes touch ${files.map(md.code).join(', ')}.`,
    ...collapsed.map((fix) => `${fix.length} rows are one fix: ${fix.map(({ id }) => md.code(id)).join(', ')}.`),
    oversized &&
      `**The fix set has outgrown the change:** about ${count(lines, 'line')} on a pull request of ${count(pullSize, 'line')}.`,
  ]
  return sentences.filter(Boolean).join(' ')
}

function heldLine(rows: Row[], threads: Parked[]): string | false {
  const held = [
    ...rows.flatMap(({ id, held: reason }) => (reason ? { reason, label: md.code(id) } : [])),
    ...threads.map(({ where, url, reason }) => ({ reason, label: placeLink(where, url) })),
  ]
  const groups = [...Map.groupBy(held, ({ reason }) => reason)].map(
    ([reason, members]) => `${members.map(({ label }) => label).join(', ')} (${reason})`,
  )
  return held.length > 0 && `**${held.length} held for you:** ${groups.join('; ')}.`
}

function responseSection({ outcome, answers }: Responder, dryRun: boolean): string | false {
  const lines = answers.map(({ thread, text, kind, resolved }) => {
    const steps = dryRun
      ? [text && 'would reply', kind === 'held' ? 'would leave it open' : 'would resolve it']
      : [text && 'replied', resolved ? 'resolved' : 'left open']
    const preview = dryRun && text ? `\n\n${text.replace(/^/gm, '  > ')}\n` : ''
    return `${placeLink(placeOf(thread), thread.comments[0].url)}: ${steps.filter(Boolean).join(', ')}.${preview}`
  })
  const heading = dryRun ? '### Response (preview)' : '### Response'
  return (
    (outcome !== undefined || lines.length > 0) &&
    md.blocks([heading, outcome && describeOutcome(outcome), md.bullets(lines)])
  )
}
