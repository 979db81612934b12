import { Ajv } from 'ajv'
import { unimplemented, Violation } from '../errors.js'
import { published } from '../published.js'
import { remember } from '../state/world.js'

/** For Enterprise Server, the oldest version that GitHub still describes. */
const describedIn = (enterprise: boolean) => `openapi/generated/${enterprise ? 'ghes-3.17' : 'api.github.com'}.json`
const settings = { strict: false, validateFormats: false, validateSchema: false, meta: false }
const forBodies = new Ajv(settings)
const forQueries = new Ajv({ ...settings, coerceTypes: true, useDefaults: true })
const contracts = new Map()

function inline(node, components) {
  if (Array.isArray(node)) return node.map((item) => inline(item, components))
  if (!node || typeof node !== 'object') return node
  if (node.$ref) {
    const [, , section, name] = node.$ref.split('/')
    return inline(components[section][name], components)
  }
  const entries = Object.entries(node).filter(([key]) => key !== 'nullable' || node.type)
  const schema = Object.fromEntries(entries.map(([key, value]) => [key, inline(value, components)]))
  // GitHub ignores a field that it does not know, which would hide a misspelling.
  return schema.type === 'object' && schema.properties ? { additionalProperties: false, ...schema } : schema
}

function compile(file: string, route: string) {
  const { paths, components } = published(file)
  const [method, path] = route.split(' ')
  const operation = paths[path]?.[method.toLowerCase()]
  if (!operation) throw new Violation(404, `${route} is not in GitHub's API description`)
  const parametersIn = (place: string) => {
    const parameters = inline(operation.parameters ?? [], components).filter((parameter) => parameter.in === place)
    const properties = Object.fromEntries(parameters.map(({ name, schema }) => [name, schema]))
    const required = parameters.filter((parameter) => parameter.required).map(({ name }) => name)
    return forQueries.compile({ type: 'object', properties, required, additionalProperties: false })
  }
  const body = operation.requestBody?.content['application/json'].schema
  return {
    path: parametersIn('path'),
    query: parametersIn('query'),
    body: forBodies.compile(body ? inline(body, components) : { type: 'object', maxProperties: 0 }),
  }
}

function check(validate, value, where: string) {
  if (validate(value)) return
  const problems = validate.errors.map((e) => `${where}${e.instancePath} ${e.message} ${JSON.stringify(e.params)}`)
  throw new Violation(422, `Invalid request.\n\n${problems.join('\n')}`)
}

/** Checks a request against its route's description, and returns the query typed and with its defaults. */
export function checkRequest({ name, route }, enterprise: boolean, { params, search, body }) {
  const file = describedIn(enterprise)
  const contract = remember(contracts, `${file} ${name}`, () => compile(file, name))
  const query = Object.fromEntries(search)
  // The cursor in a Link header is not part of the description.
  const after = route.query?.includes('after') ? query.after : undefined
  if (after) delete query.after
  check(contract.path, { ...params }, 'path')
  check(contract.query, query, 'query')
  check(contract.body, body, 'body')
  const ignored = [...search.keys()].find((key) => !['page', 'per_page', ...(route.query ?? [])].includes(key))
  if (ignored) throw unimplemented(`the parameter ${ignored}`)
  const dropped = route.body && Object.keys(body).find((key) => !route.body.includes(key))
  if (dropped) throw unimplemented(`the field ${dropped}`)
  return { ...query, after }
}
