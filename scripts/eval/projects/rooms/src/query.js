import { Refusal } from './errors.js'

const COUNTS = ['seats', 'offset', 'limit']

function parseValue(name, text) {
  if (!COUNTS.includes(name)) return text
  if (!/^\d+$/.test(text)) throw new Refusal(400, `${name} must be a whole number`)
  return Number(text)
}

export const parseQuery = (params) =>
  Object.fromEntries([...params].map(([name, text]) => [name, parseValue(name, text)]))

export const page = (items, { offset = 0, limit = 50 }) => items.slice(offset, offset + limit)
