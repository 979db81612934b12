import type { TestReport } from '../test-result.js'
import type { Source } from './reader.js'
import { type Element, parseXml } from './xml.js'

/** Names under which JUnit and pytest report a class or module that could not be set up. */
const NOT_A_TEST = /^(?:|initializationError|classMethod|executionError)$/

/** JUnit XML, in the dialects of the runners that write it. */
export function read(text: string, source: Source): TestReport {
  const report: TestReport = { tests: [], loadFailures: [] }
  const visit = (element: Element, suites: Element[]): void => {
    if (element.tag === 'testcase') add(report, element, suites, source)
    else for (const child of element.children) visit(child, element.tag === 'testsuite' ? [...suites, element] : suites)
  }
  visit(parseXml(text), [])
  return report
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
  const standsForFile =
    NOT_A_TEST.test(name) || asFile(name) || (name === classname && file && /^[\w$]+\.[\w.$]+$/.test(name))
  if (standsForFile || problem?.attributes.message === 'collection failure') {
    if (failure !== undefined) report.loadFailures.push({ file: asFile(name) ?? file, message: failure })
    return
  }
  const skipped =
    testcase.children.some(({ tag }) => tag === 'skipped') || /^(?:skipped|disabled|notrun)$/.test(status ?? '')
  const group = classname && classname !== name && !asFile(classname) ? [classname] : []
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
