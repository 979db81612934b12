import { expect, test } from 'vitest'
import { parseEvent } from '../../src/action/event.js'
import { keepComment } from '../../src/github/issues/comments.js'
import { recentOpenItems } from '../../src/github/issues/issues.js'
import { countOpenItems } from '../../src/github/issues/open-items.js'
import { readIssueStory } from '../../src/github/issues/revisions.js'
import { readChecks } from '../../src/github/pulls/checks.js'
import { readHistory } from '../../src/github/pulls/history.js'
import { readRepo } from '../../src/github/repos/repos.js'
import { triggerRefusal } from '../../src/modes/trigger.js'
import { connect, REPO } from './connect.js'

const ISSUE = { repo: REPO, number: 1 }

const graphqlError = (error, data = null) => ({ status: 200, body: { data, errors: [error] } })
const TOO_QUICK = { resource: 'IssueComment', code: 'abuse', field: 'base', message: 'was submitted too quickly' }

test.each([
  ['graphql', graphqlError({ type: 'RATE_LIMIT', message: 'API rate limit already exceeded for user ID 1.' })],
  ['graphql', graphqlError({ message: 'You have exceeded a secondary rate limit.' })],
  ['rest', { status: 403, message: 'was submitted too quickly' }],
  ['rest', { status: 422, body: { message: 'Validation Failed', errors: [TOO_QUICK] } }],
])('a rate limit is waited out in each of its shapes (%s %#)', async (kind, reply) => {
  const { server, issue, github } = await connect()
  const replies = [{ ...reply, headers: { 'retry-after': '0' } }]
  server.intercept((request) => request.kind === kind && replies.shift())
  await keepComment(github, ISSUE, { name: 'note', markdown: 'Hello' })
  expect([replies.length, issue.comments.length]).toEqual([0, 1])
})

test.each([
  { message: 'Something went wrong while executing your query. This may be the result of a timeout.' },
  { type: 'SERVICE_UNAVAILABLE', path: ['repository'], message: 'The service is unavailable.' },
])("GraphQL's own failure comes with status 200, and is retried like a 502 (%#)", async (error) => {
  const { server, github } = await connect()
  const replies = [graphqlError(error)]
  server.intercept(() => replies.shift())
  expect((await readRepo(github, REPO)).name).toBe(REPO)
})

test('a repo that a shared query had no resources left for is asked about alone', async () => {
  const { server, github } = await connect()
  server.addRepo('acme/web')
  const error = { type: 'RESOURCE_LIMITS_EXCEEDED', message: 'Resource limits for this query exceeded.' }
  const replies = [{ status: 200, body: { data: {}, errors: ['r0', 'r1'].map((at) => ({ ...error, path: [at] })) } }]
  server.intercept(() => replies.shift())
  expect(await countOpenItems(github, [REPO, 'acme/web'])).toMatchObject([{ open: 1 }, { open: 0 }])
})

test('a null in any connection, which stands for something hidden or deleted, is passed over', async () => {
  let hiding = false
  const send = async (...request) => {
    const response = await fetch(...request)
    const text = (await response.text()).replaceAll('"nodes":[{', hiding ? '"nodes":[null,{' : '$&')
    return new Response(text, { headers: { 'content-type': 'application/json' } })
  }
  const { repo, issue, github } = await connect({ send })
  issue.label('bug').edit({ body: 'After' })
  repo.addPull({ labels: ['ours'] })
  const read = () =>
    Promise.all([
      readIssueStory(github, ISSUE),
      readHistory(github, REPO, 'feature', 'ours'),
      recentOpenItems(github, REPO, 10),
    ])
  const whole = await read()
  hiding = true
  expect(await read()).toEqual(whole)
})

test('the Apps that events call Copilot are told apart, and known by the names in allowed-bots', async () => {
  const { github } = await connect()
  const refusalOf = (page) => {
    const payload = { sender: { login: 'Copilot', html_url: `https://github.com/${page}` } }
    const runner = { repo: REPO, event: parseEvent('pull_request_review', payload) }
    return triggerRefusal({ runner, github, allowedBots: ['copilot-pull-request-reviewer[bot]'] }, 'maintainer')
  }
  expect(await refusalOf('apps/copilot-pull-request-reviewer')).toBeUndefined()
  expect(await refusalOf('apps/copilot-swe-agent')).toContain('copilot-swe-agent[bot] triggered this run')
  expect(await refusalOf('Copilot')).toContain('has no write access')
})

test('a suite repeats the conclusion of its check runs, so only one with no runs is a check of its own', async () => {
  const { repo, github } = await connect({ repo: { files: { 'README.md': 'x' } } })
  const pull = repo.addPull({ files: { 'a.txt': 'a' } })
  pull.checkRun({ name: 'sign the agreement', app: 'licence-app', conclusion: 'action_required' })
  pull.awaitApproval('CI')
  const { checks } = await readChecks(github, { repo: REPO, number: pull.number })
  expect(checks.map(({ name }) => name)).toEqual(['sign the agreement', 'CI'])
})
