import { mkdtempSync, rmSync, symlinkSync } from 'node:fs'
import { tmpdir } from 'node:os'
import { join } from 'node:path'
import { expect, onTestFinished, test } from 'vitest'
import { feedbackWorld, report } from '../feedback-builder/setup.js'
import { checkRequest } from '../stand-ins/github/rest/openapi.js'
import { call } from '../stand-ins/model/index.js'

const NOT_SAVED = 'State was not saved'
const PATHS = { v1: /^\/_apis\//, v2: /^\/twirp\// }

/** Each report costs one model call, until the cache remembers its verdict. */
async function cacheWorld(protocol) {
  const items = [report(1)]
  const verdict = () => call('verdict', { verdict: 'NEEDS-INFO', note: 'Vague.', slug: 'paging' })
  const world = await feedbackWorld({ items, scripts: { verdict } })
  // The library takes any other host for Enterprise Server, which has only v1.
  const server = protocol === 'v2' && {
    GITHUB_SERVER_URL: world.github.serverUrl.replace('127.0.0.1', 'github.localhost'),
  }
  async function run(env = {}) {
    const done = await world.run({}, { env: { ...world.cache.env(protocol), ...server, ...env } })
    const saved = !done.summary.includes(NOT_SAVED)
    return { status: done.outputs.status, paid: done.modelCalls.length > 0, saved, entries: world.cache.entries.length }
  }
  return { cache: world.cache, items, run }
}

test.each(['v1', 'v2'])(
  'cache %s carries state between runs, and ACTIONS_CACHE_MODE=read only reads it',
  async (protocol) => {
    const { cache, items, run } = await cacheWorld(protocol)
    const readOnly = { ACTIONS_CACHE_MODE: 'read' }
    expect(await run()).toEqual({ status: 'ok', paid: true, saved: true, entries: 1 })
    expect(await run(readOnly)).toMatchObject({ status: 'skipped', paid: false, entries: 1 })
    items.push(report(2, 'sorting is odd'))
    expect(await run(readOnly)).toEqual({ status: 'ok', paid: true, saved: false, entries: 1 })
    const calls = cache.requests.filter(({ path }) => !path.startsWith('/account/'))
    expect(calls.filter(({ path }) => !PATHS[protocol].test(path))).toEqual([])
  },
)

test('state is carried when RUNNER_TEMP lies behind a symlink', async () => {
  const folder = mkdtempSync(join(tmpdir(), 'linked-'))
  onTestFinished(() => rmSync(folder, { recursive: true }))
  symlinkSync(mkdtempSync(join(folder, 'disk-')), join(folder, 'temp'))
  const { run } = await cacheWorld('v1')
  await run({ RUNNER_TEMP: join(folder, 'temp') })
  expect(await run({ RUNNER_TEMP: join(folder, 'temp') })).toMatchObject({ status: 'skipped', paid: false })
})

// The library retries other failures for up to half a minute before it gives up in the same way.
test.each([
  ['v1', 500],
  ['v2', 429],
])('a cache %s that answers %i costs money, and the run goes on', async (protocol, status) => {
  const { cache, run } = await cacheWorld(protocol)
  cache.intercept(() => ({ status, body: { message: 'Unavailable', msg: 'Unavailable' } }))
  expect(await run()).toEqual({ status: 'ok', paid: true, saved: false, entries: 0 })
  expect(cache.requests).toHaveLength(2)
})

test("a REST request's path, query and body are held to the description of the server that gets it", () => {
  const sending =
    (name, { enterprise = false, params = {}, query = '', body = {} }) =>
    () => {
      const request = { params: { owner: 'acme', repo: 'api', ...params }, search: new URLSearchParams(query), body }
      checkRequest({ name: name.replace('~', '/repos/{owner}/{repo}'), route: {} }, enterprise, request)
    }
  for (const enterprise of [false, true]) {
    const params = { pull_number: 'undefined' }
    expect(sending('GET ~/pulls/{pull_number}', { enterprise, params })).toThrow('path/pull_number must be integer')
    expect(sending('GET ~/issues', { enterprise, query: 'state=merged' })).toThrow('query/state must be equal')
    expect(sending('POST ~/git/refs', { enterprise, body: { ref: 'a' } })).toThrow("required property 'sha'")
  }
  expect(sending('GET ~/stacks', {})).not.toThrow()
  expect(sending('GET ~/stacks', { enterprise: true })).toThrow("not in GitHub's API description")
})
