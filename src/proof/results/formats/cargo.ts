import { posix } from 'node:path'
import { z } from 'zod'
import type { TestReport, TestResult } from '../test-result.js'
import { CUT_OFF, errorsByFile, jsonLines, type Source } from './reader.js'

const TARGET = /^ +Running .*\/([^/]+)\)$/
const Artifact = z.object({ executable: z.string().nullish(), target: z.object({ src_path: z.string() }).optional() })
/** With one thread or `--nocapture`, a test's own output comes between its name and its result. */
const TEST = /^test (\S.{0,500}?)(?: - should panic| - compile(?: fail)?)? \.\.\. (.*)$/
const RESULT = /^(?:ok|FAILED|ignored(?:,.*)?)$/

/** What `cargo test` prints. Stable Rust has a machine format for the build, but none for the tests. */
export function read(text: string, source: Source): TestReport {
  // A test program that was cut short may not have ended its last line.
  const [building = '', ...targets] = text.split(/(?= {3}(?:Running \S.{0,1000}\)|Doc-tests \S+)$)/m)
  const roots = new Map(
    jsonLines(building, Artifact).map(({ executable, target }) => [posix.basename(executable ?? ''), target?.src_path]),
  )
  const tests = targets.flatMap((target) => {
    const program = TARGET.exec(target.split('\n', 1)[0] ?? '')?.[1]
    return testsOf(target, program && source.files.at(roots.get(program), source.cwd), source)
  })
  return { tests, loadFailures: compileErrors(building.replace(/^\{.*/gm, ''), source) }
}

function testsOf(output: string, root: string | undefined, source: Source): TestResult[] {
  const [progress = '', ...explained] = output.split(/^---- (.+) stdout ----$/m)
  const reasons = new Map(explained.flatMap((name, index) => (index % 2 ? [] : [[name, explained[index + 1] ?? '']])))
  const tests: TestResult[] = []
  let open: { test: TestResult; printed: string } | undefined
  for (const line of progress.split('\n')) {
    const [, printed, rest = line] = TEST.exec(line) ?? []
    if (printed) {
      // A doctest's name ends in its line, which moves.
      const [, path, item] = /^(\S+\.rs) - (.*?) ?\(line \d+\)$/.exec(printed) ?? []
      const file = path ? source.files.at(path, source.cwd) : root && moduleFile(root, printed, source)
      open = { test: { name: path ? `${item} (doctest)` : printed, file, status: 'failed', failure: CUT_OFF }, printed }
      tests.push(open.test)
    }
    if (open && RESULT.test(rest)) {
      open.test.status = rest === 'ok' ? 'passed' : rest === 'FAILED' ? 'failed' : 'skipped'
      open.test.failure = reasons.get(open.printed)?.split(/^(?:failures:$|note: run with)/m, 1)[0]
      open = undefined
    }
  }
  return tests
}

/** `cart::tests::adds` lies in the deepest of its modules that has a file. */
function moduleFile(root: string, name: string, { files }: Source): string {
  const modules = name.split('::').slice(0, -1)
  const paths = modules.map((_, index) => posix.join(posix.dirname(root), ...modules.slice(0, index + 1)))
  return paths.flatMap((path) => [`${path}/mod.rs`, `${path}.rs`]).findLast((file) => files.has(file)) ?? root
}

function compileErrors(output: string, source: Source): TestReport['loadFailures'] {
  const errors = errorsByFile(output.matchAll(/^error\b.*\n +--> ([^:\n]+).*(?:\n.+)*/gm), source)
  const other = /^error\b.*(?:\n.+)*/m.exec(output)?.[0]
  return errors.length === 0 && other ? [{ message: other }] : errors
}
