// The mistakes of a first run, where the modes' own tests do not already make them.
import { writeFileSync } from 'node:fs'
import { delimiter, join } from 'node:path'
import { expect, test } from 'vitest'
import { scratchFolder } from '../access/setup.js'
import { approvedIssue, featureWorld } from '../feature/support.js'
import { callsTo, feedbackWorld, problems } from '../feedback-builder/setup.js'
import { addPull, mend, reviewOptions, trueThread } from '../pr-feedback/scene.js'
import { testWorld } from '../support/test-world.js'

const RESPOND = { select: 'confirmed', respond: true }
const NEEDS_NETWORK = { 'check-command': 'echo "getaddrinfo EAI_AGAIN db"; exit 1' }

const WORLDS = {
  'feedback-builder': feedbackWorld,
  async feature(options = {}) {
    const world = await featureWorld({ ...options, inputs: { target: 'build:#1' } })
    approvedIssue(world.repo)
    return world
  },
  async 'pr-feedback'(options = {}) {
    const world = await testWorld(reviewOptions({}, options, mend))
    trueThread(addPull(world))
    return world
  },
  'gh-triage': (options) => testWorld({ ...options, inputs: { mode: 'gh-triage' } }),
}

test.each([
  ['feedback-builder', {}, 'FEEDBACK_OK_BUILT'],
  ['feature', {}, 'FEATURE_OK'],
  ['pr-feedback', { ...RESPOND, comment: true }, 'PR_ITEMS'],
  ['gh-triage', {}, 'TRIAGE_OK'],
])("%s with a new repo's default token names, at no cost, permissions that are enough", async (mode, inputs, code) => {
  const world = await WORLDS[mode]({ repo: { private: true }, token: { permissions: { contents: 'read' } } })
  const refused = await world.run(inputs)
  expect(refused).toMatchObject({ exitCode: 1, modelCalls: [] })
  const [, list] = /In all, this step needs (.*)/.exec(problems(refused))
  const named = [...list.matchAll(/"([\w-]+): (\w+)"/g)].map(([, scope, level]) => [scope, level])
  world.github.token(world.token).permissions = Object.fromEntries(named)
  expect((await world.run(inputs)).outputs).toMatchObject({ status: 'ok', code })
})

test.each([
  ['feature', {}, { contents: 'write', 'pull-requests': 'write' }, /Add "issues: read"/],
  ['feature', { 'dry-run': true }, {}, /needs "contents: read", "pull-requests: read", "issues: read"\./],
  [
    'pr-feedback',
    { comment: true },
    { contents: 'read', 'pull-requests': 'read' },
    /on a pull request, "pull-requests: write"/,
  ],
])('%s with %j and only %j names the permission that is missing', async (mode, inputs, permissions, message) => {
  const world = await WORLDS[mode]({ repo: { private: true }, token: { permissions } })
  expect(problems(await world.run(inputs))).toMatch(message)
})

test.each([
  ['feature', { 'anthropic-api-key': '' }, /"anthropic-api-key" is missing: store an Anthropic API key/],
  ['feature', { target: 'build:acme/hidden' }, /cannot see it.*pass an App token/],
  ['pr-feedback', { 'pull-request': 'acme/hidden#1' }, /cannot see it.*pass an App token/],
])('%s with %j names the fix before any model call', async (mode, inputs, message) => {
  const world = await WORLDS[mode]({ token: { repos: ['acme/api'] } })
  world.github.addRepo('acme/hidden', { private: true })
  const run = await world.run(inputs)
  expect(problems(run)).toMatch(message)
  expect(run).toMatchObject({ exitCode: 1, modelCalls: [] })
})

test.each([
  ['feature', {}],
  ['pr-feedback', RESPOND],
])('%s on a runner that refuses the sandbox names the fix before a build is paid for', async (mode, inputs) => {
  const bin = scratchFolder()
  const refusal = '#!/bin/sh\necho "No permissions to create a new namespace" >&2\nexit 1\n'
  for (const name of ['bwrap', 'sudo']) writeFileSync(join(bin, name), refusal, { mode: 0o755 })
  const run = await (await WORLDS[mode]()).run(inputs, { env: { PATH: bin + delimiter + process.env.PATH } })
  expect(problems(run)).toMatch(/No permissions to create.*allow user namespaces.*"sandbox: off"/)
  expect([callsTo(run, 'finish'), run.writes]).toEqual([[], []])
})

test('checks that need the network are named in the draft for an issue, and when a repair is held back', async () => {
  const [issue, review] = await Promise.all([WORLDS.feature(), WORLDS['pr-feedback']()])
  const [, repair] = await Promise.all([issue.run(NEEDS_NETWORK), review.run({ ...RESPOND, ...NEEDS_NETWORK })])
  expect(issue.repo.pulls[0]).toMatchObject({ draft: true, body: expect.stringContaining('sandbox: online') })
  expect(problems(repair)).toMatch(/Nothing was pushed.*"sandbox: online"/)
  expect([repair.writes, repair.patch]).toEqual([[], expect.stringContaining('offset + limit')])
})
