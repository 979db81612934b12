import { fold } from '../values.js'

/** The names that tools give each part of a report, as `fold` spells them. The first that is present wins. */
export const NAMES = {
  // Stored keys were made from `id`, `title` and `body`, so these lists must not change. Add names to `otherId` or
  // `otherBody`.
  id: ['id', 'uuid', 'feedbackid'],
  title: ['title', 'summary', 'subject'],
  body: ['body', 'description', 'message', 'details', 'text'],
  otherId: ['issuekey', 'issueid', 'ticketid', 'reportid'],
  otherBody: ['feedback', 'comment', 'content'],
  kind: ['kind', 'type', 'category', 'issuetype'],
  labels: ['labels', 'tags'],
  endpoint: ['endpoint', 'path', 'route', 'operation'],
  expected: ['expected'],
  actual: ['actual'],
  example: ['request', 'example', 'payload'],
  count: ['count', 'votes', 'occurrences'],
  reporter: ['agent', 'agentid', 'client', 'useragent', 'reporter', 'author', 'user'],
  created: ['createdat', 'timestamp', 'ts', 'created', 'date'],
  status: ['status', 'state'],
}

export const TEXT_NAMES = [...NAMES.title, ...NAMES.body, ...NAMES.otherBody]

/** Where JSON:API, Jira, GraphQL and Elasticsearch put an item's own fields. */
const INNER = ['attributes', 'fields', 'node', 'source']

export type Fields = Map<string, unknown>

/** An object's values under folded names. Null or blank is absent, and anything but an object has no fields. */
export function fieldsOf(value: unknown): Fields {
  const fields: Fields = new Map()
  if (!isObject(value)) return fields
  for (const [name, item] of Object.entries(value).reverse()) {
    if (item !== null && !(typeof item === 'string' && !item.trim())) fields.set(fold(name), item)
  }
  return fields
}

/** The fields of a report, wherever its item keeps them. */
export function reportFields(item: unknown): Fields {
  const outer = fieldsOf(item)
  if (hasText(outer)) return outer
  const inner = INNER.map((name) => fieldsOf(outer.get(name))).find(hasText)
  // The outer `type` of JSON:API names the resource, and would hide the report's `category`.
  if (inner) outer.delete('type')
  return new Map([...outer, ...(inner ?? [])])
}

export function hasText(fields: Fields): boolean {
  return TEXT_NAMES.some((name) => fields.has(name))
}

export function isObject(value: unknown): value is Record<string, unknown> {
  return typeof value === 'object' && value !== null && !Array.isArray(value)
}

export function first(fields: Fields, names: string[]): unknown {
  return fields.get(names.find((name) => fields.has(name)) ?? '')
}

export function asText(value: unknown): string | undefined {
  return typeof value === 'string' ? value.trim() : JSON.stringify(value)
}

/** A word or a number, which tools often wrap: `{ "name": "Done" }`, `{ "votes": 3 }`. */
export function asWord(value: unknown): string | undefined {
  return asText(first(fieldsOf(value), ['name', 'displayname', 'login', 'value', 'votes', 'totalcount']) ?? value)
}

/** A list, bare or as a GraphQL connection. */
export function asList(value: unknown): unknown[] {
  const list = isObject(value) ? value.nodes : value
  return Array.isArray(list) ? list : []
}
