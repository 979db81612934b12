import { expect, test } from 'vitest'
import { featureWorld, NOTHING, spent } from '../feature/support.js'
import { feedbackWorld, problems, report } from '../feedback-builder/setup.js'
import { call, calls, inTurn } from '../stand-ins/model/index.js'
import { FIX, finish, NEW_TEST, SAMPLE_FILES, testFile } from '../support/sample.js'
import { addPull, repairOf } from './support.js'

const PASSAGE = 'the ledger of customer Quillfeather shows a refund that was never asked for'

/** Encoded, so that the patch passes inspection and only the test's output holds the passage. */
const printingTest = [
  'write',
  { ...NEW_TEST[1], content: testFile('second', `assert.ok(page([1, 2, 3], 2, 2).length, atob('${btoa(PASSAGE)}'))`) },
]

test.each([
  [
    'the reason for giving up',
    [call('finish', { outcome: 'needs-info', summary: `It says ${PASSAGE}.` })],
    'needs-info',
  ],
  ['the output of checks that fail', [calls([printingTest]), finish(), finish(), finish()], 'checks-failed'],
  ['the name of a file', [calls([['write', { path: PASSAGE, content: '' }]]), finish(), finish(), finish()], 'refused'],
  ['the failing run in the proof', [calls([FIX, printingTest]), finish()], 'opened'],
])('a private report does not get out through %s', async (_, turns, outcome) => {
  const world = await feedbackWorld({
    items: [report(1, 'paging is short', { body: PASSAGE })],
    feedOptions: { token: 'dummy-feed-token' },
    scripts: { finish: inTurn(...turns) },
  })
  const run = await world.run({ 'feedback-token': 'dummy-feed-token' })
  expect(run.stdout).toContain(`Outcome: ${outcome}.`)
  const shown = [run.stdout, run.summary, run.outputs, run.result, run.writes.map(({ body }) => body)]
  expect(JSON.stringify(shown)).not.toContain('Quillfeather')
})

const addPrivateRepo = ({ github }) => github.addRepo('acme/secret', { private: true, files: SAMPLE_FILES })

test("a public repo's run refuses a repair in a private repo", async () => {
  const world = await featureWorld()
  const run = await world.run(repairOf(addPull(addPrivateRepo(world))))
  expect(spent(run)).toEqual(NOTHING)
  expect(problems(run)).toContain('acme/secret is private')
})

test('a run that cannot tell whether it is public leaves a private repo alone', async () => {
  const world = await featureWorld()
  addPrivateRepo(world)
  world.github.intercept(({ body }) => body?.variables?.repo === 'api' && { status: 400, message: 'No answer' })
  const run = await world.run({ target: 'build:acme/secret: add notes' })
  expect(spent(run)).toEqual(NOTHING)
  expect(problems(run)).toContain('No answer')
})
