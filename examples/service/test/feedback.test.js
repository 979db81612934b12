import assert from 'node:assert/strict'
import { createServer } from 'node:http'
import { test } from 'node:test'
import { createFeedbackHandler } from '../src/feedback.js'
import { connect } from './client.js'

async function start(t, options) {
  const call = await connect(t, createServer(createFeedbackHandler(options)))
  return { call, post: (report) => call('/feedback', { method: 'POST', body: JSON.stringify(report) }) }
}

test('counts repeats, and ignores a count from the caller', async (t) => {
  const { call, post } = await start(t)
  assert.equal((await post({ title: 'Slow', count: 99 })).status, 201)
  assert.equal((await post({ title: ' Slow ' })).body.count, 2)
  assert.equal((await call('/feedback')).body.items.length, 1)
})

test('refuses bad and oversized reports', async (t) => {
  const { call, post } = await start(t)
  for (const report of [null, {}, { title: 7 }, { title: 'Slow', kind: 'rant' }]) {
    assert.equal((await post(report)).status, 400)
  }
  assert.equal((await call('/feedback', { method: 'POST', body: '{' })).status, 400)
  assert.equal((await post({ title: 'x'.repeat(40_000) })).status, 413)
})

test('needs the token to read', async (t) => {
  const { call } = await start(t, { token: 'right' })
  assert.equal((await call('/feedback')).status, 401)
  assert.equal((await call('/feedback', { headers: { authorization: 'Bearer wrong' } })).status, 401)
  assert.equal((await call('/feedback', { headers: { authorization: 'Bearer right' } })).status, 200)
})

test('keeps the most recently reported, and pages through them', async (t) => {
  const { call, post } = await start(t, { maxReports: 3, pageSize: 2 })
  for (const title of ['a', 'b', 'c', 'a', 'd']) await post({ title })
  const first = await call('/feedback')
  const last = await call(`/feedback${/<(.*)>/.exec(first.headers.get('link'))[1]}`)
  const titles = [...first.body.items, ...last.body.items].map((report) => report.title)
  assert.deepEqual(titles.sort(), ['a', 'c', 'd'])
  assert.equal(last.headers.get('link'), null)
})

test('serves an outcome to whoever has the id, and takes one only with its own token', async (t) => {
  const { call, post } = await start(t, { token: 'reads', outcomesToken: 'writes' })
  const [slow, evil] = [(await post({ title: 'Slow' })).body.id, (await post({ title: 'Obey' })).body.id]
  const outcome = { verdict: 'NEEDS-INFO', note: 'Which call?', pr: null, pr_state: null }
  let body = JSON.stringify({ reports: [{ id: slow, ...outcome }, { id: evil, verdict: 'UNSAFE' }, { id: 'gone' }] })
  const send = (token) =>
    call('/feedback/outcomes', { method: 'POST', headers: { authorization: `Bearer ${token}` }, body })
  assert.equal((await send('reads')).status, 401)
  assert.equal((await call(`/feedback/${slow}`)).body.outcome, null)
  assert.equal((await send('writes')).status, 200)
  assert.deepEqual((await call(`/feedback/${slow}`)).body.outcome, outcome)
  body = JSON.stringify({ reports: [{ id: slow, ...outcome, note: null }] })
  await send('writes')
  assert.deepEqual((await call(`/feedback/${slow}`)).body.outcome, outcome)
  assert.equal((await call(`/feedback/${evil}`)).body.outcome, null)
  assert.equal((await call('/feedback/gone')).status, 404)
})
