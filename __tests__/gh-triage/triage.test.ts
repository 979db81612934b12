import { describe, expect, it } from 'vitest'
import { testWorld } from '../support/test-world.js'
import { daysAgo } from './backlog.js'

const inputs = { mode: 'gh-triage', 'anthropic-api-key': '' }
const aged = (days, fields = {}) => ({ updatedAt: daysAgo(days), ...fields })
const staleDays = ({ result }) =>
  Object.fromEntries(result.stale.map((entry) => [entry.title, Math.round(entry.days_since_update)]))

describe('gh-triage', () => {
  it.each([false, true])(
    'digests repos of several owners, reading only (Enterprise Server: %s)',
    async (enterprise) => {
      const permissions = { issues: 'read', 'pull-requests': 'read' } as const
      const { github, repo, cache, run } = await testWorld({ inputs, github: { enterprise }, token: { permissions } })
      const issue = repo.addIssue(aged(10.5, { title: 'Old bug', labels: ['bug', 'api'] }))
      repo.addIssue(aged(1, { title: 'Old but discussed', labels: ['bug'], createdAt: daysAgo(400) }))
      repo.addIssue(aged(6.9))
      repo.addIssue(aged(50, { labels: ['bug'], state: 'closed' }))
      const client = github.addRepo('Client/Site', { formerNames: ['client/www'], hasIssuesEnabled: false })
      const pull = client.addPull(aged(100, { title: 'Old draft', draft: true }))
      github.addRepo('client/quiet')
      github.addRepo('client/attic', { archived: true }).addIssue(aged(900))

      const done = await run({ repos: `ACME/api - the API\n- ${repo.url}\nclient/www, client/*\nclient/site` })

      expect(done.result).toEqual({
        total_open: 4,
        by_label: { bug: 2, api: 1 },
        stale: [
          { repo: 'Client/Site', number: 1, title: 'Old draft', kind: 'pr', html_url: pull.url, labels: [] },
          { repo: 'acme/api', number: 1, title: 'Old bug', kind: 'issue', html_url: issue.url, labels: ['bug', 'api'] },
        ].map((entry, index) => ({ ...entry, days_since_update: expect.closeTo([100, 10.5][index], 2) })),
      })
      const [older, newer] = done.result.stale.map((entry) => entry.days_since_update * 86_400_000)
      expect(older - newer).toBeCloseTo(Date.parse(issue.updatedAt) - Date.parse(pull.updatedAt), 1)
      expect(JSON.parse(done.outputs.result)).toEqual(done.result)
      expect(done.outputs).toMatchObject({ status: 'ok', code: 'TRIAGE_OK', errors: '[]', 'cost-usd': '0' })
      expect(done.outputs).toMatchObject({ 'total-open': '4', 'stale-count': '2', notify: 'true' })
      expect(done.outputs.message.split('\n')).toEqual([
        '*gh-triage* - 4 open items in 3 repos, 2 stale.',
        `- 100 days: Old draft ${pull.url}`,
        `- 10 days: Old bug ${issue.url}`,
      ])
      for (const line of [
        '| **All** | **3** | **1** | **1** | **1** | **2** |',
        `| [acme/api](${repo.url}) | 3 | 0 | 1 | 0 | 1 | [10 days](${issue.url}) |`,
        `| [Client/Site#1](${pull.url}) | PR | Old draft |`,
        '2 items have no label.',
        'x-axis ["bug (2)", "api (1)"]',
        'bar [2, 1, 0, 1, 0, 0]',
      ]) {
        expect(done.summary).toContain(line)
      }
      // One request for the owner, one for the counts, and one for each repo that has anything open.
      expect(done.requests.map(({ kind }) => kind)).toEqual(['graphql', 'graphql', 'rest', 'rest'])
      expect([done.exitCode, done.writes, done.modelCalls, cache.requests]).toEqual([0, [], [], []])
    },
  )

  it('reads its own repo by default, where stale-days and exempt-labels change only what is stale', async () => {
    const { repo, run } = await testWorld({ inputs })
    const empty = await run()
    expect(empty.outputs).toMatchObject({ status: 'ok', 'total-open': '0', 'stale-count': '0', notify: 'false' })
    expect(empty.summary).toContain('Nothing is open in acme/api.')

    repo.addIssue(aged(29))
    repo.addIssue(aged(90, { labels: ['On Hold', 'bug'] }))
    repo.addPull(aged(90, { labels: ['pinned'] }))
    const done = await run({ 'stale-days': 30, 'exempt-labels': 'on hold, pinned' })
    expect(done.result).toEqual({ total_open: 3, by_label: { 'On Hold': 1, bug: 1, pinned: 1 }, stale: [] })
    expect(done.outputs.notify).toBe('false')
    expect(done.summary).toContain('no update for over 30 days. 2 items are exempt')
  })

  it.each([
    [{ repos: 'widgets', 'stale-days': 0, 'ignore-bot-activity': 'maybe' }],
    [{ repos: '# none yet', 'stale-days': 1.5 }],
    [{ 'github-token': '', 'stale-days': -3 }],
  ])('refuses %j before any request', async (bad) => {
    const done = await (await testWorld({ inputs })).run(bad)
    expect(done.errors.map(({ target }) => target)).toEqual(Object.keys(bad))
    expect([done.exitCode, done.requests, done.result]).toEqual([1, [], { total_open: 0, by_label: {}, stale: [] }])
  })

  it('counts any label, and keeps titles and labels as text', async () => {
    const { repo, run } = await testWorld({ inputs })
    const secret = `ghp_${'a1'.repeat(18)}`
    const odd = ['__proto__', 'constructor', 'toString', '42', 'a|b', '@team "x"]', '```']
    const labels = [...odd, ...Array.from({ length: 120 }, (_, index) => `area ${index}`)]
    const title = '@maintainer fixes #1 | <img src=x> ![a](b) <!-- aeon-work:{} --> <!here> ##[error]x'
    repo.addIssue(aged(30, { title, labels }))
    repo.addIssue(aged(20, { title: `::error::\u202e${secret} of me@corp.io`, labels: [...odd, secret] }))

    const done = await run()

    const counts = new Map(Object.entries(done.result.by_label))
    expect(counts).toEqual(new Map([...labels, '[redacted]'].map((name) => [name, odd.includes(name) ? 2 : 1])))
    expect(done.result.stale).toMatchObject([{ title, labels }, { title: '::error::[redacted] of xx@xxxx.xx' }])
    for (const text of [done.summary, done.outputs.message, done.stdout]) {
      expect(text).not.toMatch(/@maintainer|fixes #1|<!--|<!here|##\[|^::error|me@corp|\u202e|ghp_/m)
    }
    expect(done.summary).not.toMatch(/<img|!\[a\]|a\|b/)
    expect(done.summary.match(/^`{3,}.*/gm)).toEqual(['```mermaid', '```', '```mermaid', '```'])
  })

  it('goes by the last activity of a person with ignore-bot-activity', async () => {
    const { repo, github, run } = await testWorld({ inputs, repo: { files: { 'a.txt': 'a' } } })
    const bot = (days) => ({ actor: 'stale[bot]', at: daysAgo(days) })
    const person = (days, actor = 'reader') => ({ actor, at: daysAgo(days) })
    const cases = {
      'labelled by a bot': (item) => item.comment('Any news?', person(30)) && item.label('stale', bot(1)),
      'labelled by a bot long ago': (item) => item.label('stale', bot(20)),
      'labelled by a person': (item) => item.label('bug', person(2)).comment('Noted', bot(1)),
      'edited by a person': (item) => item.edit({ body: 'More' }, person(2)).label('stale', bot(1)),
      'comment edited by a bot': (item) =>
        item.comment('Status', bot(90)).edit('New', bot(1)) && item.touch(daysAgo(1)),
      'answered by a machine user': (item) => item.comment('Hello', person(1, 'review-bot')),
      'answered by a deleted account': (item) => item.comment('Hi', person(2, null)) && item.label('stale', bot(1)),
      'updated without an event': (item) => item.touch(daysAgo(1)),
      'buried by a bot': (item) => {
        item.comment('Ping', person(40))
        for (let index = 0; index < 250; index++) item.comment('Still failing', bot(30 - index / 10))
      },
    }
    const old = (title) => ({ title, createdAt: daysAgo(100) })
    for (const [title, act] of Object.entries(cases)) act(repo.addIssue(old(title)))
    for (const [title, author] of [
      ['pushed by a person', 'reader'],
      ['pushed by a bot', 'renovate[bot]'],
    ]) {
      const pull = repo.addPull({ ...old(title), files: { 'a.txt': 'b' } })
      repo.commit(pull.head, { 'a.txt': 'c' }, { author, date: daysAgo(2) })
      pull.comment('Coverage', bot(1))
    }
    const reviewed = repo.addPull(old('reviewed by a person'))
    reviewed.review({ author: 'reader', at: daysAgo(12) })
    reviewed.review({ author: 'coderabbitai[bot]', at: daysAgo(1) })

    const plain = await run()
    // A query for many timelines can be too much for GitHub.
    const tooHeavy = {
      errors: [{ type: 'RESOURCE_LIMITS_EXCEEDED', message: 'Resource limits for this query exceeded.' }],
    }
    github.intercept(({ body }) => body?.variables.ids?.length > 5 && { status: 200, body: tooHeavy })
    const ignoring = { 'ignore-bot-activity': true, 'allowed-bots': 'review-bot' }
    const done = await run(ignoring)

    expect(staleDays(plain)).toEqual({ 'labelled by a bot long ago': 20 })
    expect(staleDays(done)).toEqual({
      'labelled by a bot': 30,
      'labelled by a bot long ago': 100,
      'comment edited by a bot': 100,
      'answered by a machine user': 100,
      'buried by a bot': 40,
      'pushed by a bot': 100,
      'reviewed by a person': 12,
    })
    expect({ ...done.result, stale: [] }).toEqual({ ...plain.result, stale: [] })

    const token = github.addToken({ permissions: { issues: 'read', 'pull-requests': 'read' } })
    const refused = await run({ ...ignoring, 'github-token': token })
    expect(refused.errors).toEqual([{ target: 'acme/api', message: expect.stringContaining('"contents: read"') }])
  })
})

it("a bot's edit of its old comment or review does not keep a busy, abandoned pull request fresh", async () => {
  const { repo, run } = await testWorld({ inputs })
  for (const kind of ['comment', 'review']) {
    const pull = repo.addPull({ title: kind, createdAt: daysAgo(120) })
    const said = { author: 'coverage[bot]', at: daysAgo(119) }
    const report = kind === 'comment' ? pull.comment('80%', said) : pull.review({ body: '80%', ...said })
    for (let n = 0; n < 12; n++) pull.comment('A remark', { at: daysAgo(100 - n) })
    report.edit('81%', { at: daysAgo(1) })
    pull.touch(daysAgo(1))
  }
  expect(staleDays(await run({ 'ignore-bot-activity': true, 'stale-days': 30 }))).toEqual({ comment: 89, review: 89 })
})
