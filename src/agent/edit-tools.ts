import { isUtf8 } from 'node:buffer'
import { lstat, mkdir, writeFile } from 'node:fs/promises'
import { dirname } from 'node:path'
import { z } from 'zod'
import { Problem } from '../core/errors.js'
import { type Located, locate, readBytes } from '../workspace/files.js'
import type { Shell } from '../workspace/sandbox/sandbox.js'
import { showOutput } from './command-output.js'
import type { Reader } from './reader.js'
import { defineTool, type Tool } from './tool.js'

const SHELL_TIMEOUT_MS = 600_000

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

export function editTools(reader: Reader, shell: Shell, guard: PathGuard): Tool[] {
  const { tree } = reader.checkout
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
      description:
        'Replace text that occurs once in a file, or with all, wherever it occurs. Leave out the line numbers that read adds.',
      input: z.object({ path: z.string(), old: z.string().min(1), new: z.string(), all: z.boolean().optional() }),
      changesFiles: true,
      async run(input) {
        const file = await locateWritable(tree, input.path, guard)
        await writeFile(file.absolute, splice(await readText(file), input.old, input.new, input.all))
        return `Edited ${file.path}.`
      },
    }),
    defineTool({
      name: 'shell',
      description: "Run a bash command at the repo's root, in a sandbox. Nothing keeps running after it ends.",
      input: z.object({ command: z.string() }),
      changesFiles: true,
      async run({ command }, signal) {
        const result = await shell.run(command, { timeoutMs: SHELL_TIMEOUT_MS, signal })
        return `${showOutput(reader, result)}\n[${result.ending}]`.trim()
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

function splice(content: string, old: string, replacement: string, all = false): string {
  const matched = withEndingsOf(content, old)
  const wanted = content.includes(matched) ? matched : old
  const at = content.indexOf(wanted)
  if (at < 0) throw new Problem('That text is not in the file. Read the file again and copy it exactly.')
  if (!all && content.includes(wanted, at + 1)) {
    const lines = linesOf(wanted, content).join(', ')
    throw new Problem(`That text occurs more than once, at lines ${lines}. Include more around it, or set all.`)
  }
  return content.split(wanted).join(withEndingsOf(content, replacement))
}

/** The first few lines at which a text starts. */
function linesOf(text: string, content: string): number[] {
  const lines: number[] = []
  for (let at = content.indexOf(text); at >= 0 && lines.length < 20; at = content.indexOf(text, at + 1)) {
    lines.push(content.slice(0, at).split('\n').length)
  }
  return lines
}

/** The model sees and writes LF. A file that uses CRLF keeps it. */
function withEndingsOf(file: string, text: string): string {
  return /^[^\n]*\r\n/.test(file) ? text.replace(/\r?\n/g, '\r\n') : text
}
