import { z } from 'zod'
import { tagged } from '../../../agent/prompt-parts.js'
import type { Reader } from '../../../agent/reader.js'
import { defineTool, type Tool } from '../../../agent/tool.js'
import { type Citation, citationUrl } from '../../../core/citation.js'
import { Problem } from '../../../core/errors.js'
import { blocks } from '../../../core/text/markdown.js'
import type { Facts } from '../read/gather.js'
import type { Changes } from './changes.js'

const DIFF_CHARS = 20_000
/** How a child's file is cited: `#12:src/app.js`. */
const IN_CHILD = /^#(\d+):(.+)$/

export type ChangesOf = (number: number) => Promise<Changes>

export function inChild({ path }: Citation): boolean {
  return IN_CHILD.test(path)
}

/** A permanent link to a line at the head, or in a child. */
export function evidenceUrl(citation: Citation, { pull, stack }: Pick<Facts, 'pull' | 'stack'>): string {
  const [, number, path = citation.path] = IN_CHILD.exec(citation.path) ?? []
  const child = stack.children.find((candidate) => candidate.number === Number(number))
  return citationUrl(pull.home.url, child?.sha ?? pull.sha, { ...citation, path })
}

/** Reads the pull requests that are stacked on this one. `opened` collects those that the model has looked at. */
export function stackedTool({ stack }: Facts, reader: Reader, changesOf: ChangesOf, opened: Set<number>): Tool {
  const line = z.number().int().min(1).optional()
  return defineTool({
    name: 'stacked',
    description: 'The diff of a pull request stacked on this one, or with path, its file with line numbers to cite.',
    input: z.object({ number: z.number().int(), path: z.string().optional(), from: line, to: line }),
    async run({ number, path: given, from = 1, to = Number.POSITIVE_INFINITY }) {
      const child = stack.children.find((candidate) => candidate.number === number)
      if (!child) throw new Problem(`#${number} is not stacked on this pull request.`)
      const path = given?.replace(IN_CHILD, '$2')
      if (path === undefined) {
        const changes = await changesOf(number)
        const diffs = changes.thatFit(DIFF_CHARS).map((file) => `--- ${file.path}\n${file.patch}`)
        opened.add(number)
        return tagged('untrusted', blocks([changes.list(), 'The diffs that fit:', ...diffs]))
      }
      const { checkout } = reader
      if (!(await checkout.files(child.sha)).includes(path)) throw new Problem(`#${number} has no file ${path}.`)
      return reader.show(`#${number}:${path}`, await checkout.show(child.sha, path), from, to)
    },
  })
}
