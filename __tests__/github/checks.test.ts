import { expect, test } from 'vitest'
import { parseEvent } from '../../src/action/event.js'
import { readChecks } from '../../src/github/pulls/checks.js'
import { locatePull } from '../../src/modes/pr-feedback/read/locate.js'
import { gateFailure } from '../../src/modes/pr-feedback/report/gate.js'
import { isGateMessage } from '../../src/record/gate-message.js'
import { connect, REPO } from './connect.js'

const run = (name: string, conclusion?: string, more = {}) => ({ name, conclusion, ...more })
const [FIRST, SECOND] = [{ runId: 501 }, { runId: 502 }]

test.each([
  ["an App's call for action", [run('DCO', 'action_required', { app: 'dco' })], [], 'DCO failed'],
  ['a required job that was cancelled', [run('test', 'cancelled', { required: true })], [], 'test failed'],
  ['an optional job that was cancelled', [run('test', 'cancelled')], [], 'test cancelled'],
  [
    'a private App',
    [run('scan', 'success', { app: 'in-house', privateApp: true }), run('test', 'failure')],
    [],
    'scan passed, test failed',
  ],
  [
    'a cancelled matrix, then a green run',
    [
      run('test (matrix.node)', 'cancelled', FIRST),
      run('all', 'failure', FIRST),
      run('test (22)', 'success', SECOND),
      run('all', 'success', SECOND),
    ],
    [],
    'test (22) passed, all passed',
  ],
  [
    'a cancelled run, then a queued one',
    [run('test', 'cancelled', { ...FIRST, required: true })],
    [SECOND],
    'CI pending',
  ],
  [
    'a failed job that the later run lacks',
    [run('lint', 'failure', FIRST), run('test', 'success', SECOND)],
    [],
    'lint failed, test passed',
  ],
  [
    'workflows held for approval',
    [],
    [
      { workflow: 'Answer', event: 'pull_request_review', awaitingApproval: true },
      { workflow: 'CI', awaitingApproval: true },
    ],
    'CI unapproved',
  ],
])('%s', async (_, runs, suites, expected) => {
  const { repo, github } = await connect({ repo: { files: { 'README.md': 'x' } } })
  const pull = repo.addPull({ files: { 'a.txt': 'a' } })
  for (const options of runs) pull.checkRun(options)
  for (const options of suites) repo.checks.suite(pull.headSha, options)
  const { checks } = await readChecks(github, { repo: REPO, number: pull.number })
  expect(checks.map(({ name, state }) => `${name} ${state}`).join(', ')).toBe(expected)
})

test.each([
  [['checks'], [], true],
  [['review threads'], [], true],
  [['job logs', 'stack'], [], false],
  [[], [{ priority: 'P2', item: { outsider: false } }], true],
  [[], [{ priority: 'P2', item: { outsider: true } }], false],
  [[], [{ priority: 'P2', disposition: 'reply' }], false],
])('with %j unread and the rows %j, fail-on P1 fails: %s', (unread, rows, fails) => {
  const finished = { ranking: { rows }, facts: { unread: unread.map((target) => ({ target })) } }
  const message = gateFailure({ ...finished, settings: { failOn: 'P1' } })?.message
  expect(isGateMessage(`##[error]${message}`)).toBe(fails)
  expect(gateFailure({ ...finished, settings: { failOn: 'never' } })).toBeUndefined()
})

test.each(['check_run', 'check_suite'])('a %s event names its pull request', async (name) => {
  const into = (number: number, id: number) => ({ number, base: { repo: { id } } })
  const locate = (pull_requests) => {
    const event = parseEvent(name, { repository: { id: 1 }, [name]: { head_sha: 'abcdef123', pull_requests } })
    return locatePull({ runner: { repo: REPO, ref: 'refs/heads/main', event } })
  }
  expect(await locate([into(3, 2), into(7, 1)])).toEqual({ repo: REPO, number: 7 })
  expect(await locate([into(3, 2)])).toBe('This event names no pull request for abcdef1.')
})
