import { describe, expect, test } from 'vitest'
import { halt, haltOnError } from '../../src/change/outcome.js'
import { dueFor, isUnannounced, mergesUnasked } from '../../src/change/upkeep/due.js'
import { allPassed } from '../../src/change/upkeep/superseded.js'
import { Tender } from '../../src/change/upkeep/tend.js'
import { Secrets } from '../../src/core/secrets/secrets.js'
import { GitHubError } from '../../src/github/client/errors.js'
import { readConditions } from '../../src/github/pulls/condition.js'
import { toCheckRun } from '../../src/proof/check-run.js'
import { Attempts } from '../../src/record/attempts.js'
import { stampOfCommit, stampOfPull } from '../../src/record/stamp.js'
import {
  addOurCommit,
  addOurPull,
  addsNotes,
  COPYING_PAGE,
  MERGED_PAGE,
  resolved,
  resolves,
} from '../feature/our-pull.js'
import { daysAgo, ending, featureWorld, giveUp, NOTHING, outcomes, part, SCHEDULE, spent } from '../feature/support.js'
import { connect, REPO } from '../github/connect.js'
import { inTurn } from '../stand-ins/model/index.js'
import { INSTANT_COMMANDS, SAMPLE_FILES } from '../support/sample.js'

const PAGE = 'src/page.js'
const RED = { name: 'lint', conclusion: 'failure', log: 'Error: NOTES.md is missing\n' }
const jobs = ({ result }) => result.upkeep?.map(({ job, outcome }) => [job, outcome].join(' ').trim())

describe('what a pull request is due', () => {
  const elsewhere = ({ repo }) => repo.commit('main', { 'other.txt': 'x' })
  const conflict = ({ repo }) => repo.commit('main', { [PAGE]: COPYING_PAGE })
  const amend = (pull) => {
    const [{ tree, parents, author, message }] = pull.commits()
    const committer = { ...author, email: 'maintainer@example.com' }
    pull.repo.git(
      'update-ref',
      `refs/heads/${pull.head}`,
      pull.repo.store.writeCommit({ tree, parents, author, committer, message }),
    )
  }
  test.each([
    ['nothing has happened', [], ''],
    ['the base moved in other files', [elsewhere], ''],
    ['the same, a week on', [elsewhere], 'look merge', { createdAt: daysAgo(8) }],
    ['the same, at the cap', [elsewhere], 'look merge', { isCapped: true }],
    ['the base changed one of its files', [conflict], 'look merge', { unknownFor: 1 }],
    ['a check is red', [(pull) => pull.checkRun(RED)], 'repair'],
    [
      'a check is red on the base too',
      [(pull) => pull.checkRun(RED), ({ repo }) => repo.checks.addRun(repo.sha(), RED)],
      '',
    ],
    ['a check waits for a person', [(pull) => pull.checkRun({ ...RED, conclusion: 'action_required' })], ''],
    ['a check is red and it conflicts', [(pull) => pull.checkRun(RED), conflict], 'look merge'],
    ['a person committed', [conflict, ({ repo, head }) => repo.commit(head, {})], ''],
    ['a person amended our commit', [conflict, amend], ''],
    [
      'a bot committed',
      [conflict, ({ repo, head }) => repo.commit(head, {}, { author: 'autofix[bot]' })],
      'look merge',
    ],
    ['the body lacks our last commit', [(pull) => addOurCommit(pull, 'repair')], 'catchUp'],
  ])('when %s', async (_, events, expected, { isCapped = false, ...fields } = {}) => {
    const { github, repo, server } = await connect({ repo: { files: SAMPLE_FILES } })
    const pull = addOurPull(repo, fields)
    for (const happen of events) happen(pull)
    const [condition] = await readConditions(github, [{ repo: REPO, number: pull.number }])
    const ours = { createdAt: pull.createdAt, stamp: stampOfPull(pull.body) }
    const due = dueFor(ours, condition, isCapped, new Attempts({ attempts: [] }, {})) ?? {}
    expect(
      Object.keys(due)
        .filter((job) => due[job])
        .join(' '),
    ).toBe(expected)
    expect(server.requests.length).toBeLessThanOrEqual(2)
  })
})

