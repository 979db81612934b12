// Run by `npm run test:examples`. The repos are private, so that every permission that is needed has to be asked for.
import { expect, onTestFinished, test } from 'vitest'
import { addsNotes, WRITER } from '../feature/our-pull.js'
import { approvedIssue, daysAgo, featureWorld, giveUp, SCHEDULE } from '../feature/support.js'
import { feedbackWorld } from '../feedback-builder/setup.js'
import { addPull, MEND, mend, PAGE, reviewOptions, trueThread } from '../pr-feedback/scene.js'
import { serve } from '../stand-ins/loopback.js'
import { call, calls, inTurn } from '../stand-ins/model/index.js'
import { eventFor, issueEvent } from '../support/issue-event.js'
import { FIX, finish, SAMPLE_FILES } from '../support/sample.js'
import { testWorld } from '../support/test-world.js'
import { act } from './act.js'

const { 'package.json': _, 'test/first.test.js': __, ...SOURCES } = SAMPLE_FILES
/** Its checks are detected like any others, and take no time. With no test file, none is expected to run. */
const QUICK_REPO = { private: true, files: { ...SOURCES, Makefile: 'test:\n\ttrue\n' } }
const REVIEW_APP = 'coderabbitai[bot]'

const pullEvent = (pull, from = 'acme/api', labels = []) => ({
  pull_request: { number: pull.number, labels, head: { ref: pull.head, repo: { full_name: from } } },
})

async function reviewed({ fork = false, builder = undefined } = {}) {
  const world = await testWorld(reviewOptions({}, { repo: QUICK_REPO }, builder))
  const pull = addPull(world, fork ? { author: 'reader', headRepo: 'reader' } : {})
  const thread = trueThread(pull, { author: REVIEW_APP })
  return { world, pull, thread }
}

test("trial.yml judges the repo's issues on Node 24, and writes nothing", async () => {
  const world = await feedbackWorld({ repo: { private: true } })
  world.repo.addIssue({ title: 'paging is short' })
  const { log, statuses } = await act(world, 'trial.yml', 'workflow_dispatch')
  expect(statuses).toEqual(['ok (FEEDBACK_DRY_RUN)'])
  expect(log).toContain('issues: github, 1 open')
  expect(world.model.requests[0].headers['x-stainless-runtime-version']).toMatch(/^v24\./)
  expect(world.github.writes).toEqual([])
})

test('nightly.yml opens a proven pull request, and a later step has the message', async () => {
  const world = await feedbackWorld({ repo: { private: true } })
  const { statuses, printedBy } = await act(world, 'nightly.yml', 'schedule', {
    vars: { FEEDBACK_URL: world.feed.url },
  })
  expect(statuses).toEqual(['ok (FEEDBACK_OK_BUILT)'])
  expect(world.repo.pulls[0].body).toContain('Proof: red-green')
  expect(printedBy('Pass on the news')).toContain(world.repo.pulls[0].url)
})

test('app-token.yml needs neither the workflow token nor the repo setting', async () => {
  const scripts = { finish: inTurn(calls([FIX]), finish([PAGE.path], { no_test_reason: 'There is no test runner.' })) }
  const world = await feedbackWorld({ repo: { ...QUICK_REPO, allowActionsPrs: false }, scripts })
  const { statuses } = await act(world, 'app-token.yml', 'schedule', { vars: { FEEDBACK_URL: world.feed.url } })
  expect([statuses, world.repo.pulls[0].author]).toEqual([['ok (FEEDBACK_OK_BUILT)'], 'build-app[bot]'])
})

test('label-issue.yml builds the issue, and a later step has the link', async () => {
  const world = await featureWorld({ repo: QUICK_REPO })
  const issue = approvedIssue(world.repo)
  const { statuses, log } = await act(world, 'label-issue.yml', 'issues', issueEvent(issue).event)
  expect(statuses).toEqual(['ok (FEATURE_OK)'])
  expect(log).toContain(`::notice::Opened ${world.repo.pulls[0].url}`)
  expect(issue.comments).toHaveLength(1)
})

test('issue-to-merge.yml takes a label, a review, two comments, a conflict and a red check', async () => {
  const world = await featureWorld({ repo: QUICK_REPO })
  const { repo, model } = world
  const on = async ({ event }) => (await act(world, 'issue-to-merge.yml', event.name, event)).statuses
  expect(await on(issueEvent(approvedIssue(repo)))).toEqual(['ok (FEATURE_OK)'])

  const [pull] = repo.pulls
  const requests = {
    'a.md': () => pull.review({ ...WRITER, state: 'CHANGES_REQUESTED', body: 'More notes.' }),
    'b.md': () => pull.comment('/ai-build more still', WRITER),
    'c.md': () => pull.thread({ ...WRITER, path: 'a.md', body: '/ai-build and here' }).comments[0],
  }
  for (const [path, ask] of Object.entries(requests)) {
    model.script = addsNotes({}, path)
    expect([await on(eventFor(ask())), repo.file(pull.head, path)]).toEqual([['ok (FEATURE_OK)'], 'Notes\n'])
  }
  expect(await on(eventFor(pull.comment('Thanks.', WRITER)))).toEqual([])

  repo.commit('main', { 'NOTES.md': 'Other notes\n' })
  const whole = { pull: { summary: 'Adds notes.' } }
  model.script = inTurn(
    call('write', { path: 'NOTES.md', content: 'Both\n' }),
    finish(['NOTES.md', ...Object.keys(requests)], { type: 'docs', extra: whole }),
  )
  expect([await on(SCHEDULE), pull.readMergeable()]).toEqual([['ok (FEATURE_SKIP)'], 'MERGEABLE'])

  pull.checkRun({ name: 'lint', conclusion: 'failure', log: 'Error: d.md is missing\n' })
  model.script = addsNotes({ fixed: ['check-1'] }, 'd.md')
  expect([await on(SCHEDULE), repo.file(pull.head, 'd.md')]).toEqual([['ok (FEATURE_SKIP)'], 'Notes\n'])
}, 180_000)

