import assert from 'node:assert/strict'
import { test } from 'node:test'
import { createApp } from '../src/app.js'
import { sampleRuns } from '../src/runs.js'
import { connect } from './client.js'

const ids = ({ body }) => body.runs.map((run) => run.id)

test('lists runs by limit, offset and status', async (t) => {
  const call = await connect(t, createApp({ runs: sampleRuns(6) }))
  assert.equal((await call('/runs')).body.total, 6)
  assert.deepEqual(ids(await call('/runs?limit=2')), [1, 2])
  assert.deepEqual(ids(await call('/runs?offset=4')), [5, 6])
  assert.deepEqual(ids(await call('/runs?status=failed')), [2, 6])
})

test('refuses a bad query', async (t) => {
  const call = await connect(t, createApp())
  for (const query of ['limit=0', 'limit=101', 'offset=-1', 'status=lost']) {
    assert.equal((await call(`/runs?${query}`)).status, 400, query)
  }
})

test('cancels a run only while it is going', async (t) => {
  const call = await connect(t, createApp())
  assert.equal((await call('/runs/3/cancel', { method: 'POST' })).status, 200)
  assert.equal((await call('/runs/3')).body.status, 'cancelled')
  assert.equal((await call('/runs/3/cancel', { method: 'POST' })).status, 409)
  assert.equal((await call('/runs/999')).status, 404)
})

test('limits the rate of requests', async (t) => {
  const call = await connect(t, createApp({ requestsPerMinute: 1 }))
  assert.equal((await call('/feedback')).status, 200)
  assert.equal((await call('/feedback')).status, 429)
})
