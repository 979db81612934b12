// A diff that is handed in again is judged on what was seen the first time.
import { expect, test } from 'vitest'
import { ANNOUNCEMENT, approvedIssue, featureWorld } from '../feature/support.js'
import { calls, inTurn } from '../stand-ins/model/index.js'
import { FIX, finish, INSTANT_CHECK, looked, NEW_TEST } from '../support/sample.js'

/** The model hands in one diff, once for each of `handIns`. `runs` are the titles of the runs that ended. */
async function handIn(edits, handIns, check, secondLook?) {
  const paths = edits.map(([, { path }]) => path)
  const [first, ...later] = handIns.map((more) => finish(paths, { extra: ANNOUNCEMENT, ...more }))
  const script = inTurn(calls([...edits, first]), ...later)
  const world = await featureWorld({ script, secondLook, inputs: { 'check-command': check } })
  approvedIssue(world.repo)
  const { result, log } = await world.run()
  const runs = [...log.matchAll(/Checks on (.*): (?:passed|failed)/g)].map(([, title]) => title).sort()
  return { ...result.repos[0], runs, body: world.repo.pulls[0]?.body }
}

test('no run is repeated, and a second look that said no is not asked until it says yes', async () => {
  const answers = ['no', 'yes']
  const edits = [FIX, NEW_TEST, ['write', { path: 'src/spare.js', content: 'export default 1\n' }]]
  const { proof, runs } = await handIn(edits, [{}, {}], INSTANT_CHECK, () => looked({ runs_code: answers.shift() }))
  expect([proof, answers]).toEqual(['checks', ['yes']])
  expect(runs).toEqual([
    'its tests alone',
    'its tests alone, again',
    'the base',
    'the change',
    'the change without hunk 1 of 2',
    'the change without hunk 2 of 2',
    'the change, with only its own tests',
  ])
})

test('each reason that the model gives is weighed, and an objection that it has not heard goes back to it', async () => {
  // With the change, the old test is gone and the new one never runs.
  const check =
    'echo TAP version 13; echo ok 1 - other; [ -e test/second.test.js ] && echo 1..1 && exit; echo ok 2 - old; echo 1..2'
  const reasons = { removed_tests_reason: 'It is outdated.', no_test_reason: 'It needs a database.' }
  const handIns = [{}, { removed_tests_reason: reasons.removed_tests_reason }, reasons]
  const { proof, runs, body } = await handIn([FIX, NEW_TEST], handIns, check)
  expect([proof, runs.filter((title) => title === 'the change')]).toEqual(['checks', ['the change']])
  expect(runs).toEqual([...new Set(runs)])
  expect(body).toMatch(/It is outdated.*It needs a database/s)
})
