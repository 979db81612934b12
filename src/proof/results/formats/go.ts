import { posix } from 'node:path'
import { z } from 'zod'
import { remember } from '../../../core/collections.js'
import type { TestReport } from '../test-result.js'
import { CUT_OFF, errorsByFile, jsonLines, type Source } from './reader.js'

const Event = z.object({
  Action: z.string(),
  Package: z.string().default(''),
  Test: z.string().default(''),
  Output: z.string().default(''),
})
const STATUS = { pass: 'passed', fail: 'failed', skip: 'skipped' } as const
const COMPILE_ERROR = /^(\S+\.go):\d+:\d+: .*(?:\n\t.*)*/gm
const PROGRESS = /^\s*(?:=== |--- (?:FAIL|PASS|SKIP))/

/** A test, or with no name its package. */
interface Run {
  package: string
  name: string
  output: string
  status?: (typeof STATUS)[keyof typeof STATUS]
  saidPass?: boolean
  parts: Run[]
}

/** The events of `go test -json`, after the shim's list of where each module and test function is. */
export function read(text: string, source: Source): TestReport {
  const runs = new Map<string, Run>()
  let build = text.replace(/^(?:\{|where ).*\n/gm, '')
  for (const { Action, Package, Test, Output } of jsonLines(text, Event)) {
    if (Action === 'build-output') build += Output
    if (!Package) continue
    const run = remember(runs, `${Package} ${Test}`, () => {
      const made: Run = { package: Package, name: Test, output: '', parts: [] }
      if (Test) parentOf(Package, Test, runs)?.parts.push(made)
      return made
    })
    if (!PROGRESS.test(Output)) run.output += Output
    // When a test ends the process with status 0, Go gives it the package's "pass", but prints no line for it.
    run.saidPass ||= !Test || Output.includes('--- PASS')
    if (Action === 'fail' || Action === 'skip' || (Action === 'pass' && run.saidPass)) {
      if (run.status !== 'failed') run.status = STATUS[Action]
    }
  }

  const places = functionFiles(text, source)
  const report: TestReport = { tests: [], loadFailures: errorsByFile(build.matchAll(COMPILE_ERROR), source) }
  const compiled = report.loadFailures.length === 0
  for (const { package: inPackage, name, output, status, parts } of runs.values()) {
    const failsItself =
      status === 'failed' && parts.every((part) => part.status === 'passed' || part.status === 'skipped')
    if (!name) {
      const wasBuilt = !/\[(?:build|setup) failed\]/.test(output)
      if (failsItself && (wasBuilt || compiled))
        report.loadFailures.push({ message: wasBuilt ? output : build + output })
    } else if ((parts.length === 0 || failsItself) && !name.startsWith('Benchmark')) {
      const file = places.get(`${inPackage} ${name.split('/', 1)[0]}`)
      report.tests.push({ name, file, status: status ?? 'failed', failure: status ? output : `${CUT_OFF}\n${output}` })
    }
  }
  return report
}

/** A subtest's own name may hold slashes. */
function parentOf(inPackage: string, name: string, runs: Map<string, Run>): Run | undefined {
  const parts = name.split('/', 50)
  const ancestors = parts.map((_, index) => runs.get(`${inPackage} ${parts.slice(0, index).join('/')}`))
  return ancestors.findLast(Boolean)
}

/** By package and function. */
function functionFiles(text: string, { files, cwd }: Source): Map<string, string | undefined> {
  const modules = new Map<string, string>()
  for (const [, folder = '', name = ''] of text.matchAll(/^where ([^:\n]+)\/go\.mod:module\s+"?([^\s"]+)/gm)) {
    modules.set(folder, name)
  }
  const places = new Map<string, string | undefined>()
  for (const [, path = '', name] of text.matchAll(/^where ([^:\n]{1,1000}):func (\w+)/gm)) {
    let root = posix.dirname(path)
    while (!modules.has(root) && root !== posix.dirname(root)) root = posix.dirname(root)
    places.set(`${modules.get(root)}${posix.dirname(path).slice(root.length)} ${name}`, files.at(path, cwd))
  }
  return places
}
