import { Refusal } from './errors.js'
import { formatTime, parseTime } from './time.js'

export function ordered(span) {
  if (span.end <= span.start) throw new Refusal(400, 'the end must be after the start')
  return span
}

export const parseSpan = (start, end) => ordered({ start: parseTime(start), end: parseTime(end) })

export const formatSpan = (span) => ({ ...span, start: formatTime(span.start), end: formatTime(span.end) })

export const byStart = (a, b) => a.start - b.start

export const overlaps = (a, b) => !(a.end <= b.start || b.end <= a.start)

export function gaps(window, spans) {
  const found = []
  let cursor = window.start
  for (const span of spans.filter((other) => overlaps(window, other)).sort(byStart)) {
    if (span.start > cursor) found.push({ start: cursor, end: span.start })
    cursor = span.end
  }
  if (cursor < window.end) found.push({ start: cursor, end: window.end })
  return found
}
