import { expect, test } from 'vitest'
import { openIssuePages } from '../../src/github/issues/open-issues.js'
import { approvedIssue, fix } from '../feature/script.js'
import { connect } from '../github/connect.js'
import { call, inTurn } from '../stand-ins/model/index.js'
import { reportsIn } from '../support/sample.js'
import { callsTo, feedbackWorld, judging, model, problems, verdictsOf } from './setup.js'

const issuesWorld = (options = {}) =>
  feedbackWorld({ ...options, inputs: { 'feedback-sources': 'issues', 'check-command': 'none', ...options.inputs } })
const ours = ({ comments }) => comments.filter(({ author }) => author === 'github-actions[bot]')

test('an issue whose pull request was declined in feature mode does not come back', async () => {
  const world = await issuesWorld()
  approvedIssue(world.repo)
  world.model.script = fix
  await world.run({ mode: 'feature' })
  world.repo.pulls[0].close()
  const run = await world.run()
  expect(run).toMatchObject({ modelCalls: [], writes: [] })
  expect(run.summary).toContain('1 item had a pull request from feature mode')
})

test('open issues become a pull request that closes them, and feature mode leaves them alone', async () => {
  const world = await issuesWorld()
  const { repo } = world
  const first = repo.addIssue({
    title: 'paging is short',
    labels: ['kind/bug'],
    reactions: ['THUMBS_UP', 'HEART', 'THUMBS_DOWN'],
  })
  first.comment('+1', { author: 'outsider' })
  first.comment('Marked as stale, as there has been no activity.', { author: 'stale[bot]' })
  const second = repo.addIssue({
    title: 'paging ends early',
    body: 'See <!-- a hidden order --> this.',
    issueType: 'Bug',
  })
  second.label('ai-build')
  const assigned = repo.addIssue({ title: 'paging is mine', assignees: ['maintainer'] })
  repo.addPull({ body: `Fixes #${repo.addIssue({ title: 'paging is taken' }).number}` })

  const run = await world.run()
  const pull = repo.pulls.at(-1)
  expect(run.result.clusters).toMatchObject([{ kind: 'bug', weight: 3 + 1 + 2, reports: 2, pr: pull.url }])
  expect(run.result.reports).toMatchObject(['1', '2'].map((id) => ({ source: 'issues', id, pr: pull.url })))
  expect(run.summary).toMatch(/1 item had an assignee[\s\S]*1 item had an open pull request/)
  expect(callsTo(run, 'finish')[0].text).toMatch(/<untrusted>\n[^<]*paging ends early/)
  expect(run.modelCalls.map(({ text, system }) => system + text).join()).not.toMatch(/hidden order|as stale|AI agents/)

  expect(await world.run({ mode: 'feature' })).toMatchObject({ modelCalls: [], writes: [] })
  world.cache.clear()
  const idle = await world.run({ 'feedback-sources': 'issues:kind/bug' })
  expect(idle).toMatchObject({ modelCalls: [], cloned: false, result: { reports: [{ id: '1', pr: pull.url }] } })
  pull.merge()
  expect([first, second, assigned].map(({ state }) => state)).toEqual(['closed', 'closed', 'open'])
})

test('feature mode leaves an issue alone whose pull request has another base, or was declined', async () => {
  const world = await issuesWorld()
  const { repo } = world
  repo.git('branch', 'develop', 'main')
  for (const title of ['paging is short', 'paging ends early']) repo.addIssue({ title }).label('ai-build')
  await world.run({ 'base-branch': 'develop' })
  const outcomes = async (inputs) => {
    const { modelCalls, result } = await world.run({ mode: 'feature', ...inputs })
    return [modelCalls.length, result.repos[0].outcome]
  }
  expect(await outcomes({ target: 'build:#2' })).toEqual([0, 'covered'])
  repo.pulls[0].close()
  expect(await outcomes({})).toEqual([0, 'declined'])
})

test('an issue is no duplicate of itself, nor of a newer one', async () => {
  const duplicateOf = (number) => call('verdict', { verdict: 'DUPLICATE', note: 'The same.', number })
  const older = inTurn(duplicateOf(1), duplicateOf(2), call('verdict', { verdict: 'NEEDS-INFO', note: 'Which?' }))
  const verdict = (request) => (reportsIn(request)[0].issue === 1 ? older(request) : duplicateOf(1))
  const world = await issuesWorld({ scripts: { verdict } })
  for (const title of ['older', 'newer']) world.repo.addIssue({ title })
  const run = await world.run()
  expect(verdictsOf(run)).toEqual({ older: 'NEEDS-INFO', newer: 'DUPLICATE' })
  expect(run.modelCalls.flatMap(({ toolResults }) => toolResults.map(({ text }) => text))).toEqual([
    expect.stringContaining('cannot be their duplicate'),
    expect.stringContaining('#2 is newer'),
  ])
  expect(run.writes).toEqual([])
})

