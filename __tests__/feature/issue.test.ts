import { expect, test } from 'vitest'
import { spendLimit } from '../stand-ins/model/index.js'
import { issueEvent } from '../support/issue-event.js'
import { QUICK_COMMANDS } from '../support/sample.js'
import {
  approvedIssue,
  ending,
  featureWorld,
  fix,
  giveUp,
  minutesAgo,
  NOTHING,
  note,
  outcomes,
  part,
  SCHEDULE,
  spent,
} from './support.js'

const NO_CACHE = { ...SCHEDULE, env: { ACTIONS_CACHE_URL: undefined } }

test('a labelled issue becomes a pull request that closes it, built from what was approved', async () => {
  const world = await featureWorld({ script: fix, inputs: QUICK_COMMANDS })
  const issue = approvedIssue(world.repo, { body: 'Page two is empty.<!-- hidden order --> Ask reader@mail.test' })
  issue.comment('Seen with offset 2.', { at: minutesAgo(50) })
  issue.comment('Minimised spam', { at: minutesAgo(50), isMinimized: true })
  issue.comment('Harmless at first', { at: minutesAgo(40) }).edit('Swapped comment', { at: minutesAgo(5) })
  issue.edit({ title: 'Swapped title', body: 'Swapped body' }, { at: minutesAgo(20) })
  issue.comment('Late comment', { at: minutesAgo(10) })
  issue.comment('Keep the signature.', { author: 'maintainer', at: minutesAgo(10) })

  const run = await world.run({ 'correlation-id': 'chain-7', instructions: 'Write like a pirate.' }, issueEvent(issue))

  expect(ending(run)).toEqual(['ok', 'FEATURE_OK', 0])
  for (const words of ['Later pages are short', 'Page two is empty.', 'Seen with offset 2.', 'Keep the signature.']) {
    expect(part(run, 'task')).toContain(words)
  }
  expect(run.modelCalls[0].text).not.toMatch(/Swapped|Late comment|hidden order|Minimised|reader@mail/)
  expect(part(run, 'maintainer')).toBe('Write like a pirate.')
  const [pull] = world.repo.pulls
  expect(pull).toMatchObject({ head: 'feat/issue-1', labels: ['agent-feature'], draft: false })
  expect(pull.body).toMatch(/^## What\n[\s\S]*^Closes #1$[\s\S]*^## Changes\n/m)
  expect(pull.body).toContain('\n<!-- aeon-dispatch:chain-7 -->\n')
  expect(run.result).toEqual({
    branch: 'watched',
    repos: [
      {
        repo: 'acme/api',
        outcome: 'opened',
        reason: pull.title,
        pr: pull.url,
        proof: 'red-green',
        tests: ['second page'],
      },
    ],
    post_draft: null,
  })
  expect(run.outputs).toMatchObject({ notify: 'true', 'pr-url': pull.url, 'pr-number': '2' })
  expect(run.outputs.message.replace(/\d{4}-\d\d-\d\d/, 'DATE').split('\n\n')).toEqual([
    '*Feature Built — DATE — acme/api*',
    'Full pages\nEvery page is now as long as the first.',
    'Why this matters:\nLater pages came back short.',
    'What was built:\n- src/page.js: Changed\n- test/second.test.js: Changed',
    'How it works:\nThe slice ends after the offset.',
    "What's next:\nCursors could follow.",
    `PR: ${pull.url}`,
  ])
  expect(issue.comments.at(-1).body).toContain(pull.url)

  const again = await world.run({}, SCHEDULE)
  expect([outcomes(again), spent(again), again.requests.length]).toEqual([['acme/api covered'], NOTHING, 2])
  expect([...ending(again), again.outputs.notify]).toEqual(['skipped', 'FEATURE_SKIP', 0, 'false'])
})

test('a vague issue gets one question, costs nothing while it waits, and is built once answered', async () => {
  const world = await featureWorld({ script: giveUp('needs-info', 'Which page, @reader?') })
  const issue = approvedIssue(world.repo)

  const asked = await world.run({}, issueEvent(issue))
  expect([...ending(asked), outcomes(asked)]).toEqual(['ok', 'FEATURE_SKIP', 0, ['acme/api needs-info']])
  expect(issue.comments.map(({ body }) => body)).toEqual([expect.stringContaining('> Which page, @\u200breader?')])

  issue.comment('The second one.', { at: minutesAgo(2) })
  const otherToken = { 'github-token': world.github.addToken({ kind: 'app' }) }
  for (const inputs of [{}, otherToken]) {
    const waiting = await world.run(inputs, NO_CACHE)
    expect([waiting.outputs.status, spent(waiting)]).toEqual(['skipped', NOTHING])
  }

  issue.unlabel('ai-build').label('ai-build')
  world.model.script = note()
  const built = await world.run({}, NO_CACHE)
  expect(part(built, 'task')).toContain('The second one.')
  expect(part(built, 'untrusted')).toContain('Which page')
  expect(issue.comments).toHaveLength(2)
  expect(issue.comments[0].body).toContain(world.repo.pulls[0].url)
})

test('a schedule asks its question on the issue too, and a writer can answer by comment', async () => {
  const world = await featureWorld({ script: giveUp('needs-info', 'Which page?') })
  const issue = approvedIssue(world.repo)
  await world.run({}, SCHEDULE)
  expect(issue.comments[0].body).toContain('> Which page?')
  issue.comment('The second.', { author: 'maintainer' })
  world.model.script = note()
  expect(outcomes(await world.run({ 'dry-run': true }, SCHEDULE))).toEqual(['acme/api previewed'])
  expect([world.repo.pulls, issue.comments[0].lastEditedAt]).toEqual([[], null])
})

test('nothing that a reader can do reaches the model', async () => {
  const world = await featureWorld()
  // An issue form adds its labels in the name of the author.
  const issue = world.repo.addIssue({ labels: ['ai-build'] })
  const actor = 'reader'
  const runs = [
    [{}, issueEvent(issue, { actor, action: 'opened' })],
    [{}, issueEvent(issue, { actor })],
    [{}, issueEvent(issue, { label: { name: 'bug' } })],
    [{}, issueEvent(issue, { actor, name: 'issue_comment', action: 'created' })],
    [{ target: 'build:#1' }, issueEvent(issue, { actor, name: 'issue_comment', action: 'created' })],
    [{ target: 'build:#1' }, issueEvent(issue, { actor: 'claude[bot]', name: 'issue_comment', action: 'created' })],
    [{}, SCHEDULE],
  ]
  for (const [inputs, more] of runs) {
    const run = await world.run(inputs, more)
    expect([...ending(run), spent(run)]).toEqual(['skipped', 'FEATURE_SKIP', 0, NOTHING])
  }
})

test('an issue whose approved text was deleted is not built from another', async () => {
  const world = await featureWorld()
  const issue = approvedIssue(world.repo).edit({ body: 'Swapped' })
  Object.assign(issue.edits.at(-1), { diff: null, deletedAt: issue.updatedAt })
  const run = await world.run({}, issueEvent(issue))
  expect([run.modelCalls.length, run.cloned]).toEqual([0, false])
  expect(issue.comments[0].body).toContain('the approved text is gone')
})

test('an issue named in a comment is trusted as of that comment, and one named by a schedule is not trusted', async () => {
  const world = await featureWorld({ script: giveUp('nothing-to-do', 'It is there already.') })
  const issue = world.repo.addIssue({ body: 'First words', createdAt: minutesAgo(60) })
  const { createdAt } = issue.comment('/build', { author: 'maintainer', at: minutesAgo(5) })
  issue.edit({ body: 'Second words' })

  const event = issueEvent(issue, { name: 'issue_comment', action: 'created', comment: { created_at: createdAt } })
  const named = await world.run({ target: 'build:#1' }, event)
  expect(part(named, 'task')).toContain('First words')
  expect(named.modelCalls[0].text).not.toContain('Second words')
  expect(issue.comments.at(-1).body).toContain('It is there already.')

  const scheduled = await world.run({ target: 'build:#1' }, SCHEDULE)
  expect(part(scheduled, 'untrusted')).toContain('Second words')
  expect(part(scheduled, 'task')).not.toContain('words')
  expect(spent(await world.run({ target: 'build:#1' }, SCHEDULE))).toEqual(NOTHING)
})

test('only a real, open issue is closed, and a mismatch is named', async () => {
  const world = await featureWorld()
  const issue = world.repo.addIssue()
  world.repo.addPull()
  world.repo.addIssue({ state: 'closed' })
  for (const [number, status, reason] of [
    [2, 'failed', 'is a pull request'],
    [3, 'skipped', 'is closed'],
    [99, 'failed', 'has no issue 99'],
  ]) {
    const run = await world.run({ target: `build:#${number}` })
    expect([run.outputs.status, run.result.repos[0].reason, spent(run)]).toEqual([
      status,
      expect.stringContaining(reason),
      NOTHING,
    ])
  }

  world.model.script = (request) => issue.close() && note()(request)
  const run = await world.run({ target: `build:${issue.url}` })
  const pull = world.repo.pulls.at(-1)
  expect([pull.head, run.outputs.status]).toEqual(['ai/issue-1', 'partial'])
  expect(pull.body).toContain('Relates to #1, which is closed.')
  expect(pull.body).not.toContain('Closes')
  expect(run.outputs.message).toContain('does not close acme/api#1, which is closed')
})

test('an issue that was reopened after its fix is built again only once it is labelled again', async () => {
  const world = await featureWorld()
  const issue = approvedIssue(world.repo)
  await world.run()
  world.repo.pulls[0].merge({ at: minutesAgo(10) })
  issue.reopen()
  const reopened = await world.run({}, SCHEDULE)
  expect([outcomes(reopened), spent(reopened)]).toEqual([['acme/api covered'], NOTHING])

  world.model.script = note('Add more notes')
  await world.run({}, issueEvent(issue.unlabel('ai-build').label('ai-build')))
  expect(world.repo.pulls.map(({ head }) => head)).toEqual(['feat/issue-1', 'feat/issue-1-after-2'])
})

test('failed checks are tried once more by a schedule, and then left until something changes', async () => {
  const script = (request) => note()({ ...request, turn: Math.min(request.turn, 2) })
  const world = await featureWorld({ script, inputs: { 'check-command': 'test ! -e NOTES.md' } })
  const issue = approvedIssue(world.repo)
  expect(ending(await world.run({}, issueEvent(issue)))).toEqual(['partial', 'FEATURE_BLOCKED', 0])
  expect(outcomes(await world.run({}, NO_CACHE))).toEqual(['acme/api checks-failed'])
  expect(spent(await world.run({}, NO_CACHE))).toEqual(NOTHING)
  expect(issue.comments.map(({ body }) => body)).toEqual([expect.stringContaining('did not pass')])
})

test('a pull request that a kill left bare gets its label and reviewers from the next run', async () => {
  const world = await featureWorld({ inputs: { reviewers: 'maintainer' } })
  approvedIssue(world.repo, { body: 'Add notes. <hidden order> `<b title="kept">`' })
  const action = world.start({}, SCHEDULE)
  const stop = world.github.intercept(
    ({ operation }) => operation.endsWith('requested_reviewers') && action.child.kill('SIGKILL') && { drop: 'before' },
  )
  const killed = await action.finished
  stop()
  expect(part(killed, 'task')).toContain('Add notes.  `<b title="kept">`')
  expect(world.repo.pulls).toMatchObject([{ labels: [], reviewers: [] }])
  expect((await world.run({}, SCHEDULE)).modelCalls).toEqual([])
  expect(world.repo.pulls).toMatchObject([{ labels: ['agent-feature'], reviewers: ['maintainer'] }])
})

test('a run that cannot make progress notifies once for each cause', async () => {
  const world = await featureWorld({ script: () => spendLimit() })
  approvedIssue(world.repo)
  const told = async (inputs) => {
    const { outputs } = await world.run(inputs, SCHEDULE)
    return outputs.notify === 'true' && outputs.message
  }
  expect(await told({ 'setup-command': 'false' })).toMatch(/Held Up.*acme\/api: Setup/s)
  expect(await told({ 'setup-command': 'false' })).toBe(false)
  expect(await told({})).toContain('spend limit')
})

test("a branch named like our branches' folder costs no pull request, and no second build", async () => {
  const world = await featureWorld()
  world.repo.commit('feat', { 'notes.txt': 'Old notes\n' })
  const refuse = ({ operation }) => /^POST .*pulls$/.test(operation) && { status: 403, message: 'No' }
  const allow = world.github.intercept(refuse)
  const issue = approvedIssue(world.repo)
  await world.run({}, SCHEDULE)
  allow()
  // Now only the branch tells of the work.
  issue.unlabel(issue.labels[0])
  expect((await world.run({}, SCHEDULE)).modelCalls).toEqual([])
  expect(world.repo.pulls.map(({ head }) => head)).toEqual(['agent-feat/issue-1'])
})

test('a pull request from such a branch gets its missing label too', async () => {
  const world = await featureWorld({ inputs: { 'check-command': 'none' } })
  world.repo.commit('feat', { 'notes.txt': 'Old notes\n' })
  approvedIssue(world.repo)
  const allow = world.github.intercept(
    ({ operation }) => /^POST .*labels$/.test(operation) && { status: 403, message: 'No' },
  )
  await world.run({}, SCHEDULE)
  allow()
  expect(world.repo.pulls).toMatchObject([{ head: 'agent-feat/issue-1', labels: [] }])
  await world.run({}, SCHEDULE)
  expect(world.repo.pulls).toMatchObject([{ labels: ['agent-feature'] }])
})
