import { z } from 'zod'
import { locate } from '../workspace/files.js'
import { historyOf } from '../workspace/history.js'
import { fileMap } from './briefing.js'
import type { Reader } from './reader.js'
import { defineTool, type Tool } from './tool.js'

const LISTING_CHARS = 8000
const lineNumber = z.number().int().min(1).optional()

/** Tools that look at the repo and run none of its code. */
export function readTools(reader: Reader): Tool[] {
  const { checkout } = reader
  return [
    defineTool({
      name: 'read',
      description: 'Read a file, or lines from..to, with line numbers.',
      input: z.object({ path: z.string(), from: lineNumber, to: lineNumber }),
      run: ({ path, from, to }) => reader.excerpt(path, from, to),
    }),
    defineTool({
      name: 'search',
      description:
        'Find lines by Perl regex, optionally under a folder or glob. If there are six or fewer, each comes with the lines around it.',
      input: z.object({ pattern: z.string(), path: z.string().optional(), ignore_case: z.boolean().optional() }),
      run: ({ pattern, path, ignore_case }) => reader.search(pattern, path, ignore_case ?? false),
    }),
    defineTool({
      name: 'list',
      description: 'List the committed files under a folder.',
      input: z.object({ path: z.string() }),
      async run(input) {
        const { path } = await locate(checkout.tree, input.path)
        const files = (await checkout.files()).filter((file) => path === '' || `${file}/`.startsWith(`${path}/`))
        return fileMap(files, LISTING_CHARS) || `No committed files under ${input.path}.`
      },
    }),
    defineTool({
      name: 'history',
      description: 'Recent commits to a path, or with from..to, the commits that wrote those lines.',
      input: z.object({ path: z.string(), from: lineNumber, to: lineNumber }),
      async run({ from, to, ...input }) {
        const { path } = await locate(checkout.tree, input.path)
        return reader.secrets.clean(await historyOf(checkout, path, from, to))
      },
    }),
  ]
}