test.each([
  ['a lasting obstacle uses an attempt', halt('blocked', 'The branch is locked.'), 1],
  ['an outage uses none', haltOnError(new GitHubError('Bad gateway', 502)), undefined],
])('after a repair has been paid for, %s', async (_, halted, used) => {
  const { github, repo } = await connect({ repo: { files: SAMPLE_FILES } })
  const pull = addOurPull(repo)
  pull.checkRun(RED)
  const [condition] = await readConditions(github, [{ repo: REPO, number: pull.number }])
  const attempts = new Attempts({ attempts: [] }, {})
  const pipeline = { propose: async () => ({ ...halted, spent: 'some' }) }
  const services = { github, pipeline, runner: { env: {} }, secrets: new Secrets() }
  const tender = new Tender({ stamp: stampOfPull(pull.body) }, condition, attempts, services)
  await tender.tend({ repair: 'work' })
  expect([tender.done[0].job, attempts.last('work')?.count]).toEqual(['repair', used])
})

test('a commit is not announced again once other comments have followed ours', () => {
  const commits = [{ stamp: { kind: 'check-repair' }, committedAt: '2026-01-01' }]
  const after = (length) => ({ sha: 'a', commits, comments: Array(length).fill({ body: '', createdAt: '2026-01-02' }) })
  expect([isUnannounced(after(3)), isUnannounced(after(20))]).toEqual([true, false])
})

test("merges are counted from a writer's last request", () => {
  const [own, asked] = [[], ['comment-1']].map((keys) => ({ stamp: { kind: 'merge', keys } }))
  const counts = [
    [{}, own, own],
    [own, asked, own],
    [own, { stamp: { kind: 'request' } }],
  ]
  expect(counts.map((commits) => mergesUnasked({ commits }))).toEqual([2, 1, 0])
})

describe("the base passes a pull request's tests", () => {
  const runOf = (tests, more = {}) =>
    toCheckRun([
      {
        passed: true,
        loadFailures: [],
        ...more,
        tests: Object.entries(tests).map(([id, status]) => ({
          name: id.split('@')[0],
          file: id.split('@')[1],
          status,
        })),
      },
    ])
  const base = runOf({ 'old@a': 'passed', 'red@b': 'failed', old: 'passed' })
  test.each([
    [true, { 'old@a': 'passed', 'new@a': 'passed', 'red@b': 'failed' }],
    [true, { old: 'passed', new: 'passed' }],
    [false, { 'old@a': 'passed', 'new@a': 'failed' }],
    [false, { 'old@a': 'passed', 'new@a': 'skipped' }],
    [false, { 'other@c': 'passed' }],
    [false, { old: 'passed' }],
    [false, { 'old@a': 'passed' }, { passed: false }],
    [false, { 'old@a': 'passed' }, { loadFailures: [{ message: 'No such export' }] }],
  ])('%s, on %j', (expected, tests, more = {}) => {
    expect(allPassed(runOf(tests, more), base, ['a'], false)).toBe(expected)
  })
})

test('a conflict is merged and proven again, and what the base brought is not judged', async () => {
  const world = await featureWorld({
    script: inTurn(resolved, (request) => resolves({ ...request, turn: 1 }), resolved),
    inputs: INSTANT_COMMANDS,
  })
  const pull = addOurPull(world.repo, { unknownFor: 2 })
  const head = pull.headSha
  const many = Object.fromEntries(Array.from({ length: 51 }, (_, n) => [`docs/${n}.md`, 'x']))
  const base = world.repo.commit('main', {
    [PAGE]: COPYING_PAGE,
    '.github/workflows/ci.yml': 'on: push\n',
    'yarn.lock': '',
    ...many,
  })

  const run = await world.run({}, SCHEDULE)

  expect([...ending(run), jobs(run)]).toEqual(['ok', 'FEATURE_SKIP', 0, ['merge updated']])
  expect(part(run, 'code')).toMatch(/<{7} base-branch[\s\S]*\|{7}[\s\S]*>{7} pull-request/)
  expect(run.modelCalls[1].lastUserText).toContain('src/page.js still has conflict markers')
  const { parents, message } = pull.commits().at(-1)
  expect([parents, message.split('\n')[0]]).toEqual([[head, base], `Merge branch 'main' into ${pull.head}`])
  expect([stampOfCommit(message).proof, pull.readMergeable()]).toEqual(['red-green', 'MERGEABLE'])
  expect(world.repo.git('diff', '--name-only', 'main', pull.head)).toBe(`${PAGE}\ntest/second.test.js`)
  expect(world.repo.file(pull.head, PAGE)).toBe(MERGED_PAGE)
  expect(pull.body).toMatch(new RegExp(`described anew[^]*Proof: red-green[^]*--source=${base.slice(0, 12)}`))
  expect(pull.comments.map(({ body }) => body)).toEqual([expect.stringContaining('Kept the copy and the new end.')])

  world.repo.commit('main', { 'other.txt': 'x' })
  const idle = await world.run({}, SCHEDULE)
  expect([spent(idle), idle.requests.map(({ operation }) => operation)]).toEqual([
    NOTHING,
    ['Survey', 'Conditions', 'Bases'],
  ])
})

