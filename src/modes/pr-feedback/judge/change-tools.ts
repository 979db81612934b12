import { z } from 'zod'
import { Reader } from '../../../agent/reader.js'
import { defineTool, type Tool } from '../../../agent/tool.js'
import { Problem } from '../../../core/errors.js'
import type { Changes } from './changes.js'
import type { Head } from './head.js'

const lineNumber = z.number().int().min(1).optional()

/** Tools for what the pull request changed. */
export function changeTools(changes: Changes, reader: Reader, head: Head, baseSha: string): Tool[] {
  const { checkout } = reader
  const oldText = async (path: string): Promise<string> => {
    const patch = changes.patchOf(path)
    if (patch.added.size + patch.removed.length > 0) return patch.undo(await head.lines(path)).join('\n')
    return (await checkout.files(baseSha)).includes(path) ? checkout.show(baseSha, path) : ''
  }
  return [
    defineTool({
      name: 'diff',
      description: 'What the pull request changes in a file.',
      input: z.object({ path: z.string() }),
      run: ({ path }) => changes.diff(reader, path),
    }),
    defineTool({
      name: 'base',
      description: 'Read a file as it was before the pull request. These lines cannot be cited.',
      input: z.object({ path: z.string(), from: lineNumber, to: lineNumber }),
      async run({ path, from = 1, to = Number.POSITIVE_INFINITY }) {
        const text = await oldText(path)
        if (!text) throw new Problem(`${path} did not exist before the pull request.`)
        // A reader of its own, so that these lines do not count as shown.
        return new Reader(checkout, reader.secrets).show(`The old ${path}`, text, from, to)
      },
    }),
  ]
}
