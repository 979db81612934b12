// action.yml, the input schemas, the outputs, the docs and the examples all describe one action.
import { existsSync, readdirSync, readFileSync } from 'node:fs'
import { dirname, join } from 'node:path'
import { expect, test } from 'vitest'
import { parse } from 'yaml'
import { PAGE, reference } from '../../scripts/reference.js'
import { accessInputs } from '../../src/action/model-access.js'
import { buildInputs, modelInputs, runInputs } from '../../src/action/shared-inputs.js'
import { MODES } from '../../src/modes/index.js'
import { CHECK_PERMISSIONS } from '../../src/modes/upkeep.js'
import { filesIn } from '../support/folder.js'
import { testWorld } from '../support/test-world.js'
import { ACTION, EXAMPLES, jobOf, permissionsOf, readExample } from './workflows.js'

const read = (path: string) => readFileSync(path, 'utf8')
const found = (text: string, pattern: RegExp) => [...text.matchAll(pattern)].map(([, part]) => part)

const { inputs, outputs } = parse(read('action.yml'))
const PAGES = ['README.md', ...readdirSync('docs').flatMap((name) => (name.endsWith('.md') ? `docs/${name}` : []))]
const RUNNER = { repo: 'acme/api', serverUrl: 'https://github.com', workspace: '/workspace' }
const SCHEMAS = [
  runInputs,
  modelInputs,
  accessInputs,
  buildInputs,
  ...Object.values(MODES).map((m) => m.inputs(RUNNER)),
]
const TOKEN = { 'github-token': 'token' }

/** A step's inputs as the action gets them, less those that only a run can know. */
const literal = (given: object) =>
  Object.fromEntries(
    Object.entries(given).flatMap(([name, value]) =>
      String(value).includes('${{') ? [] : [[name, String(value).trim()]],
    ),
  )

function expectAccepted(given: object) {
  expect(Object.keys(inputs)).toEqual(expect.arrayContaining(Object.keys(given)))
  expect(SCHEMAS.flatMap((schema) => schema.safeParse({ ...literal(given), ...TOKEN }).error?.issues ?? [])).toEqual([])
}

/** The inputs in a workflow or a part of one: under a step of this action, under a bare `with`, or on their own. */
function inputsIn(node): object[] {
  if (!node || typeof node !== 'object') return []
  if (node.with) return (node.uses ?? ACTION) === ACTION ? [node.with] : []
  return Object.keys(node).some((key) => key in inputs) ? [node] : Object.values(node.jobs ?? node).flatMap(inputsIn)
}

test('the schemas read exactly the inputs of action.yml, and have the same defaults', () => {
  const asked = new Set(['mode'])
  const watched = new Proxy(TOKEN, { get: (target, name: string) => asked.add(name) && target[name] })
  const defaults = literal(
    Object.fromEntries(
      Object.entries(inputs)
        .filter(([, input]) => 'default' in input)
        .map(([name, input]) => [name, input.default]),
    ),
  )
  for (const schema of SCHEMAS) expect(schema.parse(watched)).toEqual(schema.parse({ ...defaults, ...TOKEN }))
  expect([...asked].sort()).toEqual(Object.keys(inputs).sort())
  expect(found(inputs.mode.description, /`(.+?)`/g)).toEqual(Object.keys(MODES))
})

test('a run sets exactly the outputs of action.yml, whether it passes or fails', async () => {
  const world = await testWorld()
  const runs = await Promise.all([world.run({ mode: 'gh-triage' }), world.run()])
  expect(runs.map(({ exitCode }) => exitCode)).toEqual([0, 1])
  for (const run of runs) expect(Object.keys(run.outputs).sort()).toEqual(Object.keys(outputs).sort())
})

test('the reference is up to date: npm run reference', () => {
  expect(read(PAGE)).toBe(reference())
  expect(found(read(PAGE), /`([\w-]+\[bot\])`/g).filter((name) => name !== 'name[bot]')).toEqual(
    runInputs.parse(TOKEN)['allowed-bots'],
  )
})

test("the README has the trial as it is, every example, and each mode's permissions", () => {
  const readme = read('README.md')
  expect(readme).toContain(readExample('trial.yml'))
  expect(found(readme, /\(examples\/(.+?)\)/g).sort()).toEqual(EXAMPLES)
  for (const [name, mode] of Object.entries(MODES)) {
    const [row] = found(readme, new RegExp(`^\\| \\[\`${name}\`.*\\| (.*) \\|$`, 'gm'))
    expect(parse(`{${row.replaceAll('`', '')}}`)).toEqual(mode.permissions(mode.inputs(RUNNER).parse({})))
  }
})

test('each message among the common problems is one that the code has', () => {
  const source = Object.values(filesIn('src')).join('\n')
  const messages = found(read('docs/troubleshooting.md'), /^\| (`.*?`) \|/gm).flatMap((cell) => found(cell, /`(.+?)`/g))
  expect(messages).not.toEqual([])
  expect(messages.filter((message) => !source.includes(message.replaceAll('…', '').trim()))).toEqual([])
})

test.each(PAGES)('%s has links that resolve, and YAML that the action accepts', (page) => {
  const prose = (path: string) => read(path).replace(/^```.*?^```/gms, '')
  const anchors = (path: string) =>
    found(prose(path), /^#+ (.*)/gm).map((title) =>
      title
        .toLowerCase()
        .replace(/[^\w -]/g, '')
        .replaceAll(' ', '-'),
    )
  const broken = found(prose(page).replace(/`.*?`/g, ''), /\]\((?!https?:)(.+?)\)/g).filter((link) => {
    const [file, anchor] = link.split('#')
    const path = file ? join(dirname(page), file) : page
    return !existsSync(path) || (anchor && !anchors(path).includes(anchor))
  })
  expect(broken).toEqual([])
  for (const block of found(read(page), /^```yaml\n(.*?)^```/gms)) inputsIn(parse(block)).forEach(expectAccepted)
})

test.each(EXAMPLES)('%s has real inputs and outputs, limits, and no permission to spare', (name) => {
  const job = jobOf(name)
  const ours = job.steps.filter(({ uses }) => uses === ACTION)
  // A schedule may also ask for what it takes to repair red checks.
  const needed =
    'schedule' in Object(parse(readExample(name)).on) && permissionsOf(name).checks ? { ...CHECK_PERMISSIONS } : {}
  let minutes = 0
  for (const step of ours) {
    expectAccepted(step.with)
    const used = found(readExample(name), new RegExp(`steps\\.${step.id}\\.outputs\\.([\\w-]+)`, 'g'))
    expect(Object.keys(outputs)).toEqual(expect.arrayContaining(used))
    // Of the inputs that only a run can know, these two decide what the token needs.
    const { comment, target = '', mode: modeName } = step.with
    const given = {
      ...literal(step.with),
      ...(comment && { comment: 'true' }),
      ...(target.startsWith('repair:') && { target: `repair:acme/api#1@${'a'.repeat(40)}` }),
    }
    const mode = MODES[modeName]
    for (const [scope, level] of Object.entries(mode.permissions(mode.inputs(RUNNER).parse(given)))) {
      if (needed[scope] !== 'write') needed[scope] = given['dry-run'] ? 'read' : level
    }
    minutes += runInputs.parse({ ...given, ...TOKEN })['max-minutes']
  }
  expect([parse(readExample(name)).permissions, permissionsOf(name)]).toEqual([{}, needed])
  expect(job['timeout-minutes']).toBeGreaterThan(minutes)
  expect(job.concurrency).toBeTruthy()
  expect(job.steps.filter(({ run }) => run?.includes('${{'))).toEqual([])
})
