import { Diary } from './diary.js'
import { Refusal } from './errors.js'
import { page, parseQuery } from './query.js'
import { findRoom, listRooms } from './rooms.js'
import { formatSpan, gaps, parseSpan } from './spans.js'
import { parseTime } from './time.js'

export function createApp() {
  const diary = new Diary()
  const routes = {
    'GET /rooms': ({ query }) => [200, listRooms(query)],
    'GET /rooms/:id/free': ({ id, query }) => {
      const free = gaps(parseSpan(query.from, query.to), diary.busy(findRoom(id).id))
      return [200, free.map(formatSpan)]
    },
    'POST /rooms/:id/closures': ({ id, body, user }) => {
      if (user !== 'facilities') throw new Refusal(403, 'only facilities may close a room')
      diary.close(findRoom(id).id, parseSpan(body.start, body.end))
      return [204]
    },
    'GET /bookings': ({ query }) => [200, page(diary.list(query), query).map(formatSpan)],
    'POST /bookings': ({ body, user }) => {
      const booking = diary.book(findRoom(body.room).id, parseSpan(body.start, body.end), user)
      return [201, formatSpan(booking)]
    },
    'GET /bookings/:id': ({ id }) => [200, formatSpan(diary.get(id))],
    'PATCH /bookings/:id': ({ id, body, user }) => {
      const given = ['start', 'end'].filter((name) => name in body)
      const times = Object.fromEntries(given.map((name) => [name, parseTime(body[name])]))
      return [200, formatSpan(diary.move(id, times, user))]
    },
    'DELETE /bookings/:id': ({ id, user }) => {
      diary.cancel(id, user)
      return [204]
    },
  }

  return function handle(method, url, user, body = {}) {
    const { pathname, searchParams } = new URL(url, 'http://localhost')
    const parts = pathname.split('/')
    const route = routes[`${method} ${parts.map((part, index) => (index === 2 ? ':id' : part)).join('/')}`]
    try {
      if (!user) throw new Refusal(401, 'sign in first')
      if (!route) throw new Refusal(404, 'there is no such route')
      const [status, answer] = route({ id: parts[2], query: parseQuery(searchParams), body, user })
      return { status, body: answer }
    } catch (error) {
      if (!(error instanceof Refusal)) throw error
      return { status: error.status, body: { error: error.message } }
    }
  }
}
