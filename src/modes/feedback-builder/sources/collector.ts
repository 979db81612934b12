import type { Secrets } from '../../../core/secrets/secrets.js'
import { clip, count, digest, headAndTail, oneLine } from '../../../core/text/text.js'
import { filterOf } from './query.js'
import type { Report } from './reports.js'
import { type Item, type ReportText, type Source, SourceError, type TraceReader } from './source.js'

/**
 * Text is cut to this length before secrets are redacted. A secret that this cut splits is dropped by the later, far
 * shorter cut.
 */
const CLEANED_CHARS = 100_000
const UNUSABLE = 'had neither a title nor a body, and cannot be used'

/** Turns a source's items into open, usable reports, and counts each one that it leaves out. */
export class Collector {
  private readonly reports = new Map<string, Report>()
  private readonly tally = new Map<string, number>()
  private readonly filter: string
  private readonly siblingFilters: string[]

  constructor(
    private readonly source: Source,
    private readonly secrets: Secrets,
  ) {
    this.filter = filterOf(source.url)
    this.siblingFilters = (source.siblings ?? []).map(filterOf)
  }

  add(item: Item): void {
    if (item.skipped) return void this.note(`${item.skipped}: skipped`)
    const report = this.toReport(item)
    if (!report.text.title && !report.text.body) return void this.note(UNUSABLE)
    for (const flaw of item.flaws ?? []) this.note(flaw)
    const earlier = this.reports.get(report.key)
    if (!earlier) this.reports.set(report.key, report)
    else if (item.id === undefined) {
      // The same words with no id are several reports of one thing. The same id is one report served twice.
      earlier.count += report.count
      earlier.reporters.push(...report.reporters)
      if (report.formerKeys) earlier.formerKeys = report.formerKeys.concat(earlier.formerKeys?.slice(-200) ?? [])
    } else if (JSON.stringify(earlier.text) !== JSON.stringify(report.text)) {
      this.note('had the id of an earlier item with other words, and cannot be used')
    }
  }

  finish(): { reports: Report[]; notes: string[] } {
    if (this.reports.size === 0 && this.tally.size === 1 && this.tally.has(UNUSABLE)) {
      throw new SourceError('bad-shape', 'None of its items has a title or a body, under any name that is known.')
    }
    const notes = [...this.tally].map(([what, times]) => `${count(times, 'item')} ${what}.`)
    return { reports: [...this.reports.values()], notes }
  }

  private note(what: string): void {
    this.tally.set(what, (this.tally.get(what) ?? 0) + 1)
  }

  private toReport(item: Item): Report {
    const keys = this.keysOf(item)
    return {
      ...keys,
      id: oneLine(this.shown(item.id, 80, clip) ?? keys.key),
      source: this.source.name,
      kind: item.kind,
      count: item.count,
      reporters: item.reporters.map((name) => this.shown(name, 80, clip) ?? '?'),
      createdAt: item.createdAt,
      text: this.textOf(item),
      ...(item.issue && { issue: item.issue }),
      ...(item.readTrace && { readTrace: this.cleaned(item.readTrace) }),
    }
  }

  /** A key leaves out the query, unless only that tells two sources apart. Keys are stored, so this must not change. */
  private keysOf({ identity, formerIdentity }: Item): Pick<Report, 'key' | 'formerKeys' | 'siblingKeys'> {
    const { source, filter, siblingFilters } = this
    const name = source.kind === 'issues' ? 'issues' : source.name
    const plain = digest(name, identity)
    const former = formerIdentity === undefined ? [] : [digest(name, formerIdentity)]
    const filtered = (by: string): string => digest(name, identity, by)
    if (siblingFilters.length > 0) {
      return { key: filtered(filter), formerKeys: [plain, ...former], siblingKeys: siblingFilters.map(filtered) }
    }
    if (filter) former.push(filtered(filter))
    return former.length > 0 ? { key: plain, formerKeys: former } : { key: plain }
  }

  private textOf({ text, comments = [], issue }: Item): ReportText {
    // Each comment is cleaned alone, as an open HTML comment in one would hide all those after it.
    const said = comments.map((comment) => this.shown(comment, 2000)).join('\n\n')
    return {
      title: this.shown(text.title, 300, clip),
      body: this.shown(text.body, issue ? 6000 : 3000),
      endpoint: this.shown(text.endpoint, 300, clip),
      expected: this.data(text.expected, 800),
      actual: this.data(text.actual, 800),
      example: this.data(text.example, 1200),
      ...(said && { comments: headAndTail(said, 4000) }),
    }
  }

  private cleaned(read: TraceReader): TraceReader {
    return async (id) => {
      const trace = await read(id)
      return trace && { id: trace.id, title: this.data(trace.title, 300), text: this.data(trace.text, 5000) ?? '' }
    }
  }

  /** A request, a response or a stack trace is not Markdown, so any HTML in it stays whole. */
  private data(text: string | undefined, max: number): string | undefined {
    return this.shown(text, max, headAndTail, this.secrets.cleanPlain)
  }

  /** Long text keeps both ends, as a traceback has its error last. */
  private shown(
    text: string | undefined,
    max: number,
    shorten = headAndTail,
    clean = this.secrets.clean,
  ): string | undefined {
    return (text && shorten(clean(shorten(text, CLEANED_CHARS)).trim(), max)) || undefined
  }
}
