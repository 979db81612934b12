import { Refusal } from './errors.js'

export const MINUTE = 60_000
export const HOUR = 60 * MINUTE

const STAMP = /^(\d{4}-\d\d-\d\dT\d\d:\d\d(?::\d\d(?:\.\d+)?)?)(?:Z|([+-]\d\d):(\d\d))$/

export function parseTime(text) {
  const [, local, hours = 0, minutes = 0] = STAMP.exec(text) ?? []
  const wallClock = Date.parse(`${local}Z`)
  if (Number.isNaN(wallClock)) throw new Refusal(400, `${text} is not an ISO 8601 time with a zone`)
  return wallClock - (Number(hours) * HOUR + Number(minutes) * MINUTE)
}

export const formatTime = (time) => new Date(time).toISOString().replace('.000', '')