test('a merge that GitHub refuses for its workflows is tried twice, and then said once', async () => {
  const world = await featureWorld({ script: resolves, inputs: INSTANT_COMMANDS })
  const pull = addOurPull(world.repo)
  world.repo.commit('main', { [PAGE]: COPYING_PAGE, '.github/workflows/ci.yml': 'on: push\n' })
  world.github.intercept(
    ({ method, path }) =>
      method === 'PATCH' &&
      path.includes('/git/refs/') && { status: 403, message: 'Resource not accessible by integration' },
  )
  const first = await world.run({}, SCHEDULE)
  expect([first.outputs.status, first.patch, pull.comments]).toEqual([
    'partial',
    expect.stringContaining('[...items]'),
    [],
  ])
  await world.run({}, SCHEDULE)
  expect(pull.comments.map(({ body }) => body)).toEqual([expect.stringMatching(/could not mend[\s\S]*"workflows"/)])
  expect(spent(await world.run({}, SCHEDULE))).toEqual(NOTHING)
  world.repo.commit('main', { [PAGE]: `${COPYING_PAGE}// Changed again\n` })
  expect((await world.run({}, SCHEDULE)).modelCalls).toEqual([])
})

test('a pull request whose fix landed in another way is told once, and makes room under the cap', async () => {
  const world = await featureWorld({
    script: giveUp('nothing-to-do', 'No.'),
    inputs: { ...INSTANT_COMMANDS, ideas: 'Add notes' },
  })
  const [pull, ...others] = [1, 2, 3].map(() => addOurPull(world.repo))
  for (const { head } of others) world.repo.commit(head, {})
  world.repo.commit('main', { [PAGE]: MERGED_PAGE })

  const run = await world.run({}, SCHEDULE)

  expect([jobs(run), outcomes(run), run.modelCalls.length]).toEqual([['superseded'], ['acme/api nothing-to-do'], 1])
  expect(pull.comments.map(({ body }) => body)).toEqual([
    expect.stringContaining("now passes this pull request's tests"),
  ])
  world.cache.clear()
  const again = await world.run({}, SCHEDULE)
  expect([jobs(again), outcomes(again), again.writes]).toEqual([undefined, ['acme/api nothing-to-do'], []])
})

test('a red check is repaired from its log, twice at most, and only with leave to read it', async () => {
  const world = await featureWorld({ script: addsNotes({ fixed: ['check-1'] }) })
  const pull = addOurPull(world.repo)
  addOurCommit(pull, 'request')
  addOurCommit(pull, 'check-repair')
  pull.checkRun(RED)

  const permissions = { contents: 'write', 'pull-requests': 'write', issues: 'write' }
  const blind = await world.run({ 'github-token': world.github.addToken({ permissions }) }, SCHEDULE)
  expect([blind.errors, blind.modelCalls, jobs(blind)]).toEqual([[], [], ['described']])
  expect(blind.summary).toContain('Red checks are not repaired')

  const run = await world.run({}, SCHEDULE)
  expect([jobs(run), stampOfPull(pull.body).head]).toEqual([['repair updated'], pull.headSha])
  expect(part(run, 'untrusted')).toContain('check-1: The check "lint" failed.\nError: NOTES.md is missing')
  expect([part(run, 'untrusted'), part(run, 'code')]).toEqual([
    expect.stringMatching(/^\+.*offset \+ limit/m),
    expect.stringContaining('offset + limit'),
  ])

  pull.checkRun(RED)
  expect((await world.run({}, SCHEDULE)).modelCalls).toEqual([])
  expect(pull.comments.at(-1).body).toContain('It has had its 2 automatic repairs.')
})
