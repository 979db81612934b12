import { posix } from 'node:path'
import type { TestReport, TestResult } from '../test-result.js'
import { CUT_OFF, type Source } from './reader.js'

const TARGET = /^ +(?:Running (?:unittests )?(\S+) \(.*?([\w-]+)-[\da-f]{16}\)|Doc-tests \S+)$/
/** With one thread or `--nocapture`, a test's own output comes between its name and its result. */
const TEST = /^test (\S.{0,500}?)(?: - should panic| - compile(?: fail)?)? \.\.\. (.*)$/
const RESULT = /^(?:ok|FAILED|ignored(?:,.*)?)$/

/** What `cargo test` prints. Stable Rust has no machine format. */
export function read(text: string, source: Source): TestReport {
  const [building = '', ...targets] = text.split(/^(?= +(?:Running \S.*\)|Doc-tests \S+)$)/m)
  const tests: TestResult[] = []
  let crate = source.cwd
  for (const target of targets) {
    const [, path, name = ''] = TARGET.exec(target.split('\n', 1)[0] ?? '') ?? []
    // A workspace has many a src/lib.rs. Its folder is mostly named after the crate, whose other targets follow it.
    const named =
      path &&
      [name, name.replaceAll('_', '-')]
        .map((folder) => source.files.endingIn(`${folder}/${path}`, source.cwd))
        .find(Boolean)
    const root = named || source.files.at(path, path?.startsWith('src/lib') ? source.cwd : crate)
    if (root && path) crate = source.files.absolute(root.slice(0, -path.length))
    for (const test of testsOf(target, root, source)) tests.push(test)
  }
  return { tests, loadFailures: compileErrors(building, source) }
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

function compileErrors(output: string, { files, cwd }: Source): TestReport['loadFailures'] {
  const errors = new Map<string | undefined, string>()
  for (const [error, path] of output.matchAll(/^error\b.*\n +--> ([^:\n]+).*(?:\n.+)*/gm)) {
    const file = files.at(path, cwd)
    errors.set(file, `${errors.get(file) ?? ''}${error}\n`)
  }
  const other = /^error\b.*(?:\n.+)*/m.exec(output)?.[0]
  return errors.size === 0 && other ? [{ message: other }] : [...errors].map(([file, message]) => ({ file, message }))
}
