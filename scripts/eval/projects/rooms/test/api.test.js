import assert from 'node:assert/strict'
import { test } from 'node:test'
import { createApp } from '../src/app.js'

const span = (from, to) => ({ start: `2027-03-01T${from}:00Z`, end: `2027-03-01T${to}:00Z` })
const book = (call, from, to) => call('POST', '/bookings', 'sales', { room: 'attic', ...span(from, to) })

test('books a free room and refuses a taken one', () => {
  const call = createApp()
  assert.equal(book(call, '09:00', '10:00').status, 201)
  assert.equal(book(call, '09:30', '10:30').status, 409)
  assert.equal(call('GET', '/bookings', 'sales').body.length, 1)
})

test('shows the time around a booking as free', () => {
  const call = createApp()
  book(call, '09:00', '10:00')
  const { body } = call('GET', '/rooms/attic/free?from=2027-03-01T08:00Z&to=2027-03-01T12:00Z', 'sales')
  assert.deepEqual(body, [span('08:00', '09:00'), span('10:00', '12:00')])
})

test('only the owner moves or cancels', () => {
  const call = createApp()
  const path = `/bookings/${book(call, '09:00', '10:00').body.id}`
  assert.equal(call('DELETE', path, 'legal').status, 403)
  assert.equal(call('PATCH', path, 'legal', span('09:30', '11:00')).status, 403)
  assert.equal(call('PATCH', path, 'sales', span('09:30', '11:00')).status, 200)
  assert.equal(call('GET', path, 'sales').body.end, '2027-03-01T11:00:00Z')
  assert.equal(call('DELETE', path, 'sales').status, 204)
})
