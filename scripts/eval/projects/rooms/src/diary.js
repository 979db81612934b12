import { Refusal } from './errors.js'
import { byStart, ordered, overlaps } from './spans.js'
import { HOUR } from './time.js'

const LONGEST = 8 * HOUR

export class Diary {
  bookings = new Map()
  closures = []

  get(id) {
    const booking = this.bookings.get(Number(id))
    if (!booking) throw new Refusal(404, `there is no booking ${id}`)
    return booking
  }

  list({ room }) {
    return [...this.bookings.values()].filter((booking) => !room || booking.room === room).sort(byStart)
  }

  busy(room) {
    return [...this.list({ room }), ...this.closures.filter((closure) => closure.room === room)]
  }

  close(room, span) {
    this.closures.push({ room, ...span })
  }

  book(room, span, owner) {
    const booking = { id: this.bookings.size + 1, room, owner, ...span }
    this.check(booking)
    this.bookings.set(booking.id, booking)
    return booking
  }

  move(id, times, user) {
    const booking = Object.assign(this.owned(id, user), times)
    this.check(booking, booking)
    return booking
  }

  cancel(id, user) {
    this.bookings.delete(this.owned(id, user).id)
  }

  owned(id, user) {
    const booking = this.get(id)
    if (booking.owner !== user) throw new Refusal(403, 'only its owner may do that')
    return booking
  }

  check(booking, replaced) {
    const { start, end } = ordered(booking)
    if (end - start > LONGEST) throw new Refusal(400, 'a booking lasts at most eight hours')
    const taken = this.busy(booking.room).some((other) => other !== replaced && overlaps(other, booking))
    if (taken) throw new Refusal(409, 'the room is taken')
  }
}
