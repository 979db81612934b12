import { Passages } from '../../../core/text/passages.js'
import { clip, digest, oneLine } from '../../../core/text/text.js'
import { type Report, wordsOf } from '../sources/reports.js'
import type { Backlog, Cluster } from './backlog.js'

export const WITHHELD = 'The reason is not shown, as it rests on a private report.'

const NOTE_CHARS = 600
const PRIVATE_SLUG = /^private-[\da-f]{12}/

/**
 * Makes the model's words into a note, with quotations from the reports taken out. The cache must hold no report's
 * text.
 */
export function toNote(words: string, reports: Report[], backlog: Backlog): string {
  const hidden = new Passages(wordsOf(reports.filter((report) => backlog.isHidden(report))))
  // Names and numbers from the other reports stay: a note on an issue is of little use without them.
  const quotations = new Passages(wordsOf(reports)).passagesIn(words)
  const unquoted = quotations.reduce((rest, quotation) => rest.replace(quotation, '[…]'), oneLine(words))
  return clip(hidden.removeFrom(unquoted), NOTE_CHARS)
}

/**
 * If the judge read a private report of this cluster, replaces the slug and the note that it wrote, as either may
 * paraphrase that report. The cache, the summary, the pull request and the comments all take them from this record.
 */
export function withholdJudgesWords(cluster: Cluster, backlog: Backlog): void {
  const { record } = cluster
  const hidden = backlog.hiddenSources.map((name) => digest(name))
  const read = record.members.find(({ source, judgedHash }) => judgedHash && hidden.includes(source))
  if (!read) return
  if (!PRIVATE_SLUG.test(record.slug)) backlog.rename(cluster, `private-${read.key}`)
  const isJudges = record.options === undefined && !record.noVerdict
  if (!isJudges || record.note === WITHHELD) return
  cluster.privateNote = record.note
  record.note = WITHHELD
}
