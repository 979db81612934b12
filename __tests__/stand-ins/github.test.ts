import { execFile } from 'node:child_process'
import { mkdtempSync, rmSync } from 'node:fs'
import { tmpdir } from 'node:os'
import { join } from 'node:path'
import { promisify } from 'node:util'
import { getOctokit } from '@actions/github'
import { expect, onTestFinished, test } from 'vitest'
import { startGitHub } from './github/index.js'
import { GIT_ENV } from './github/state/git-store.js'

const FILES = { 'README.md': 'Hello\n', 'old.txt': 'old\n', 'run.sh': { content: 'true\n', mode: '100755' } }
const inRepo = (fields) => `{ repository(owner: "acme", name: "app") { ${fields} } }`

async function setUp({ token: tokenOptions = {}, repo: repoOptions = {}, ...options } = {}) {
  const github = await startGitHub(options)
  onTestFinished(github.close)
  const repo = github.addRepo('Acme/App', { files: FILES, ...repoOptions })
  const token = github.addToken(tokenOptions)
  const octokit = getOctokit(token, { baseUrl: github.apiUrl })
  /** Refusals come back as replies. */
  const rest = (route, params = {}) =>
    octokit
      .request(route.replace('~', '/repos/{owner}/{repo}'), {
        ...(route.includes('~') && { owner: 'acme', repo: 'app' }),
        ...params,
      })
      .catch((error) => ({ ...error.response, status: error.status, message: error.message }))
  const graphql = async (query, variables?) =>
    (await rest('POST /graphql', { url: github.graphqlUrl, query, variables })).data
  return { github, repo, token, octokit, rest, graphql }
}

