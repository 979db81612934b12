import { Parser, type Result } from 'tap-parser'
import type { TestReport, TestResult } from '../test-result.js'
import type { Source } from './reader.js'

/** A test point, with the points of its subtest. */
interface Point {
  name: string
  ok: boolean
  skipped: boolean
  /** A runner gives the time of a test, and never of an assertion. */
  timed: boolean
  details: Record<string, unknown>
  /** The comments after it, where bats and Perl explain a failure. */
  notes: string[]
  children?: Point[]
}

const SCRIPT = /^\S+\.(?:[cm]?[jt]sx?|t)$/
/** A subtest's heading, and the totals that the parser adds by itself. */
const NOT_A_NOTE = /^(?:Subtest|test count\(|failed \d+ |todo: |skip: )/
/** The parser's YAML gets slow on a huge block, and its recursion on deep nesting. */
const MAX_LINE = 2000
const MAX_INDENT = 100
/** The parser reads no further than a line end that it does not know, such as the lone `\r` of a progress bar. */
const LINE_END = /\r\n|[\n\r\u2028\u2029]/

/** What the comments of a stream are for. */
type Comments =
  | 'notes' // They explain the point above them.
  | 'headings' // Tape and its like name each test in one, and print a numbered point for each assertion.
  | 'output' // A loop that numbers no points may pass on what each test printed. `explainFromOutput` reads those.

export function readStream(stream: string, source: Source): TestReport {
  const lines = stream.split(LINE_END).map((line) => line.slice(0, MAX_LINE))
  const parser = new Parser()
  const points = collect(parser, commentsIn(lines))
  parser.end(`${lines.filter((line) => line.search(/\S/) < MAX_INDENT).join('\n')}\n`)
  const report: TestReport = { tests: [], loadFailures: [] }
  for (const point of points) {
    const file = source.files.at(point.name, source.cwd)
    // A runner says more about a script than its name. A bare line is from a loop that ran the file as one test.
    const isBare = !point.children && !point.timed && Object.keys(point.details).length === 0
    if (SCRIPT.test(point.name) && !isBare) addFile(report, point, file)
    else add(report, point, [], file)
  }
  return report
}

function commentsIn(lines: string[]): Comments {
  if (lines.some((line) => line.includes('# Subtest'))) return 'notes'
  if (!lines.some((line) => /^(?:not )?ok \d/.test(line))) return 'output'
  const first = lines.findIndex((line) => /^(?:not )?ok\b|^1\.\./.test(line))
  return lines[0]?.startsWith('TAP version') && lines[first - 1]?.startsWith('# ') ? 'headings' : 'notes'
}

function collect(parser: Parser, comments: Comments): Point[] {
  const isGrouped = comments === 'headings'
  const points: Point[] = []
  let children: Point[] | undefined
  let heading: string | undefined
  parser.on('child', (child: Parser) => {
    children = collect(child, 'notes')
  })
  parser.on('comment', (comment: string) => {
    const text = comment.replace(/^# ?/, '').trimEnd()
    if (isGrouped) heading = text
    else if (comments === 'notes' && !NOT_A_NOTE.test(text)) points.at(-1)?.notes.push(text)
  })
  parser.on('assert', ({ name, ok, skip, todo, diag, time, tapError }: Result) => {
    const point = {
      name,
      ok: ok && !tapError,
      skipped: Boolean(skip || todo),
      timed: time !== null,
      details: diag ?? {},
      notes: [],
      children,
    }
    children = undefined
    if (heading !== undefined)
      points.push({ ...point, name: heading, ok: true, skipped: false, details: {}, children: [] })
    heading = undefined
    ;((isGrouped && points.at(-1)?.children) || points).push(point)
  })
  return points
}

function addFile(report: TestReport, point: Point, file: string | undefined): void {
  const children = point.children ?? []
  // node-tap reports an error that is thrown outside any test as a point.
  const thrown = children.filter((child) => !child.children && !child.ok && child.details.tapCaught)
  for (const child of children) if (!thrown.includes(child)) add(report, child, [], file)
  if (thrown.length > 0 || (!point.ok && children.every((child) => child.ok))) {
    report.loadFailures.push({ file, message: explain(thrown[0] ?? point) })
  }
}

function add(report: TestReport, point: Point, parents: string[], file: string | undefined): void {
  const names = [...parents, point.name || 'unnamed']
  const isNested = (child: Point): boolean => child.children !== undefined || child.timed
  // A subtest that is skipped has no points of its own.
  const hasNested = point.children?.some(isNested)
  const isTest = (child: Point): boolean => isNested(child) || Boolean(hasNested && child.skipped)
  const subtests = point.children?.filter(isTest) ?? []
  const assertions = point.children?.filter((child) => !isTest(child)) ?? []
  const failed = assertions.find(({ ok, skipped }) => !ok && !skipped)
  if (subtests.length === 0 || assertions.some(({ skipped }) => !skipped)) {
    const broke = failed ?? (!point.ok && subtests.length === 0 ? point : undefined)
    const skipped = point.skipped || (assertions.length > 0 && assertions.every((one) => one.skipped))
    const status: TestResult['status'] = skipped ? 'skipped' : broke ? 'failed' : 'passed'
    report.tests.push({ name: names.join(' > '), file, status, failure: broke && explain(broke, broke !== point) })
  }
  for (const subtest of subtests) add(report, subtest, names, file)
}

/** An assertion's name says what went wrong, where a test's own name adds nothing. */
function explain({ name, details, notes }: Point, withName = true): string {
  const show = (value: unknown): string => (typeof value === 'string' ? value : JSON.stringify(value))
  const keys = ['error', 'message', 'expected', 'wanted', 'actual', 'found', 'diff', 'exitCode', 'signal']
  const facts = keys.filter((key) => details[key] != null).map((key) => `${key}: ${show(details[key])}`)
  const frames = typeof details.stack === 'string' ? details.stack.trim().split('\n') : []
  const stack = frames.map((frame) => `    at ${frame.trim().replace(/^at /, '')}`)
  return [...(withName ? [name] : []), ...facts, ...notes, ...stack].join('\n')
}
