import { expect, onTestFinished, test } from 'vitest'
import { startFeed } from './feed.js'

test('needs its token and pages by Link', async () => {
  const feed = await startFeed([1, 2], { token: 'secret', pageSize: 2 })
  onTestFinished(feed.close)
  const get = (url) => fetch(url, { headers: { authorization: 'Bearer secret' } })
  expect((await fetch(feed.url)).status).toBe(401)
  feed.items.push(3)
  const last = await get(/<(.*)>; rel="next"/.exec((await get(feed.url)).headers.get('link'))[1])
  expect([await last.json(), last.headers.get('link')]).toEqual([[3], null])
})

test.each([
  [{ status: 503 }, 503, 0],
  [{ status: 502, after: true }, 502, 1],
  [{ drop: 'before' }, 'dropped', 0],
  [{ drop: 'after' }, 'dropped', 1],
])('injects the fault %j', async (fault, outcome, effects) => {
  const handled = []
  const feed = await startFeed((request) => ({ status: 200, body: handled.push(request) }))
  onTestFinished(feed.close)
  const remove = feed.intercept(() => fault)
  const { status } = await fetch(feed.url).catch(() => ({ status: 'dropped' }))
  expect([status, handled.length]).toEqual([outcome, effects])
  remove()
  expect((await fetch(feed.url)).status).toBe(200)
})
