import { expect, test } from 'vitest'
import { approvedIssue, featureWorld, minutesAgo, NOTHING, part, SCHEDULE, spent } from '../feature/support.js'
import { GIVE_UP } from './support.js'

test('a run that follows another workflow is judged by who caused that one', async () => {
  const world = await featureWorld({ script: () => GIVE_UP })
  approvedIssue(world.repo)
  const workflow_run = { event: 'pull_request', actor: { login: 'reader' } }
  const payload = { sender: { login: 'maintainer' }, workflow_run }
  const run = await world.run({}, { event: { name: 'workflow_run', payload } })
  expect(spent(run)).toEqual(NOTHING)
  expect(run.summary).toContain('reader triggered this run')
})

test.each([
  ['reader', 0],
  ['maintainer', 1],
])("an allowed bot's label approves an issue only if its author can write (%s)", async (author, builds) => {
  const world = await featureWorld({ script: () => GIVE_UP, inputs: { 'allowed-bots': 'triage[bot]' } })
  world.repo.addIssue({ author, createdAt: minutesAgo(60) }).label('ai-build', { actor: 'triage[bot]' })
  expect((await world.run({}, SCHEDULE)).modelCalls).toHaveLength(builds)
})

test('where GitHub will not say who can write, a label approves nothing', async () => {
  const world = await featureWorld({ script: () => GIVE_UP, token: { kind: 'user', login: 'outsider' } })
  approvedIssue(world.repo)
  const run = await world.run({ target: 'build:#1' }, SCHEDULE)
  expect(part(run, 'task')).not.toContain('Page two is empty.')
  expect(part(run, 'untrusted')).toContain('Page two is empty.')
})
