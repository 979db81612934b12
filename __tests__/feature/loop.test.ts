import { expect, test } from 'vitest'
import { BOT, judging } from '../pr-feedback/scene.js'
import { call, calls, inTurn } from '../stand-ins/model/index.js'
import { issueEvent } from '../support/issue-event.js'
import { byRole, finish, QUICK_COMMANDS } from '../support/sample.js'
import { ANNOUNCEMENT, approvedIssue, ending, featureWorld, NOTHING, part, spent } from './support.js'

const PATHS = ['src/last.js', 'test/last.test.js']
const source = (index: string) =>
  call('write', { path: PATHS[0], content: `export const last = (items) => items[${index}]\n` })
const testOf = (items: string, expected: number) =>
  call('write', {
    path: PATHS[1],
    content: `import assert from 'node:assert'\nimport { test } from 'node:test'\nimport { last } from '../src/last.js'\n\ntest('last', () => assert.equal(last(${items}), ${expected}))\n`,
  })

const CLAIM = {
  claim: 'Returns the first item',
  kind: 'bug',
  verdict: 'confirmed',
  evidence: [{ path: PATHS[0], line: 1 }],
  answer: 'For [1, 2] it gives 1.',
  fix: 'index by length - 1',
}

test("an issue becomes a pull request, a bot's finding is confirmed, and the review drives a repair", async () => {
  const world = await featureWorld({ inputs: { ...QUICK_COMMANDS, 'allowed-bots': BOT } })
  const issue = approvedIssue(world.repo, { title: 'Add last()' })
  world.model.script = inTurn(
    calls([source('0'), testOf('[1]', 1)]),
    finish(PATHS, { type: 'feat', title: 'Add last', extra: ANNOUNCEMENT }),
  )
  await world.run({}, issueEvent(issue))
  const [pull] = world.repo.pulls
  const reviewed = pull.headSha

  pull.thread({ path: PATHS[0], line: 1, author: BOT, body: 'This is the first item.' })
  const payload = { action: 'submitted', sender: { login: BOT }, pull_request: { number: pull.number } }
  const reviewEvent = { actor: BOT, event: { name: 'pull_request_review', payload } }
  world.model.script = byRole({
    claims: judging({ 'first item': [CLAIM] }),
    finish: inTurn(
      calls([source('items.length - 1'), testOf('[1, 2]', 2)]),
      finish(PATHS, { extra: { pull: { summary: 'Adds last().' } } }),
    ),
  })
  const { outputs, result } = await world.run({ mode: 'pr-feedback', select: 'confirmed' }, reviewEvent)
  expect(result.items).toMatchObject([{ verdict: 'confirmed', selected: true }])

  const inputs = {
    target: `repair:${result.pr.repo}#${result.pr.number}@${result.pr.head_sha}`,
    review: outputs.review,
  }
  const repaired = await world.run(inputs, reviewEvent)
  expect([...ending(repaired), repaired.result.repos[0].proof]).toEqual(['ok', 'FEATURE_OK', 0, 'red-green'])
  expect(part(repaired, 'untrusted')).toContain('critical 1: src/last.js:1: Returns the first item.')
  expect(pull.body).toContain('Adds last().')
  expect(world.repo.file(pull.head, PATHS[0])).toContain('items.length - 1')
  expect([world.repo.sha(`${pull.head}^`), world.repo.pulls.length]).toEqual([reviewed, 1])

  const stale = await world.run(inputs, reviewEvent)
  expect([...ending(stale), spent(stale)]).toEqual(['failed', 'FEATURE_BLOCKED', 1, NOTHING])
})
