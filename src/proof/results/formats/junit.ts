import type { TestReport, TestResult } from '../test-result.js'
import type { Source } from './reader.js'
import { type Element, parseXml } from './xml.js'

/** Names under which JUnit, Gradle and bun report a class or file that could not be set up. */
const NOT_A_TEST = /^(?:|initializationError|classMethod|executionError|failed to execute tests|\(unhandled error\))$/

/** JUnit XML, in the dialects of the runners that write it. */
export function read(text: string, source: Source): TestReport {
  const report: TestReport = { tests: [], loadFailures: [] }
  const visit = (element: Element, suites: Element[]): void => {
    if (element.tag === 'testcase') add(report, element, suites, source)
    else for (const child of element.children) visit(child, element.tag === 'testsuite' ? [...suites, element] : suites)
  }
  visit(parseXml(text), [])
  // Deno lists a test beside its steps.
  const parents = new Set(
    report.tests.map(({ file, name }) => `${file}\0${name.slice(0, name.lastIndexOf(' > ') + 1)}`),
  )
  const onlyContains = ({ file, name, failure = '' }: TestResult): boolean =>
    parents.has(`${file}\0${name} `) && /^(?:$|\d+ test steps? failed)/.test(failure)
  return { ...report, tests: report.tests.filter((test) => !onlyContains(test)) }
}

function add(report: TestReport, testcase: Element, suites: Element[], { files, cwd }: Source): void {
  const { name = '', classname = '', status } = testcase.attributes
  const suite = suites.at(-1)?.attributes
  const asFile = (path = ''): string | undefined => (/\.\w+$/.test(path) ? files.at(path, cwd) : undefined)
  const file =
    asFile(testcase.attributes.file ?? suite?.file) ??
    asFile(classname) ??
    asFile(suite?.name) ??
    files.defining(classname || name, cwd)
  const problem = testcase.children.find(({ tag }) => tag === 'failure' || tag === 'error')
  const failure = problem && explain(problem)
  // Node and Vitest list a script as a test of its own. Any other test may be named after a fixture.
  const isScript = /\.[cm]?[jt]sx?$/.test(name) && asFile(name) && (!file || file === asFile(name))
  const isClass = name === classname && file && /^[\w$]+\.[\w.$]+$/.test(name)
  const standsForFile = isScript || isClass || (problem && NOT_A_TEST.test(name))
  // The words of pytest and jest-junit.
  const didNotLoad = problem?.attributes.message === 'collection failure' || classname === 'Test suite failed to run'
  if (standsForFile || didNotLoad) {
    if (failure !== undefined) report.loadFailures.push({ file: asFile(name) ?? file, message: failure })
    return
  }
  const skipped =
    testcase.children.some(({ tag }) => tag === 'skipped') || /^(?:skipped|disabled|notrun)$/.test(status ?? '')
  const nesting = suites.map(({ attributes }) => attributes.name)
  const ownClass = classname && classname !== name && !asFile(classname) ? [classname] : []
  // Node's classname is always "test". Bun's outermost suite is the file, and its classname repeats the others.
  const isBuns = suites[0]?.attributes.file !== undefined && suites[0].attributes.file === nesting[0]
  const group = classname === 'test' && !isBuns ? nesting : isBuns && suites.length > 1 ? nesting.slice(1) : ownClass
  report.tests.push({
    name: [...group, name].join(' > '),
    file,
    status: skipped ? 'skipped' : problem ? 'failed' : 'passed',
    failure,
  })
}

function explain({ attributes: { message = '' }, text }: Element): string {
  return text
    .trim()
    .split('\n', 1)[0]
    ?.includes(message.split('\n', 1)[0] ?? '')
    ? text
    : `${message}\n${text}`
}
