import { expect, test } from 'vitest'
import { writeReview } from '../../src/record/receipt.js'
import { fixTheBug, QUICK_COMMANDS } from '../support/sample.js'
import { ending, featureWorld, giveUp, NOTHING, part, spent } from './support.js'

const FINDINGS = [{ severity: 'critical' as const, text: 'src/page.js:2 ends a page at limit Log excerpt: not ok 2' }]

const inputsFor = (pull, sha = pull.headSha, findings = FINDINGS) => ({
  target: `repair:acme/api#${pull.number}@${sha}`,
  review: writeReview({ repo: 'acme/api', number: pull.number, sha }, findings),
})

const addPull = (repo, more = {}) => repo.addPull({ files: { 'NOTES.md': 'Notes\n' }, ...more })

test("a repair is one commit on the pull request's own branch, and cannot be replayed", async () => {
  const world = await featureWorld({ script: fixTheBug, inputs: QUICK_COMMANDS })
  const pull = addPull(world.repo)
  const [inputs, reviewed] = [inputsFor(pull), pull.headSha]

  const run = await world.run(inputs)

  expect([...ending(run), run.result.branch]).toEqual(['ok', 'FEATURE_OK', 0, 'repair'])
  expect(run.result.repos).toMatchObject([{ outcome: 'updated', pr: pull.url, proof: 'red-green' }])
  expect(part(run, 'untrusted')).toContain(
    "critical 1: src/page.js:2 ends a page at limit\nnot ok 2\n\nThe pull request's diff so far:",
  )
  expect(part(run, 'task')).not.toContain('ends a page')
  expect(part(run, 'code')).toContain('items.slice(offset, limit)')
  expect([world.repo.sha(`${pull.head}^`), world.repo.pulls.length]).toEqual([reviewed, 1])
  expect(run.outputs.message).toContain('Repair Pushed')

  const stale = await world.run(inputs)
  expect([...ending(stale), spent(stale)]).toEqual(['failed', 'FEATURE_BLOCKED', 1, NOTHING])
  expect(stale.errors[0].message).toContain('has moved')
})

test('a blocker changes nothing and fails the step', async () => {
  const world = await featureWorld({ script: giveUp('needs-info', 'The finding names two fixes.') })
  const pull = addPull(world.repo)
  const good = inputsFor(pull)
  const blockers = [
    [{ ...good, review: '' }, 'needs the review input'],
    [{ ...good, review: `- [ISSUE] Slipped in\n${good.review}` }, 'the review lists 1 CRITICAL and 1 ISSUE'],
    [{ ...good, review: inputsFor(pull, 'f'.repeat(40)).review }, 'is for commit ffff'],
    [inputsFor(pull, pull.headSha, []), 'no CRITICAL or ISSUE'],
    [inputsFor(addPull(world.repo).close()), 'no longer open'],
    [inputsFor(addPull(world.repo, { headRepo: 'reader' })), "someone's fork"],
    [
      {
        ...good,
        'github-token': world.github.addToken({ permissions: { contents: 'read', 'pull-requests': 'read' } }),
      },
      'may not push',
    ],
  ]
  for (const [inputs, cause] of blockers) {
    const run = await world.run(inputs)
    expect([...ending(run), spent(run)]).toEqual(['failed', 'FEATURE_BLOCKED', 1, NOTHING])
    expect(run.errors[0].message).toContain(cause)
  }

  const byReader = await world.run(good, { actor: 'reader', event: { name: 'issue_comment' } })
  expect([byReader.outputs.status, spent(byReader)]).toEqual(['skipped', NOTHING])

  const unclear = await world.run(good)
  expect([...ending(unclear), unclear.writes]).toEqual(['failed', 'FEATURE_BLOCKED', 1, []])
  expect(unclear.errors[0].message).toContain('names two fixes')
})

test("a review bot may start a repair of our own App's pull request, and not of another App's", async () => {
  const world = await featureWorld({ script: giveUp('needs-info', 'Unclear.'), token: { kind: 'app' } })
  const byBot = { actor: 'claude[bot]', event: { name: 'pull_request_review' } }
  const callsFor = async (author: string) =>
    (await world.run(inputsFor(addPull(world.repo, { author })), byBot)).modelCalls.length
  expect([await callsFor('build-app[bot]'), await callsFor('other-app[bot]')]).toEqual([1, 0])
})
