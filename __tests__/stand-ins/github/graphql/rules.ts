import { GraphQLError, getArgumentValues, getNamedType, isAbstractType, Kind } from 'graphql'
import { Violation } from '../errors.js'

const MOST_NODES = 500_000
const NOT_IN_ENTERPRISE = [
  'Repository.hasPullRequestsEnabled',
  'Repository.pullRequestCreationPolicy',
  'Issue.issueType',
]

/** Refuses, in GitHub's words, the fields that do not exist. */
export const knownFields = (enterprise: boolean) => (validation) => ({
  Field(node) {
    const [typeName, fieldName] = [validation.getParentType()?.name, node.name.value]
    const inSchema = Boolean(validation.getFieldDef())
    if (!typeName || (inSchema && !(enterprise && NOT_IN_ENTERPRISE.includes(`${typeName}.${fieldName}`)))) return
    const extensions = { code: 'undefinedField', typeName, fieldName }
    const error = new GraphQLError(`Field '${fieldName}' doesn't exist on type '${typeName}'`, {
      nodes: node,
      extensions,
    })
    // Asking is the only way for a client to learn what a server's version has.
    validation.reportError(Object.assign(error, { legitimate: inSchema }))
    return false
  },
})

/** Refuses what has no resolver, even where today's data would never reach it. */
export const implementedFields = (resolvers) => (validation) => ({
  Field(node) {
    const [parent, name] = [validation.getParentType(), node.name.value]
    if (!validation.getFieldDef() || name.startsWith('__')) return
    const types = isAbstractType(parent) ? validation.getSchema().getPossibleTypes(parent) : [parent]
    for (const type of types.filter((type) => resolvers[type.name])) {
      const resolve = resolvers[type.name][name]
      const argument = node.arguments?.find((argument) => !resolve?.takes?.includes(argument.name.value))
      if (resolve && !argument) continue
      const what = `${type.name}.${name}${resolve ? `(${argument.name.value})` : ''}`
      return validation.reportError(new GraphQLError(`The stand-in does not implement ${what}`, { nodes: node }))
    }
  },
})

function pageSize(name: string, { first = null, last = null }, listed: boolean) {
  const refuse = (type: string, message: string) => new Violation(200, message, type)
  const size = first ?? last
  if (first !== null && last !== null) {
    throw refuse(
      'INVALID_PAGINATION',
      `Passing both \`first\` and \`last\` to paginate the \`${name}\` connection is not supported.`,
    )
  }
  if (size === null && listed) {
    const message = `You must provide a \`first\` or \`last\` value to properly paginate the \`${name}\` connection.`
    throw refuse('MISSING_PAGINATION_BOUNDARIES', message)
  }
  if (size !== null && (size < 1 || size > 100)) {
    throw refuse(
      'EXCESSIVE_PAGINATION',
      `Requesting ${size} records on the \`${name}\` connection is outside the limit of 1 to 100.`,
    )
  }
  return size ?? 1
}

/** Demands a page size on every connection, and works out the query's nodes and points as GitHub does. */
export function costOf(schema, document, operation, variables) {
  const fieldsOf = (type, selectionSet) =>
    (selectionSet?.selections ?? []).flatMap((node) => {
      if (node.kind === Kind.FIELD) return [{ node, field: type.getFields?.()[node.name.value] }]
      const named = ({ kind, name }) => kind === Kind.FRAGMENT_DEFINITION && name.value === node.name.value
      const { typeCondition, selectionSet } =
        node.kind === Kind.INLINE_FRAGMENT ? node : document.definitions.find(named)
      return fieldsOf(typeCondition ? schema.getType(typeCondition.name.value) : type, selectionSet)
    })
  let [nodeCount, fetches] = [0, 0]

  function walk(fields, times: number) {
    for (const { node, field } of fields.filter(({ field }) => field)) {
      const type = getNamedType(field.type)
      const children = fieldsOf(type, node.selectionSet)
      let size = 1
      if (type.name.endsWith('Connection')) {
        const listed = children.some((child) => ['nodes', 'edges'].includes(child.node.name.value))
        size = pageSize(field.name, getArgumentValues(field, node, variables), listed)
        fetches += times
        nodeCount += times * size
      }
      walk(children, times * size)
    }
  }
  walk(fieldsOf(schema.getRootType(operation.operation), operation.selectionSet), 1)

  if (nodeCount > MOST_NODES) {
    const message = `This query requests up to ${nodeCount} possible nodes which exceeds the maximum limit of 500,000.`
    throw new Violation(200, message, 'MAX_NODE_LIMIT_EXCEEDED')
  }
  return Math.max(Math.round(fetches / 100), 1)
}