test('many-repos.yml keeps the state of each repo apart', async () => {
  const script = giveUp('nothing-to-do', 'Nothing is worth doing.')
  const world = await featureWorld({ name: 'acme/automation', repo: { private: true }, script })
  for (const name of ['acme/api', 'acme/web']) world.github.addRepo(name, QUICK_REPO)
  const { statuses } = await act(world, 'many-repos.yml', 'schedule')
  expect(statuses).toEqual(['skipped (FEATURE_SKIP)', 'skipped (FEATURE_SKIP)'])
  expect(new Set(world.cache.entries.map(({ key }) => /-feature-(\w+)-/.exec(key)[1])).size).toBe(2)
})

test('pr-feedback.yml comments, and a later step has the count', async () => {
  const { world, pull } = await reviewed()
  pull.checkRun({ name: 'test', conclusion: 'failure', required: true, log: 'Error: the page is empty\n' })
  const { statuses, log } = await act(world, 'pr-feedback.yml', 'pull_request', { payload: pullEvent(pull) })
  expect([statuses, pull.comments.length]).toEqual([['ok (PR_ITEMS)'], 1])
  expect(log).toContain('::notice::2 blocking')
})

test("a stranger's fork costs nothing on either event, and is judged when a maintainer asks", async () => {
  const { world, pull } = await reviewed({ fork: true })
  const [reader, fork] = [{ login: 'reader' }, pull.headRepo.fullName]
  const pushed = { payload: { ...pullEvent(pull, fork), sender: reader }, secrets: { ANTHROPIC_API_KEY: '' } }
  const head = { head_sha: pull.headSha, head_branch: pull.head, head_repository: { full_name: fork } }
  const ended = { payload: { workflow_run: { ...head, event: 'pull_request', actor: reader, pull_requests: [] } } }
  const runs = await Promise.all([
    act(world, 'pr-feedback.yml', 'pull_request', pushed),
    act(world, 'pr-feedback-after-ci.yml', 'workflow_run', ended),
  ])
  expect(runs.flatMap(({ statuses }) => statuses)).toEqual(['partial (PR_INCOMPLETE)', 'partial (PR_INCOMPLETE)'])
  expect([world.model.requests, world.github.writes]).toEqual([[], []])

  const payload = { inputs: { 'pull-request': String(pull.number) } }
  const { statuses } = await act(world, 'pr-feedback-after-ci.yml', 'workflow_dispatch', { payload })
  expect([statuses, pull.comments.length]).toEqual([['ok (PR_ITEMS)'], 1])
})

test("review-loop.yml fixes a bot's finding and resolves its thread", async () => {
  const { world, pull, thread } = await reviewed({ builder: mend })
  const payload = { ...pullEvent(pull, 'acme/api', [{ name: 'auto-repair' }]), sender: { login: REVIEW_APP } }
  const { statuses } = await act(world, 'review-loop.yml', 'pull_request_review', { payload })
  expect([statuses, thread.isResolved]).toEqual([['ok (PR_ITEMS)'], true])
  expect(world.repo.file(pull.head, PAGE.path)).toContain('offset + limit')
})

test("repair.yml hands pr-feedback's review to feature", async () => {
  const { world, pull } = await reviewed({ builder: inTurn(MEND, finish([PAGE.path])) })
  const payload = { inputs: { 'pull-request': String(pull.number), select: 'confirmed' } }
  const { statuses } = await act(world, 'repair.yml', 'workflow_dispatch', { payload })
  expect(statuses).toEqual(['ok (PR_ITEMS)', 'ok (FEATURE_OK)'])
  expect(world.repo.file(pull.head, PAGE.path)).toContain('offset + limit')
})

test('weekly-digest.yml feeds its counts, its file and its message to later steps', async () => {
  const [world, chat] = await Promise.all([testWorld({ repo: { private: true } }), serve(() => ({ status: 200 }))])
  onTestFinished(() => chat.close())
  const old = { createdAt: daysAgo(30), updatedAt: daysAgo(30) }
  world.repo.addIssue({ title: 'Quote "$(this)" safely', ...old })
  world.repo.addIssue({ title: 'Fresh' })
  const pull = addPull(world, old)
  const { printedBy } = await act(world, 'weekly-digest.yml', 'schedule', { secrets: { CHAT_WEBHOOK_URL: chat.url } })
  expect(printedBy('List the stale pull requests')).toBe(
    `2 of 3 open items are stale. The pull requests among them:\n${pull.url} (30 days)\n`,
  )
  expect(JSON.parse(chat.requests[0].raw).text).toContain('$(this)')
})
