import { expect, test } from 'vitest'
import { ANNOUNCEMENT, approvedIssue, featureWorld } from '../feature/support.js'
import { calls, inTurn } from '../stand-ins/model/index.js'
import { FIX, finish, fixTheBug, NEW_TEST, QUICK_COMMANDS, SAMPLE_FILES, testFile } from '../support/sample.js'
import { addPull, repairOf } from './support.js'

test('a base whose checks fail already gives no red-green proof', async () => {
  const idle = ['write', { path: 'test/second.test.js', content: testFile('idle', 'assert.ok(page)') }]
  const world = await featureWorld({
    repo: { files: { ...SAMPLE_FILES, 'test/red.test.js': NEW_TEST[1].content } },
    script: inTurn(calls([FIX, idle]), finish(undefined, { extra: ANNOUNCEMENT })),
    inputs: QUICK_COMMANDS,
  })
  approvedIssue(world.repo)
  expect((await world.run()).result.repos).toMatchObject([{ outcome: 'opened', proof: 'checks' }])
})

test("the commands come from the base commit, not from a pull request's head", async () => {
  const world = await featureWorld({ script: fixTheBug, inputs: { 'check-command': '' } })
  const manifest = { type: 'module', scripts: { test: 'node --test', lint: 'true' } }
  const run = await world.run(repairOf(addPull(world.repo, { files: { 'package.json': JSON.stringify(manifest) } })))
  expect(run.result.repos).toMatchObject([{ outcome: 'updated', proof: 'red-green' }])
  expect(run.stdout).toContain('Checks on the change (npm test)')
  expect(run.stdout).not.toContain('npm run lint')
})
