import {
  buildClientSchema,
  executeSync,
  FieldsOnCorrectTypeRule,
  GraphQLError,
  getOperationAST,
  getVariableValues,
  parse,
  specifiedRules,
  validate,
} from 'graphql'
import { Refusal, unimplemented, Violation } from '../errors.js'
import { published } from '../published.js'
import { remember } from '../state/world.js'
import { checkTypes } from './checks.js'
import { gitTypes } from './git.js'
import { issueTypes } from './issue.js'
import { pullTypes } from './pull.js'
import { repositoryTypes } from './repository.js'
import { reviewTypes } from './review.js'
import { rootTypes } from './root.js'
import { costOf, implementedFields, knownFields } from './rules.js'
import { timelineTypes } from './timeline.js'

/** Resolvers by type and field. A type that is not here is a plain object, which must hold each field asked of it. */
const resolvers = {
  ...rootTypes,
  ...repositoryTypes,
  ...gitTypes,
  ...issueTypes,
  ...timelineTypes,
  ...pullTypes,
  ...reviewTypes,
  ...checkTypes,
}

const standardRules = specifiedRules.filter((rule) => rule !== FieldsOnCorrectTypeRule)
const [documents, verdicts] = [new Map(), new Map()]
let schema

function parsed(query: string) {
  return remember(documents, query, () => {
    try {
      return parse(query)
    } catch (error) {
      return new GraphQLError(error.message)
    }
  })
}

export function describeGraphql(body) {
  const document = parsed(body?.query)
  const operation = document instanceof Error ? undefined : getOperationAST(document, body.operationName)
  return { operation: operation?.name?.value ?? 'graphql', write: operation?.operation === 'mutation' }
}

function fieldResolver(source, args, context, { parentType, fieldName }) {
  const resolve = resolvers[parentType.name]?.[fieldName]
  if (resolve) return resolve(source, args, context)
  const value = source[fieldName]
  if (value === undefined || Object.keys(args).length > 0) throw unimplemented(`${parentType.name}.${fieldName}`)
  return typeof value === 'function' ? value() : value
}

function run(context, { query, variables = {}, operationName }) {
  const { enterprise, token } = context
  const document = parsed(query)
  if (document instanceof Error) return { errors: [document] }
  const rules = [...standardRules, knownFields(enterprise), implementedFields(resolvers)]
  const errors = remember(verdicts, `${enterprise} ${query}`, () => validate(schema, document, rules))
  if (errors.length > 0) return { errors }
  const operation = getOperationAST(document, operationName)
  if (!operation) return { errors: [new GraphQLError('An operation name is required')] }
  const values = getVariableValues(schema, operation.variableDefinitions ?? [], variables ?? {})
  if (values.errors) return values
  try {
    token.used.graphql += costOf(schema, document, operation, values.variableValues) - 1
  } catch (error) {
    return { errors: [new GraphQLError(error.message, { originalError: error })] }
  }
  const typeResolver = (node) => node.type
  return executeSync({
    schema,
    document,
    operationName,
    variableValues: variables,
    contextValue: context,
    fieldResolver,
    typeResolver,
  })
}

export function answerGraphql(context, body) {
  schema ??= buildClientSchema(published('graphql-schema/schema.json'), { assumeValid: true })
  const { data, errors } = run(context, body ?? {})
  const shaped = errors?.map((error) => {
    const cause = error.originalError
    const refused = cause instanceof Refusal
    if (!error.legitimate && (!refused || cause instanceof Violation)) context.violate(error.message)
    return {
      type: refused ? cause.type : undefined,
      ...error.toJSON(),
      ...(refused && cause.errors && { message: cause.errors[0].message }),
    }
  })
  return { status: 200, body: { data, errors: shaped } }
}
