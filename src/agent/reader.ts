import { existsSync } from 'node:fs'
import { join } from 'node:path'
import { type Citation, formatCitation } from '../core/citation.js'
import { remember } from '../core/collections.js'
import { messageOf, Problem } from '../core/errors.js'
import type { Secrets } from '../core/secrets/secrets.js'
import { clip } from '../core/text/text.js'
import type { Checkout } from '../workspace/checkout.js'
import { locate, readBytes } from '../workspace/files.js'

const MAX_LINE_CHARS = 400
const MAX_EXCERPT_CHARS = 24_000
const MAX_HITS = 60
/** Up to this many matches come with the lines around them, which often saves a read. */
const FEW_HITS = 6
const [LINES_BEFORE_HIT, LINES_AFTER_HIT] = [2, 8]

interface Hit extends Citation {
  text: string
}

/** Shows a checkout to one conversation and remembers which lines it showed, so that citations can be checked. */
export class Reader {
  private readonly shown = new Map<string, [number, number][]>()
  private readonly blank = new Set<string>()
  private readonly logs = new Map<string, string>()

  constructor(
    readonly checkout: Checkout,
    readonly secrets: Secrets,
  ) {}

  /** Numbered lines of a file, as many from `from` as fit. */
  async excerpt(given: string, from = 1, to = Number.POSITIVE_INFINITY, maxChars = MAX_EXCERPT_CHARS): Promise<string> {
    const log = this.logs.get(given)
    if (log) return this.show(given, log, from, to, maxChars)
    const { tree, installed } = this.checkout
    const file = await locate(tree, given)
    const isInstalled = !existsSync(file.absolute) && existsSync(join(installed, file.path))
    const bytes = await readBytes(isInstalled ? await locate(installed, file.path) : file)
    return this.show(file.path, bytes.toString(), from, to, maxChars)
  }

  /** Makes a command's whole output readable like a file, and returns the name to read it by. */
  keepLog(output: string): string {
    const name = `log:${this.logs.size + 1}`
    this.logs.set(name, output)
    return name
  }

  /** Like `excerpt`, for content that the caller got elsewhere. `path` is the name that it is cited by. */
  show(path: string, content: string, from: number, to: number, maxChars = MAX_EXCERPT_CHARS): string {
    const lines = content.replace(/\r?\n$/, '').split(/\r?\n/)
    if (from > Math.min(to, lines.length)) throw new Problem(`${path} has lines 1 to ${lines.length}.`)
    const rows: string[] = []
    for (let line = from, room = maxChars; line <= Math.min(to, lines.length) && room > 0; line++) {
      const row = `${line}\t${this.shorten(lines[line - 1] ?? '')}`
      rows.push(row)
      this.noteBlank({ path, line, text: lines[line - 1] ?? '' })
      room -= row.length + 1
    }
    const last = from + rows.length - 1
    this.note(path, from, last)
    return `${path} (lines ${from}-${last} of ${lines.length})\n${rows.join('\n')}`
  }

  /** Matching lines, without counting them as shown. */
  async grep(args: string[], pathspec?: string): Promise<Hit[]> {
    const command = ['grep', '-n', '-z', '-I', '--untracked', ...args, '--', ...(pathspec ? [pathspec] : [])]
    const output = await this.checkout.git(command, { allow: [1], cutAtBytes: 2_000_000 })
    const rows = output.split('\n').map((row) => row.split('\0'))
    return rows.flatMap(([path, line, text]) =>
      path && text !== undefined ? [{ path, line: Number(line), text }] : [],
    )
  }

  /** `grep` for a Perl regex. */
  matches(pattern: string, pathspec: string | undefined, ignoreCase: boolean): Promise<Hit[]> {
    return this.grep(['-P', ...(ignoreCase ? ['-i'] : []), '-e', pattern], pathspec)
  }

  async search(pattern: string, pathspec: string | undefined, ignoreCase: boolean): Promise<string> {
    const hits = await this.matches(pattern, pathspec, ignoreCase)
    if (hits.length > 0 && hits.length <= FEW_HITS) return this.withLinesAround(hits)
    const listed = hits.slice(0, MAX_HITS)
    for (const hit of listed) {
      this.note(hit.path, hit.line, hit.line)
      this.noteBlank(hit)
    }
    const rows = listed.map((hit) => `${formatCitation(hit)}: ${clip(this.shorten(hit.text.trim()), 200)}`)
    if (hits.length > MAX_HITS) rows.push(`[${hits.length - MAX_HITS} or more further matches; narrow the search]`)
    return rows.join('\n') || 'No matches.'
  }

  /** Whether a line may be cited: it was shown, and is not blank. */
  saw(citation: Citation): boolean {
    return this.showed(citation) && !this.blank.has(formatCitation(citation))
  }

  showed({ path, line }: Citation): boolean {
    return this.shown.get(path)?.some(([from, to]) => from <= line && line <= to) ?? false
  }

  /** An objection for the model if it cites lines that it was never shown, or blank ones. */
  objectTo(citations: Citation[]): string | undefined {
    const blank = citations.map(formatCitation).filter((place) => this.blank.has(place))
    if (blank.length > 0) return `${blank.join(', ')}: a blank line shows nothing. Cite the line that does.`
    const unseen = citations.filter((citation) => !this.saw(citation)).map(formatCitation)
    if (unseen.length === 0) return undefined
    return `You have not been shown ${unseen.join(', ')}. Read what you cite, and give the path as the tools print it.`
  }

  /** The files of which any line was shown. */
  paths(): string[] {
    return [...this.shown.keys()]
  }

  private async withLinesAround(hits: Hit[]): Promise<string> {
    const ranges: { path: string; from: number; to: number }[] = []
    for (const { path, line } of hits) {
      const [from, to] = [Math.max(line - LINES_BEFORE_HIT, 1), line + LINES_AFTER_HIT]
      const last = ranges.at(-1)
      if (last?.path === path && from <= last.to + 1) last.to = to
      else ranges.push({ path, from, to })
    }
    const excerpts = ranges.map(({ path, from, to }) => this.excerpt(path, from, to).catch(messageOf))
    return (await Promise.all(excerpts)).join('\n\n')
  }

  private note(path: string, from: number, to: number): void {
    remember(this.shown, path, () => []).push([from, to])
  }

  private noteBlank(hit: Hit): void {
    if (hit.text.trim()) this.blank.delete(formatCitation(hit))
    else this.blank.add(formatCitation(hit))
  }

  /** Secrets are removed before the line is cut, as half a secret would no longer be recognised. */
  private shorten(line: string): string {
    return clip(this.secrets.scrub(line), MAX_LINE_CHARS)
  }
}
