import { describe, expect, it } from 'vitest'
import { testWorld } from '../support/test-world.js'
import { addBacklog, daysAgo } from './backlog.js'

const inputs = { mode: 'gh-triage', 'anthropic-api-key': '' }
const isList = ({ operation }) => operation === 'GET /repos/{owner}/{repo}/issues'
const problems = ({ errors }) => Object.fromEntries(errors.map(({ target, message }) => [target, message]))

describe('a long list', () => {
  it('is counted in full past the reach of page numbers, while it changes', async () => {
    const { repo, github, run } = await testWorld({ inputs, github: { latency: { perRequestMs: 5 } } })
    const items = addBacklog(repo, 3000)
    const sameSecond = daysAgo(200)
    for (let index = 0; index < 1200; index++) items.push(repo.addIssue({ updatedAt: sameSecond }))
    const closing = items.splice(0, 30)
    for (const item of closing) item.labels = ['closing']
    github.intercept((request) => {
      if (!isList(request) || closing.length === 0) return
      closing.pop().close()
      items[closing.length * 131].touch()
    })
    const done = await run()

    expect(done.outputs).toMatchObject({ status: 'ok', result: '' })
    const { total_open, by_label, stale } = done.result
    // One that closes meanwhile counts if it was seen first.
    expect(total_open - (by_label.closing ?? 0)).toBe(items.length)
    expect(by_label.bug).toBe(items.filter((item) => item.hasLabel('bug')).length)
    const listed = new Set(stale.map(({ number }) => number))
    expect(listed.size).toBe(stale.length)
    expect(
      items.filter(({ number, updatedAt }) => Date.parse(updatedAt) < daysAgo(7.01) && !listed.has(number)),
    ).toEqual([])
    expect(done.requests.length).toBeLessThanOrEqual(1.5 * 42)
    expect(github.peakConcurrency).toBeLessThanOrEqual(16)
    expect(Buffer.byteLength(done.summary)).toBeLessThan(1024 * 1024)
    expect(done.summary).toMatch(/further stale items left out[\s\S]*### Labels/)
  })

  it('loses nothing to a closed item where links hold only a page number', async () => {
    const { repo, github, run } = await testWorld({ inputs, github: { enterprise: true, offsetLinks: true } })
    const items = Array.from({ length: 350 }, (_, index) => repo.addIssue({ updatedAt: daysAgo(400 - index) }))
    let lists = 0
    github.intercept((request) => isList(request) && lists++ > 0 && void items[lists].close())
    expect((await run()).result.total_open).toBe(350)
  })
})

describe('a repo that cannot be read in full', () => {
  it('adds nothing, and is reported with its cause', async () => {
    const { repo, github, run } = await testWorld({ inputs, token: { repos: ['acme/api', 'acme/vault', 'acme/keep'] } })
    repo.addIssue({ updatedAt: daysAgo(9) })
    github.addRepo('other/unseen', { private: true })
    for (const name of ['acme/vault', 'acme/keep'])
      github.addRepo(name, { private: true }).addIssue({ labels: ['plan'] })
    github.repo('acme/vault').formerNames = ['acme/safe']
    addBacklog(github.addRepo('other/broken'), 150)
    github.intercept(({ query }) => query.has('after') && { status: 451, message: 'Repository access blocked' })

    const done = await run({ repos: 'acme/*, acme/safe, other/unseen, other/broken, nobody/*' })

    expect(problems(done)).toEqual({
      'acme/*': expect.stringContaining('2 private repos were left out, because acme/api is public'),
      'nobody/*': expect.stringContaining('no user or organisation named nobody'),
      'acme/safe': expect.stringContaining('acme/safe is private and acme/api is public'),
      'other/unseen': expect.stringContaining('the token cannot see it'),
      'other/broken': expect.stringContaining('Repository access blocked'),
    })
    expect(done.result).toMatchObject({ total_open: 1, stale: [{ repo: 'acme/api' }] })
    expect([done.exitCode, done.outputs.status, done.outputs.code]).toEqual([0, 'partial', 'TRIAGE_OK'])
    for (const text of [done.summary, done.outputs.message]) expect(text).toContain('These figures are incomplete')
    expect(JSON.stringify([done.summary, done.outputs, done.stdout])).not.toMatch(/vault|plan/)

    repo.private = true
    expect((await run({ repos: 'acme/*' })).result).toMatchObject({ total_open: 3, by_label: { plan: 2 } })
  })

  it('does not take down the repos that are asked about with it', async () => {
    const { repo, github, run } = await testWorld({ inputs })
    repo.addIssue()
    const timeout = { errors: [{ message: 'Something went wrong. This may be the result of a timeout.' }] }
    github.intercept(({ body }) => body?.query.includes('"huge"') && { status: 200, body: timeout })
    const done = await run({ repos: 'acme/huge, acme/api' })
    expect([Object.keys(problems(done)), done.result.total_open]).toEqual([['acme/huge'], 1])
  })

  it('fails the step when it is the only one, or when the token is bad', async () => {
    const { github, token, run } = await testWorld({ inputs, token: { permissions: { issues: 'read' } } })
    const halfBlind = await run()
    expect(problems(halfBlind)).toEqual({ 'acme/api': expect.stringContaining('"pull-requests: read"') })
    expect(halfBlind.outputs).toMatchObject({ status: 'failed', code: 'ERROR', 'total-open': '', notify: 'false' })

    github.expireToken(token)
    const expired = await run({ repos: 'acme/api, acme/web' })
    expect([expired.exitCode, expired.errors]).toMatchObject([1, [{ message: expect.stringContaining('expired') }]])
  })
})

describe('limits', () => {
  it('waits out primary and secondary rate limits', async () => {
    const { repo, github, run } = await testWorld({ inputs })
    addBacklog(repo, 150)
    const faults = [{ rateLimit: 'secondary' }, undefined, undefined, { rateLimit: 'primary' }]
    github.intercept(() => faults.shift())
    const done = await run()
    expect(done.outputs).toMatchObject({ status: 'ok', 'total-open': '150' })
    expect(done.requests.map(({ status }) => status)).toEqual([403, 200, 200, 403, 200])
  })

  it('reports the repos it has when a rate limit outlasts max-minutes, or the run is stopped', async () => {
    const { repo, github, run, start } = await testWorld({ inputs, token: { rateLimit: 3 } })
    repo.addIssue()
    addBacklog(github.addRepo('acme/big'), 450)
    const limited = await run({ repos: 'acme/*' })
    expect(problems(limited)).toEqual({ 'acme/big': expect.stringContaining('rate limit holds until') })
    expect(limited.outputs).toMatchObject({ status: 'partial', 'total-open': '1' })

    const action = start({ repos: 'acme/*', 'github-token': github.addToken() })
    github.intercept(({ query }) => query.get('page') === '3' && new Promise(() => action.child.kill('SIGINT')))
    const stopped = await action.finished
    expect(problems(stopped)).toEqual({ 'acme/big': expect.stringContaining('Stopped') })
    expect(stopped.outputs).toMatchObject({ status: 'partial', 'total-open': '1' })
  })
})
