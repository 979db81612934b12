import { expect, test } from 'vitest'
import { approvedIssue, featureWorld, NOTHING, note, outcomes, spent } from '../feature/support.js'
import { problems } from '../feedback-builder/setup.js'
import { addPull, repairOf } from './support.js'

/** Makes a small change, and lets something happen on GitHub just before it is handed in. */
const noteWhile = (happen: () => unknown) => (request) => {
  if (request.turn === 2) happen()
  return note()(request)
}

test('no pull request is opened for an issue that someone covered during the build', async () => {
  const world = await featureWorld({ script: noteWhile(() => world.repo.addPull({ body: 'Closes #1' })) })
  approvedIssue(world.repo)
  const run = await world.run()
  expect([outcomes(run), run.modelCalls.length]).toEqual([['acme/api covered'], 2])
  expect(world.repo.branches()).toEqual(['main'])
})

test('nothing is pushed to a pull request that was closed during the build', async () => {
  const world = await featureWorld({ script: noteWhile(() => pull.close()) })
  const pull = addPull(world.repo)
  const run = await world.run(repairOf(pull))
  expect([run.writes, run.modelCalls.length]).toEqual([[], 2])
  expect(problems(run)).toContain('no longer open')
})

test('a tree that differs from the verified one is never committed', async () => {
  const world = await featureWorld()
  approvedIssue(world.repo)
  world.github.intercept(({ operation, body }) => {
    if (operation.endsWith('/git/trees')) body.tree[0].content = 'Not what was verified\n'
  })
  const run = await world.run()
  expect([world.repo.branches(), world.repo.pulls]).toEqual([['main'], []])
  expect(problems(run)).toContain('different tree')
})

test('a pull request whose head is the default branch is never pushed to', async () => {
  const world = await featureWorld()
  world.repo.commit('release', { 'VERSION.md': '1\n' })
  const run = await world.run(repairOf(addPull(world.repo, { head: 'main', base: 'release' })))
  expect(spent(run)).toEqual(NOTHING)
  expect(problems(run)).toContain('has the default branch as its head')
})

test('with no checks, nothing is built for a pull request', async () => {
  const world = await featureWorld({ inputs: { 'check-command': 'none' } })
  const run = await world.run(repairOf(addPull(world.repo)))
  expect([run.writes, run.modelCalls]).toEqual([[], []])
  expect(problems(run)).toContain('an untested commit is never pushed')
})

test('a dry run opens no pull request for a branch that an earlier run left', async () => {
  const world = await featureWorld({ repo: { allowActionsPrs: false } })
  approvedIssue(world.repo)
  await world.run()
  world.repo.allowActionsPrs = true
  const run = await world.run({ 'dry-run': true })
  expect([outcomes(run), spent(run)]).toEqual([['acme/api previewed'], NOTHING])
})
