import { existsSync } from 'node:fs'
import { join } from 'node:path'
import { type Citation, formatCitation } from '../core/citation.js'
import { remember } from '../core/collections.js'
import { messageOf, Problem } from '../core/errors.js'
import type { Secrets } from '../core/secrets/secrets.js'
import { blocks } from '../core/text/markdown.js'
import { clip } from '../core/text/text.js'
import type { Checkout } from '../workspace/checkout.js'
import { locate, readBytes } from '../workspace/files.js'

const MAX_LINE_CHARS = 400
const MAX_EXCERPT_CHARS = 24_000
const MAX_HITS = 60
/** Up to this many matches come with the lines around them, which often saves a read. */
const FEW_HITS = 6
const [LINES_BEFORE_HIT, LINES_AFTER_HIT] = [2, 8]
/** A shorter stretch is sent again, so that a search still shows its match. */
const MIN_LINES_SKIPPED = 15

interface Hit extends Citation {
  text: string
}

/** Shows a checkout to one conversation and remembers which lines it showed, so that citations can be checked. */
export class Reader {
  /** By path and line number, the text that the line had when it was shown. */
  private readonly shown = new Map<string, Map<number, string>>()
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

  /**
   * Like `excerpt`, for content that the caller got elsewhere. `path` is the name that it is cited by.
   * A long stretch that was shown before is only pointed to, as every line is paid for again in each later turn.
   */
  show(path: string, content: string, from: number, to: number, maxChars = MAX_EXCERPT_CHARS): string {
    const lines = content.replace(/\r?\n$/, '').split(/\r?\n/)
    const last = Math.min(to, lines.length)
    if (from > last) throw new Problem(`${path} has lines 1 to ${lines.length}.`)
    const known = remember(this.shown, path, () => new Map<number, string>())
    const knownFrom = (start: number): number => {
      let end = start
      while (end <= last && known.get(end) === lines[end - 1]) end++
      return end - start
    }
    const parts: string[] = []
    for (let line = from, room = maxChars; line <= last && room > 0;) {
      const [start, skipped] = [line, knownFrom(line)]
      if (skipped >= MIN_LINES_SKIPPED) {
        line += skipped
        parts.push(`${path}: you have lines ${start}-${line - 1} already.`)
        continue
      }
      const rows: string[] = []
      for (; line <= last && room > 0 && knownFrom(line) < MIN_LINES_SKIPPED; line++) {
        const text = lines[line - 1] ?? ''
        const row = `${line}\t${this.shorten(text)}`
        known.set(line, text)
        rows.push(row)
        room -= row.length + 1
      }
      parts.push(`${path} (lines ${start}-${line - 1} of ${lines.length})\n${rows.join('\n')}`)
    }
    return blocks(parts)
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
    for (const { path, line, text } of listed) remember(this.shown, path, () => new Map()).set(line, text)
    const rows = listed.map((hit) => `${formatCitation(hit)}: ${clip(this.shorten(hit.text.trim()), 200)}`)
    if (hits.length > MAX_HITS) rows.push(`[${hits.length - MAX_HITS} or more further matches; narrow the search]`)
    return rows.join('\n') || 'No matches.'
  }

  /** Whether a line may be cited: it was shown, and is not blank. */
  saw({ path, line }: Citation): boolean {
    return Boolean(this.shown.get(path)?.get(line)?.trim())
  }

  showed({ path, line }: Citation): boolean {
    return this.shown.get(path)?.has(line) ?? false
  }

  /** An objection for the model if it cites lines that it was never shown, or blank ones. */
  objectTo(citations: Citation[]): string | undefined {
    const blank = citations.filter((citation) => this.showed(citation) && !this.saw(citation)).map(formatCitation)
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

  /** Secrets are removed before the line is cut, as half a secret would no longer be recognised. */
  private shorten(line: string): string {
    return clip(this.secrets.scrub(line), MAX_LINE_CHARS)
  }
}
