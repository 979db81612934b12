import { tagged } from '../../../agent/prompt-parts.js'
import type { Reader } from '../../../agent/reader.js'
import { placesIn } from '../../../change/aim/rank.js'
import { type Citation, citationsIn } from '../../../core/citation.js'
import { blocks } from '../../../core/text/markdown.js'
import type { Thread } from '../../../github/pulls/review-threads.js'
import { isCode, isTestFile } from '../../../proof/test-files.js'
import type { Search } from '../state.js'
import type { Changes } from './changes.js'
import type { Head } from './head.js'
import {
  definitionOf,
  describeUsage,
  type FileLines,
  isCoined,
  namesCalledIn,
  namesInComment,
  type Usage,
  usageOf,
} from './names.js'
import type { Lines } from './patch.js'
import { companionsOf, relatedChanges } from './related.js'

// The code that goes with the first request. Most comments can then be judged in one turn.

const COMMENTED_CHARS = 4500
const TOP_OF_FILE_CHARS = 700
const RELATED_CHARS = 8000
const ONE_RELATED_CHARS = 2500
const USES_CHARS = 2000
const BODY_DIFF_CHARS = 8000
const BODY_CITED_CHARS = 4000
const CALLERS_SHOWN = 2

export interface FirstLook {
  text: string
  /** Lines that were shown in a list of uses. They may be cited too. */
  listed: Citation[]
  /** The searches behind those lists. */
  searches: Search[]
}

/** For a review's body or a comment, which is on no line: the lines that it cites, and the diff as far as it fits. */
export async function lookAtPull(comment: string, reader: Reader, changes: Changes): Promise<FirstLook> {
  const files = changes.thatFit(BODY_DIFF_CHARS, comment)
  // A symlink or a submodule has a patch, but no lines to read.
  const diffs = await Promise.all(files.map(({ path }) => changes.diff(reader, path).catch(() => '')))
  const excerpts = new Excerpts(reader)
  const cited = citationsIn(comment).filter(({ line }) => line > 1)
  await excerpts.fill(BODY_CITED_CHARS, linesAround(cited, await reader.checkout.files()))
  const text = tagged('code', blocks([...diffs, changes.mark(blocks(excerpts.texts))]))
  return { text, listed: [], searches: [] }
}

/** For a thread: the lines around it, what they call, their callers, what the comment names, and related files. */
export async function lookAtThread(
  thread: Thread,
  comment: string,
  reader: Reader,
  { changes, head }: { changes: Changes; head: Head },
): Promise<FirstLook> {
  const { path } = thread
  const lines = await head.lines(path)
  if (lines.length === 0) return lookAtPull(path, reader, changes)
  const commented = commentedLines(thread, changes)
  const excerpts = new Excerpts(reader)
  const around = widened(commented, lines, COMMENTED_CHARS)
  const top = widened({ from: 1, to: 1 }, lines.slice(0, around.from - 1), TOP_OF_FILE_CHARS)
  if (around.from > 1) await excerpts.add({ path, ...top }, TOP_OF_FILE_CHARS)
  await excerpts.add({ path, ...around }, 2 * COMMENTED_CHARS)

  const section = (await placesIn(reader.checkout, path)).find(({ to }) => to >= commented.to)
  const enclosing = isCode(path) ? section?.names.find(Boolean) : undefined
  const textOf = ({ from, to }: Lines): string => lines.slice(from - 1, to).join('\n')
  const follow = async (names: string[]): Promise<Usage[]> =>
    (await Promise.all([...new Set(names)].map((name) => usageOf(head, name, path)))).flatMap((usage) => usage ?? [])
  const [named, called] = await Promise.all([
    follow([...namesInComment(comment), ...(enclosing?.match(/^\w+$/) ?? [])]),
    follow(namesCalledIn(textOf(commented))),
  ])
  const definitions = await Promise.all([...named, ...called].map((usage) => definitionOf(reader, usage, path)))
  const ownNames = named.filter(({ name }) => name === enclosing || called.some((usage) => usage.name === name))
  const inChangedFile = ({ path }: Citation): number => Number(changes.patchOf(path).added.size > 0)
  const callers = ownNames
    .flatMap(callersOf)
    .filter((line) => !reader.saw(line))
    .toSorted((a, b) => inChangedFile(b) - inChangedFile(a))
  const files = await reader.checkout.files()
  await excerpts.fill(RELATED_CHARS, [
    ...definitions.flat(),
    ...callers.slice(0, CALLERS_SHOWN).map(({ path, line }) => ({ path, from: Math.max(line - 8, 1), to: line + 4 })),
    ...linesAround(citationsIn(comment), files),
    ...(await relatedChanges(reader.checkout, changes, {
      path,
      text: `${comment}\n${textOf(commented)}`,
      nearby: textOf(around),
    })),
    ...companionsOf(path, files),
  ])

  // A plain word such as `any` turns up everywhere, so it counts only if the repo defines it or no other file has it.
  const telling = named.filter(
    ({ name, lines }, index) => isCoined(name) || definitions[index]?.length || lines.every((use) => use.path === path),
  )
  const uses = listUses(telling, reader)
  return { ...uses, text: blocks([tagged('code', changes.mark(blocks(excerpts.texts))), tagged('uses', uses.text)]) }
}

