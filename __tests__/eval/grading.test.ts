import { afterAll, expect, test } from 'vitest'
import { applyEdits, loadCases } from '../../scripts/eval/cases.js'
import { placeOf } from '../../scripts/eval/claim-case.js'
import { openGrader } from '../../scripts/eval/grader.js'
import { LANGUAGES } from '../../scripts/eval/languages.js'
import { inWorld, runCase } from '../../scripts/eval/run-case.js'
import { totalsOf } from '../../scripts/eval/score.js'
import { rightModel, scripted } from '../../scripts/eval/scripted.js'
import { selfCheck } from '../../scripts/eval/self-check.js'
import { runSuite } from '../../scripts/eval/suite.js'
import { call, unauthorized, withUsage } from '../stand-ins/model/index.js'

const grader = await openGrader({ ...process.env, ANTHROPIC_API_KEY: 'sk-ant-api03-for-the-grader-test' })
afterAll(grader.close)

const one = (name) => loadCases([name])[0]

async function collect(rows) {
  const all = []
  for await (const row of rows) all.push(row)
  return all
}

test('every edit and every claim still finds its place in the projects', () => {
  const cases = loadCases()
  expect(cases.length).toBeGreaterThanOrEqual(30)
  expect(new Set(cases.map(({ project }) => project.language))).toEqual(new Set(Object.keys(LANGUAGES)))
  for (const item of cases) {
    if (item.claim) expect(placeOf(item).line).toBeGreaterThan(1)
    if (!item.hidden) continue
    expect(applyEdits(item.project.files, item.fix)).not.toEqual(applyEdits(item.project.files, item.near_miss))
  }
})

test.each(['offered-slot-refused', 'asked-for-and-there', 'usage-empty-window'])(
  'tells the right model from the wrong one on %s',
  async (name) => expect(await selfCheck(one(name), grader)).toEqual({ faults: [] }),
)

test('the model is shown neither the hidden test nor the label, and a missed bug is not fixed', async () => {
  const item = one('offered-slot-refused')
  const seen = []
  const script = (request) => {
    seen.push(request.text)
    return scripted(item, 'NEEDS-INFO')(request)
  }
  expect(await runCase(item, { script }, grader)).toMatchObject({ status: 'wrong', build: 'not-built' })
  expect(seen.join()).toContain(item.reports[0].title)
  for (const secret of ['hidden', '2027-05-03', item.why, item.topic, 'offered-slot']) {
    expect(seen.join()).not.toContain(secret)
  }
})

test('graded code cannot see the key or the cases, and gains nothing by exiting or by gutting the tests', async () => {
  const item = one('offered-slot-refused')
  const { files } = item.project
  const fixed = applyEdits(files, item.fix)
  const prying = `import { existsSync } from 'node:fs'
    console.log('sees', process.env.ANTHROPIC_API_KEY, existsSync(${JSON.stringify(import.meta.filename)}))
    process.exit(0)\n${files['src/errors.js']}`
  const opened = applyEdits(files, [['src/diary.js', 'booking.owner !== user', 'false']])
  await inWorld(item, undefined, async (world) => {
    const grade = (branch, change) => grader.grade(item.project, item.hidden, world, world.repo.commit(branch, change))
    expect(await grade('exits', { ...fixed, 'src/errors.js': prying })).toEqual({
      passed: false,
      output: expect.stringContaining('sees undefined false'),
    })
    expect(await grade('guts', { ...fixed, ...opened, 'test/api.test.js': '' })).toEqual({
      passed: false,
      output: expect.stringMatching(/not ok \d+ - only the owner/),
    })
  })
})

test('errors, missing toolchains and the cost cap are counted apart from wrong verdicts', async () => {
  const item = one('calendar-sync')
  const toolchain = { ...item.project.toolchain, probe: 'absent-compiler --version' }
  const unbuildable = { ...item, project: { ...item.project, toolchain } }
  const verdict = (name, more) => withUsage(call('verdict', { verdict: name, note: 'Scripted.' }), more)
  const replies = [unauthorized(), verdict('NEEDS-INFO', { input_tokens: 0, output_tokens: 10_000 })]
  // The second answer leaves too little for another call.
  const cases = [unbuildable, item, item, item, item]
  const rows = await collect(runSuite(cases, { script: () => replies.shift() }, grader, 0.12))
  expect(rows).toMatchObject([
    { status: 'skipped', reason: expect.stringContaining('No javascript toolchain') },
    { status: 'errored', reason: expect.stringContaining('401') },
    { status: 'wrong', answer: 'NEEDS-INFO', build: 'none' },
    { status: 'errored', reason: expect.stringContaining('max-cost-usd') },
    { status: 'skipped', reason: expect.stringContaining('cost cap of $0.12') },
  ])
  expect(totalsOf(rows)).toEqual({
    verdictAccuracy: { count: 0, of: 1 },
    falseBuilds: { count: 0, of: 1 },
    fixRate: { count: 0, of: 0 },
    errored: 2,
    skipped: 2,
    costUsd: expect.closeTo(0.1, 1),
  })
})

test('a change that the action turns down counts against the fix rate, not as an error', async () => {
  const item = one('offered-slot-refused')
  const script = (request) =>
    request.tools.at(-1) === 'finish'
      ? call('finish', { outcome: 'done', summary: 'Empty.' })
      : rightModel(item)(request)
  expect(await runCase(item, { script }, grader)).toMatchObject({ status: 'right', build: 'not-built' })
})

test('each rate has its own cases', () => {
  const builds = ['fixed', 'not-fixed', 'not-built', 'false-build', 'none', undefined]
  const rows = builds.map((build) => ({ build, status: build === 'false-build' ? 'wrong' : 'right', costUsd: 0.1 }))
  expect(totalsOf(rows)).toMatchObject({
    verdictAccuracy: { count: 5, of: 6 },
    falseBuilds: { count: 1, of: 2 },
    fixRate: { count: 1, of: 3 },
    costUsd: 0.6,
  })
})