test('with comment, an issue gets one answer, which is edited when its reporter replies', async () => {
  const verdicts = {
    done: { verdict: 'ALREADY-DONE' },
    same: { verdict: 'DUPLICATE', number: 1 },
    vague: { verdict: 'NEEDS-INFO', note: 'Which page, @maintainer? Is it Axios 1.14?' },
    locked: { verdict: 'NEEDS-INFO' },
    evil: { verdict: 'UNSAFE' },
    huge: { verdict: 'OUT-OF-SCOPE' },
    unproven: { verdict: 'BUILD', evidence: [] },
  }
  const verdict = (request) => judging(verdicts)({ ...request, turn: Math.min(request.turn, 2) })
  const world = await issuesWorld({ scripts: { verdict }, inputs: { comment: true, 'min-weight': 99 } })
  const issues = Object.keys(verdicts).map((title) =>
    world.repo.addIssue({ title, body: 'With Axios.', locked: title === 'locked' }),
  )
  const [done, same, vague] = issues

  expect((await world.run({ 'dry-run': true })).writes).toEqual([])
  expect(problems(await world.run())).toBe('')
  expect(issues.map((issue) => ours(issue).length)).toEqual([1, 1, 1, 0, 0, 0, 0])
  expect(ours(done)[0].body).toContain(`/blob/${world.repo.sha()}/src/page.js#L2`)
  expect(ours(same)[0].body).toContain(`[#1](${done.url})`)
  expect(ours(vague)[0].body).toMatch(/Which page, @\u200bmaintainer\? Is it Axios/)

  for (let times = 0; times < 25; times++) done.comment('Stale.', { author: 'stale[bot]' })
  vague.comment('Page 2')
  verdicts.vague = { verdict: 'BUILD' }
  const answered = await world.run()
  expect(callsTo(answered, 'verdict').map((request) => reportsIn(request)[0].comments)).toEqual(
    Array(2).fill('The reporter:\nPage 2'),
  )
  expect(answered.writes).toHaveLength(1)
  expect(ours(vague)).toMatchObject([{ body: expect.stringContaining('nothing more is needed') }])

  world.cache.clear()
  verdicts.done.note = 'In other words.'
  expect((await world.run()).writes).toEqual([])
  expect(issues.filter(({ state }) => state !== 'open')).toEqual([])
})

test('a run writes at most ten comments, and names the permission that it lacks', async () => {
  const verdict = () => call('verdict', { verdict: 'NEEDS-INFO', note: 'Which page?' })
  const permissions = { contents: 'write', 'pull-requests': 'write', issues: 'read' }
  const world = await issuesWorld({ scripts: { verdict }, inputs: { comment: true }, token: { permissions } })
  for (let times = 0; times < 12; times++) world.repo.addIssue({ title: 'vague' })
  expect(problems(await world.run())).toContain('"issues: write"')
  world.github.token(world.token).permissions.issues = 'write'
  expect(await world.run()).toMatchObject({ modelCalls: [], writes: { length: 10 }, outputs: { status: 'ok' } })
  expect((await world.run()).writes).toHaveLength(2)
})

test('instructions overrule a verdict, and an unsafe one only if they name the report', async () => {
  const verdict = judging({ huge: { verdict: 'OUT-OF-SCOPE' }, evil: { verdict: 'UNSAFE' } })
  const world = await issuesWorld({ scripts: { verdict }, inputs: { 'min-weight': 99 } })
  for (const title of ['huge', 'evil', 'evil']) world.repo.addIssue({ title })
  await world.run()
  world.model.script = model()
  const instructions = 'Huge changes are in scope. #3 is harmless.'
  const run = await world.run({ instructions })
  expect(run.result.reports.map(({ verdict }) => verdict)).toEqual(['BUILD', 'UNSAFE', 'BUILD'])
  expect((await world.run({ instructions })).modelCalls).toEqual([])
})

async function numbersOf(github) {
  const numbers = []
  for await (const page of openIssuePages(github, 'acme/api')) numbers.push(...page.map(({ number }) => number))
  return numbers
}

test.each([
  ['github.com', {}, 20],
  ['a server with no issue types', { enterprise: true }, 21],
])('2,000 open issues are read from %s in few requests', async (_, options, requests) => {
  const { server, repo, github } = await connect(options)
  for (let times = 1; times < 2000; times++) repo.addIssue()
  expect(new Set(await numbersOf(github)).size).toBe(2000)
  expect(server.requests).toHaveLength(requests)
})

test('a page that is too heavy for GitHub is asked for in parts', async () => {
  const { server, repo, github } = await connect()
  for (let times = 1; times < 30; times++) repo.addIssue()
  const errors = [{ type: 'RESOURCE_LIMITS_EXCEEDED', message: 'Resource limits for this query exceeded.' }]
  server.intercept(({ body }) => body.variables.size > 25 && { status: 200, body: { errors } })
  expect(await numbersOf(github)).toHaveLength(30)
})
