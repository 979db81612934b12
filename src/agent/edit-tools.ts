import { isUtf8 } from 'node:buffer'
import { lstat, mkdir, writeFile } from 'node:fs/promises'
import { dirname } from 'node:path'
import { z } from 'zod'
import { Problem } from '../core/errors.js'
import { headAndTail } from '../core/text/text.js'
import { type Located, locate, readBytes } from '../workspace/files.js'
import type { Shell } from '../workspace/sandbox/sandbox.js'
import { defineTool, type Tool } from './tool.js'

const SHELL_TIMEOUT_MS = 600_000
const SHELL_OUTPUT_CHARS = 12_000

/** Throws a `Problem` for a path that may not be changed, so that the model hears it at once. */
type PathGuard = (path: string) => void

/** Creates or replaces a file, and says so for the model. */
export type FileWriter = (path: string, content: string) => Promise<string>

export function fileWriter(tree: string, guard: PathGuard): FileWriter {
  return async (path, content) => {
    const file = await locateWritable(tree, path, guard)
    const exists = await lstat(file.absolute).catch(() => undefined)
    const before = exists ? await readText(file) : ''
    await mkdir(dirname(file.absolute), { recursive: true })
    await writeFile(file.absolute, withEndingsOf(before, content))
    return `Wrote ${file.path}.`
  }
}

export function editTools(tree: string, shell: Shell, guard: PathGuard): Tool[] {
  return [
    defineTool({
      name: 'write',
      description: 'Create a file, or replace all of one.',
      input: z.object({ path: z.string(), content: z.string() }),
      changesFiles: true,
      run: ({ path, content }) => fileWriter(tree, guard)(path, content),
    }),
    defineTool({
      name: 'edit',
      description: 'Replace text that occurs exactly once in a file. Leave out the line numbers that read adds.',
      input: z.object({ path: z.string(), old: z.string().min(1), new: z.string() }),
      changesFiles: true,
      async run(input) {
        const file = await locateWritable(tree, input.path, guard)
        await writeFile(file.absolute, splice(await readText(file), input.old, input.new))
        return `Edited ${file.path}.`
      },
    }),
    defineTool({
      name: 'shell',
      description:
        "Run a bash command at the repo's root, in a sandbox. Nothing keeps running after it ends. Long output loses its middle, so use read for files.",
      input: z.object({ command: z.string() }),
      changesFiles: true,
      async run({ command }) {
        const { output, ending } = await shell.run(command, { timeoutMs: SHELL_TIMEOUT_MS })
        return `${headAndTail(output, SHELL_OUTPUT_CHARS)}\n[${ending}]`.trim()
      },
    }),
  ]
}

async function locateWritable(tree: string, path: string, guard: PathGuard): Promise<Located> {
  const file = await locate(tree, path)
  guard(file.path)
  return file
}

async function readText(file: Located): Promise<string> {
  const bytes = await readBytes(file)
  if (!isUtf8(bytes)) throw new Problem(`${file.path} is not UTF-8, and this tool would damage it. Use the shell.`)
  return bytes.toString()
}

function splice(content: string, old: string, replacement: string): string {
  const matched = withEndingsOf(content, old)
  const wanted = content.includes(matched) ? matched : old
  const at = content.indexOf(wanted)
  if (at < 0) throw new Problem('That text is not in the file. Read the file again and copy it exactly.')
  if (content.includes(wanted, at + 1)) throw new Problem('That text occurs more than once. Include more around it.')
  return content.slice(0, at) + withEndingsOf(content, replacement) + content.slice(at + wanted.length)
}

/** The model sees and writes LF. A file that uses CRLF keeps it. */
function withEndingsOf(file: string, text: string): string {
  return /^[^\n]*\r\n/.test(file) ? text.replace(/\r?\n/g, '\r\n') : text
}