test('refuses and records what breaks the published contracts', async () => {
  const { github, repo, rest, graphql } = await setUp()
  repo.addIssue()
  const timeline = 'timelineItems(last: 1, itemTypes: CLOSED_EVENT) { totalCount }'
  const nested =
    'pullRequests(first: 100) { nodes { reviewThreads(first: 100) { nodes { comments(first: 100) { nodes { url } } } } } }'
  const cases = [
    [() => rest('GET ~/issues', { state: 'merged' }), /state must be equal to one of/],
    [() => rest('GET ~/issues', { label: 'bug' }), /additional properties.*label/],
    [() => rest('GET ~/issues', { assignee: 'reader' }), /not implement the parameter assignee/],
    [() => rest('POST ~/pulls', { head: 'fix' }), /required property 'base'/],
    [() => rest('GET ~/issues', { sort: 'comments' }), /not implement sort=comments/],
    [() => rest('POST ~/forks', { name: 'copy' }), /not implement the field name/],
    [() => rest('GET ~'), /not implement this route/],
    [() => graphql(inRepo('colour')), /Field 'colour' doesn't exist on type 'Repository'/],
    [() => graphql(inRepo('issues { nodes { number } }')), /must provide a `first` or `last`/],
    [() => graphql(inRepo('issues(first: 101) { nodes { number } }')), /101 records/],
    [() => graphql(inRepo('issues(first: 1, after: "x") { totalCount }')), /valid cursor/],
    [() => graphql(inRepo('issues(first: 1) { nodes { bodyUrl } }')), /not implement Issue.bodyUrl/],
    [() => graphql(inRepo('forks(isLocked: true) { totalCount }')), /not implement Repository.forks\(isLocked\)/],
    [() => graphql(inRepo('issues(filterBy: { createdBy: "a" }) { totalCount }')), /not implement filterBy.createdBy/],
    [() => graphql(inRepo('issues(orderBy: { field: COMMENTS, direction: ASC }) { totalCount }')), /order COMMENTS/],
    [() => graphql(inRepo(`issue(number: 1) { ${timeline} }`)), /not implement timeline items of CLOSED_EVENT/],
    [() => graphql(inRepo(`object(oid: "${repo.git('rev-parse', 'main:run.sh')}") { oid }`)), /is a blob/],
    [() => graphql(inRepo(nested)), /exceeds the maximum limit/],
  ]
  for (const [send, message] of cases) {
    const reply = await send()
    expect(reply.message ?? reply.errors[0].message).toMatch(message)
    expect(github.violations.splice(0)).toEqual([expect.stringMatching(message)])
  }
})

test('a write that is not served counts as a write and as a violation', async () => {
  const { github, repo, rest, graphql } = await setUp()
  const { nodeId } = repo.addPull()
  await rest('PUT ~/pulls/1/merge')
  await rest('PATCH ~/pulls/1', { state: 'closed' })
  await graphql(`mutation { mergePullRequest(input: { pullRequestId: "${nodeId}" }) { clientMutationId } }`)
  expect(github.violations).toEqual(Array(3).fill(expect.stringContaining('does not implement')))
  expect([github.writes.length, repo.item(1).state]).toEqual([3, 'open'])
})

test('enforces tokens and permissions, with partial GraphQL data', async () => {
  const permissions = { contents: 'read', 'pull-requests': 'read', statuses: 'read' }
  const { github, repo, token, rest, graphql } = await setUp({ token: { repos: ['acme/app'], permissions } })
  github.addRepo('acme/secret', { private: true })
  const pull = repo.addPull({ author: 'review-bot[bot]' })
  pull.checkRun({ name: 'test', conclusion: 'failure' })
  pull.status({ context: 'deploy', state: 'success' })
  const replies = [await rest('POST ~/forks'), await rest('GET ~/issues'), await rest('GET /repos/acme/secret/pulls')]
  expect(replies.map(({ status }) => status)).toEqual([403, 403, 404])
  const { data, errors } = await graphql(`{ viewer { login } repository(owner: "acme", name: "app") { viewerPermission
    pullRequest(number: 1) { author { __typename login } commits(last: 1) { nodes { commit {
      statusCheckRollup { contexts(first: 9) { nodes { ... on StatusContext { context } } } } } } } } } }`)
  expect(data).toMatchObject({
    viewer: { login: 'github-actions[bot]' },
    repository: { viewerPermission: null, pullRequest: { author: { __typename: 'Bot', login: 'review-bot' } } },
  })
  expect(JSON.stringify(data)).toContain('[null,{"context":"deploy"}]')
  expect(errors).toMatchObject([{ type: 'FORBIDDEN', message: 'Resource not accessible by integration' }])
  github.expireToken(token)
  expect([(await rest('GET ~/pulls')).status, github.violations]).toEqual([401, []])
})

test('reaches deep pages by cursor only, and cursors survive changes', async () => {
  const { repo, octokit, rest, graphql } = await setUp()
  for (let count = 0; count < 1150; count++) repo.addIssue({ createdAt: '2026-01-01' })
  expect((await rest('GET ~/issues', { per_page: 100, page: 11 })).status).toBe(422)
  const all = await octokit.paginate('GET /repos/acme/app/issues', { per_page: 100 })
  expect(new Set(all.map(({ number }) => number)).size).toBe(1150)
  const page = async (args) =>
    (
      await graphql(
        inRepo(`issues(states: OPEN, ${args}) { totalCount nodes { number } pageInfo { startCursor endCursor } }`),
      )
    ).data.repository.issues
  const [first, last] = [await page('first: 2'), await page('last: 2')]
  repo.item(2).state = 'closed'
  expect(await page(`first: 1, after: "${first.pageInfo.endCursor}"`)).toMatchObject({
    totalCount: 1149,
    nodes: [{ number: 3 }],
  })
  expect((await page(`last: 1, before: "${last.pageInfo.startCursor}"`)).nodes).toEqual([{ number: 1148 }])
})

test('builds real commits, and guards refs and pull requests', async () => {
  const { github, repo, rest } = await setUp({ repo: { allowDrafts: false } })
  const base = repo.sha()
  const expected = repo.commit('expected', { 'old.txt': null, 'ü b.txt': 'new\n', link: { symlink: 'run.sh' } })
  const entries = [
    { path: 'old.txt', mode: '100644', sha: null },
    { path: 'ü b.txt', mode: '100644', content: 'new\n' },
    { path: 'link', mode: '120000', sha: (await rest('POST ~/git/blobs', { content: 'run.sh' })).data.sha },
  ]
  const tree = (await rest('POST ~/git/trees', { base_tree: base, tree: entries })).data.sha
  expect(tree).toBe(repo.git('rev-parse', `${expected}^{tree}`))
  const { sha } = (await rest('POST ~/git/commits', { message: 'Fix', tree, parents: [base] })).data
  const racing = await Promise.all([1, 2].map(() => rest('POST ~/git/refs', { ref: 'refs/heads/fix/a', sha })))
  expect([repo.verified.has(sha), ...racing.map(({ status }) => status).sort()]).toEqual([true, 201, 422])

  const workflow = repo.commit('ci', { '.github/workflows/ci.yml': 'on: push\n' })
  repo.deleteBranch('ci')
  const fields = { title: 'Fix', head: 'fix/a', base: 'main' }
  expect((await rest('POST ~/pulls', fields)).data).toMatchObject({ number: 1, head: { sha } })
  const changed = (await rest('GET ~/pulls/1/files')).data.map(({ filename }) => filename)
  expect(changed).toEqual(['link', 'old.txt', 'ü b.txt'])
  for (const [route, params, message] of [
    ['POST ~/git/trees', { base_tree: tree, tree: [entries[0]] }, /BadObjectState/],
    ['POST ~/git/refs', { ref: 'refs/heads/ci', sha: workflow }, /not accessible/],
    ['PATCH ~/git/refs/{ref}', { ref: 'heads/fix/a', sha: expected }, /not a fast forward/],
    ['POST ~/pulls', fields, /already exists for Acme:fix\/a/],
    ['POST ~/pulls', { ...fields, draft: true }, /Draft pull requests/],
    ['POST ~/pulls', { ...fields, head: 'main' }, /No commits between/],
    ['POST ~/pulls', { ...fields, head: 'gone' }, /"field":"head"/],
    ['POST ~/pulls', { ...fields, body: 'x'.repeat(65_537) }, /too long/],
    ['POST ~/pulls/1/requested_reviewers', { reviewers: ['reader'] }, /only be requested from collaborators/],
    ['POST ~/forks', {}, /not accessible/],
  ]) {
    expect((await rest(route, params)).message).toMatch(message)
  }
  repo.allowActionsPrs = false
  expect((await rest('POST ~/pulls', fields)).message).toMatch(/not permitted to create or approve/)
  expect(repo.commit('fix/a', { more: '' })).toBe(repo.sha('refs/pull/1/head'))
  expect(github.violations).toEqual([])
})

test('forks late, and serves git to those who may have it', async () => {
  const { github, repo, token, rest } = await setUp({ token: { kind: 'user', login: 'reader' } })
  expect((await rest('POST ~/git/blobs', { content: '' })).status).toBe(404)
  expect((await rest('POST ~/forks')).status).toBe(202)
  const store = async () => (await rest('POST /repos/reader/app/git/blobs', { content: '' })).status
  expect([await store(), await store()]).toEqual([409, 201])
  const sha = github.repo('reader/app').commit('fix', { 'README.md': 'Hi\n' })
  expect((await rest('POST ~/pulls', { title: 'Fix', head: 'reader:fix', base: 'main' })).status).toBe(201)

  const cwd = mkdtempSync(join(tmpdir(), 'clone-'))
  onTestFinished(() => rmSync(cwd, { recursive: true }))
  const header = `http.extraHeader=Authorization: Basic ${btoa(`x-access-token:${token}`)}`
  const git = (...args) => promisify(execFile)('git', ['-c', header, ...args], { cwd, env: GIT_ENV })
  await git('init')
  await git('fetch', '--depth=1', `${repo.url}.git`, sha)
  expect((await git('show', `${sha}:README.md`)).stdout).toBe('Hi\n')
  await git('fetch', '--deepen=1', `${repo.url}.git`, 'refs/pull/1/head')
  await expect(git('push', `${repo.url}.git`, `${sha}:refs/heads/copy`)).rejects.toThrow(/denied to reader/)
  repo.private = true
  await expect(git('fetch', `${repo.url}.git`)).rejects.toThrow(/not found/)
  expect(github.violations).toEqual([])
  await expect(git('push', `${github.serverUrl}/reader/app.git`, `${sha}:refs/heads/copy`)).rejects.toThrow(/400/)
  expect(github.violations).toEqual([expect.stringContaining('not implement a push')])
  expect(github.writes.at(-1).operation).toBe('git-receive-pack')
})

test('keeps timelines, threads and logs, and has fewer fields on Enterprise Server', async () => {
  const { github, repo, rest, graphql } = await setUp({ enterprise: true })
  repo.addIssue({ body: 'Before' }).label('bug').edit({ body: 'After' })
  const pull = repo.addPull({ body: 'Fixes #1', files: { 'README.md': 'Hi\n' } })
  const thread = pull.thread({ path: 'README.md', body: 'Why?' })
  const job = pull.checkRun({ name: 'test', conclusion: 'failure', log: () => ['one\n', 'two\n'] })
  const { data } = await graphql(
    inRepo(`issue(number: 1) { userContentEdits(first: 9) { nodes { diff } }
      timelineItems(last: 9, itemTypes: LABELED_EVENT) { nodes { ... on LabeledEvent { actor { login } } } }
      closedByPullRequestsReferences(first: 9) { nodes { number } } }`),
  )
  expect(Object.values(data.repository.issue).map(({ nodes }) => nodes)).toEqual([
    [{ diff: 'After' }, { diff: 'Before' }],
    [{ actor: { login: 'maintainer' } }],
    [{ number: 2 }],
  ])
  await rest(`POST ~/pulls/2/comments/${thread.comments[0].id}/replies`, { body: 'Fixed.' })
  await graphql(`mutation Resolve { resolveReviewThread(input: { threadId: "${thread.nodeId}" }) { thread { id } } }`)
  expect([thread.isResolved, thread.comments[1].body, github.writes.length]).toEqual([true, 'Fixed.', 2])
  expect((await rest(`GET ~/actions/jobs/${job.id}/logs`)).data).toBe('one\ntwo\n')
  const { errors } = await graphql(inRepo('pullRequestCreationPolicy'))
  expect([errors[0].extensions.code, github.violations]).toEqual(['undefinedField', []])
  pull.merge()
  expect([repo.item(1).state, repo.file('main', 'README.md')]).toEqual(['closed', 'Hi\n'])
})

test('injects faults in the form that GitHub gives them', async () => {
  const { github, repo, rest, graphql } = await setUp()
  const issue = repo.addIssue()
  const faults = [
    { rateLimit: 'primary' },
    { rateLimit: 'primary' },
    { rateLimit: 'secondary', seconds: 3 },
    { drop: 'after' },
  ]
  github.intercept(() => faults.shift())
  expect(await graphql('{ viewer { login } }')).toMatchObject({ errors: [{ type: 'RATE_LIMITED' }] })
  expect(await rest('GET ~/pulls')).toMatchObject({ status: 403, headers: { 'x-ratelimit-remaining': '0' } })
  expect(await rest('GET ~/pulls')).toMatchObject({ status: 403, headers: { 'retry-after': '3' } })
  expect([(await rest('POST ~/issues/1/comments', { body: 'Hi' })).status, issue.comments.length]).toEqual([500, 1])
})