function listUses(usages: Usage[], reader: Reader): FirstLook {
  const all: FirstLook = { text: '', listed: [], searches: [] }
  for (const usage of usages) {
    const uses = describeUsage(usage, reader)
    if (!uses || all.text.length + uses.text.length > USES_CHARS) continue
    all.text = `${all.text}\n${uses.text}`.trim()
    all.listed.push(...uses.listed)
    all.searches.push({ pattern: usage.pattern })
  }
  return all
}

/** The lines of the head that a thread is on. For a comment on a whole file, its first change. */
export function commentedLines({ path, line, oldLine, firstLine }: Thread, changes: Changes): Lines {
  const patch = changes.patchOf(path)
  const to = line ?? (oldLine ? patch.newLineOf(oldLine) : (patch.hunks[0]?.from ?? 1))
  return { from: Math.min(firstLine ?? to, to), to }
}

/** Adds lines on both sides for as long as they fit, and so gives a short file whole. */
function widened({ from, to }: Lines, lines: string[], maxChars: number): Lines {
  const sizeOf = (line: number): number => (lines[line - 1]?.length ?? Number.POSITIVE_INFINITY) + 5
  let room = maxChars - lines.slice(from - 1, to).join('').length - 5 * (to - from)
  for (let before = Number.NaN; before !== room;) {
    before = room
    if (sizeOf(from - 1) <= room) room -= sizeOf(--from)
    if (sizeOf(to + 1) <= room) room -= sizeOf(++to)
  }
  return { from, to }
}

/** A comment may name a file by its path, or by as much of its end as tells it apart. */
function linesAround(cited: Citation[], files: string[]): FileLines[] {
  return cited.flatMap(({ path: given, line }) => {
    const [path, other] = files.includes(given) ? [given] : files.filter((file) => file.endsWith(`/${given}`))
    return path && !other ? { path, from: Math.max(line - 20, 1), to: line + 80 } : []
  })
}

function callersOf({ name, lines }: Usage): Citation[] {
  return lines.filter(({ path, text }) => text.includes(`${name}(`) && isCode(path) && !isTestFile(path))
}

/** Gathers excerpts, and shows no line twice. */
class Excerpts {
  readonly texts: string[] = []

  constructor(private readonly reader: Reader) {}

  async add({ path, from, to }: FileLines, maxChars: number): Promise<number> {
    while (from <= to && this.reader.showed({ path, line: from })) from++
    for (let line = from; line <= to; line++) if (this.reader.showed({ path, line })) to = line - 1
    // A file that is not text is passed over.
    const text = from > to ? '' : await this.reader.excerpt(path, from, to, maxChars).catch(() => '')
    this.texts.push(text)
    return text.length
  }

  async fill(room: number, places: FileLines[]): Promise<void> {
    for (const place of places) if (room > 300) room -= await this.add(place, Math.min(room, ONE_RELATED_CHARS))
  }
}
