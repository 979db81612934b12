import { constants } from 'node:fs'
import { lstat, open, opendir } from 'node:fs/promises'
import { extname, join } from 'node:path'
import { combine } from './combine.js'
import { RepoFiles } from './repo-files.js'
import { RUNNERS } from './runners.js'
import type { TestReport } from './test-result.js'
import { explainFromOutput } from './unexplained.js'
import { tidy } from './wording.js'

const MAX_ENTRIES = 20_000
const MAX_FILE_BYTES = 64_000_000
const MAX_TOTAL_BYTES = 128_000_000
const MAX_TESTS = 200_000
const MAX_LOAD_FAILURES = 1000
/** Parsing is given up after this long, as reports may be made to be slow. */
const MAX_MS = 30_000
// biome-ignore lint/suspicious/noControlCharactersInRegex: a colour starts with one
const COLOUR = /\x1b\[[\d;]*m/g

/** Reads the reports in a folder that untrusted code wrote. One that is malformed or over a limit yields nothing. */
export async function readReports(folder: string, tree: string, repoFiles: string[]): Promise<TestReport> {
  const files = new RepoFiles(tree, repoFiles)
  const found = { firsthand: [] as TestReport[], named: [] as TestReport[], output: [] as TestReport[] }
  const deadline = performance.now() + MAX_MS
  let bytesLeft = MAX_TOTAL_BYTES
  let testsLeft = MAX_TESTS
  const outputs: Record<string, string> = {}
  for (const name of await namesIn(folder).catch(() => [])) {
    const format = extname(name).slice(1)
    const readers = Object.values(RUNNERS).flatMap(
      ({ reads = {} }) => (Object.hasOwn(reads, format) && reads[format]) || [],
    )
    if (readers.length === 0 || performance.now() > deadline) continue
    const text = await textOf(join(folder, name), Math.min(MAX_FILE_BYTES, bytesLeft))
    if (!text) continue
    bytesLeft -= text.length
    const isOutput = name.startsWith('output.')
    if (isOutput) outputs[format] = text
    const cwd = (await textOf(join(folder, `${name}.cwd`), 4096)) || tree
    const group = format === 'named' ? found.named : isOutput ? found.output : found.firsthand
    for (const load of readers) {
      const { read } = await load()
      try {
        for (const { tests, loadFailures } of [await read(text.replace(COLOUR, ''), { files, cwd })].flat()) {
          if (tests.length > testsLeft) break
          testsLeft -= tests.length
          group.push(tidy({ tests, loadFailures: loadFailures.slice(0, MAX_LOAD_FAILURES) }, tree))
        }
      } catch {
        // It is malformed.
      }
    }
  }
  const { tests, loadFailures } = combine(found.firsthand, [found.named, found.output])
  return explainFromOutput({ tests, loadFailures: loadFailures.slice(0, MAX_LOAD_FAILURES) }, outputs, tree)
}

async function namesIn(folder: string): Promise<string[]> {
  if (!(await lstat(folder)).isDirectory()) return []
  const names: string[] = []
  for await (const { name } of await opendir(folder)) {
    if (names.push(name) > MAX_ENTRIES) return []
  }
  return names.sort()
}

async function textOf(path: string, maxBytes: number): Promise<string> {
  // Opening a named pipe would otherwise wait for a writer.
  const file = await open(path, constants.O_RDONLY | constants.O_NOFOLLOW | constants.O_NONBLOCK).catch(() => undefined)
  if (!file) return ''
  try {
    const stats = await file.stat()
    if (!stats.isFile() || stats.size > maxBytes) return ''
    const { buffer, bytesRead } = await file.read(Buffer.alloc(stats.size), 0, stats.size, 0)
    return buffer.toString('utf8', 0, bytesRead)
  } finally {
    await file.close()
  }
}
