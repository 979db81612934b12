import { fileMap } from '../../../agent/briefing.js'
import type { Reader } from '../../../agent/reader.js'
import { remember } from '../../../core/collections.js'
import { Problem } from '../../../core/errors.js'
import { blocks } from '../../../core/text/markdown.js'
import { clip, count } from '../../../core/text/text.js'
import type { ChangedFile } from '../../../github/pulls/read.js'
import { Patch } from './patch.js'

const REMOVED_LINES_SHOWN = 12
const MAX_LINE_CHARS = 400
const LIST_CHARS = 2000
const EXCERPT_HEADING = /^(.+) \(lines \d+-\d+ of (\d+)\)$/
const GENERATED = /(?:^|\/)(?:dist|vendor|node_modules)\/|[.-]lock\b[.\w]*$|\.(?:min\.\w+|map|snap|sum|svg)$/

/** The files that a pull request changes, and the ways to show them to the model. */
export class Changes {
  private readonly patches = new Map<string, Patch>()

  constructor(readonly files: ChangedFile[]) {}

  /** It is empty for a file that is not changed. */
  patchOf(path: string): Patch {
    return remember(this.patches, path, () => new Patch(this.fileAt(path)?.patch))
  }

  /** Each file with the lines that it gains and loses, or only the folders if there are too many. */
  list(): string {
    const paths = this.files.map(({ path }) => path)
    const sized = (path: string): string => {
      const { added, removed } = this.patchOf(path)
      return this.fileAt(path)?.patch ? `${path} +${added.size} -${removed.length}` : path
    }
    return paths.join().length < LIST_CHARS ? paths.map(sized).join('\n') : fileMap(paths, LIST_CHARS)
  }

  /** Writes the diff into a reader's excerpts: + after an added line's number, and removed lines where they stood. */
  mark(excerpts: string): string {
    let [patch, lastLine] = [new Patch(), 0]
    const marked = excerpts.split('\n').flatMap((row) => {
      const line = Number(/^(\d+)\t/.exec(row)?.[1])
      if (line) {
        const own = patch.added.has(line) ? row.replace('\t', '+\t') : row
        return [...removedBefore(patch, line), own, ...(line === lastLine ? removedBefore(patch, line + 1) : [])]
      }
      const [, path = '', total] = EXCERPT_HEADING.exec(row) ?? []
      ;[patch, lastLine] = [this.patchOf(path), Number(total)]
      return row
    })
    return marked.join('\n')
  }

  /** One file's hunks, as lines that may be cited. */
  async diff(reader: Reader, path: string): Promise<string> {
    const file = this.fileAt(path)
    if (!file) throw new Problem(`The pull request does not change ${path}.`)
    if (!file.patch)
      throw new Problem(`${path} was only moved, is binary or is too large for a diff. Use read and base.`)
    const { hunks } = this.patchOf(path)
    if (hunks.length === 0) return `${path} is deleted or emptied.\n${file.patch}`
    return this.mark(blocks(await Promise.all(hunks.map(({ from, to }) => reader.excerpt(path, from, to)))))
  }

  /** The files whose patches fit, those that `text` names first. A generated file comes only if it is named. */
  thatFit(maxChars: number, text = ''): ChangedFile[] {
    const named = this.files.filter(({ path }) => text.includes(path))
    const others = this.files.filter((file) => !named.includes(file) && !GENERATED.test(file.path))
    let room = maxChars
    return [...named, ...others].filter(({ patch }) => {
      const fits = patch !== '' && patch.length <= room
      if (fits) room -= patch.length
      return fits
    })
  }

  private fileAt(path: string): ChangedFile | undefined {
    return this.files.find((file) => file.path === path)
  }
}

function removedBefore({ removed }: Patch, line: number): string[] {
  const rows = removed.filter(({ before }) => before === line).map(({ text }) => `-\t${clip(text, MAX_LINE_CHARS)}`)
  const more = rows.length - REMOVED_LINES_SHOWN
  return more > 1 ? [...rows.slice(0, REMOVED_LINES_SHOWN), `-\t[${count(more, 'more line')}; see base]`] : rows
}
