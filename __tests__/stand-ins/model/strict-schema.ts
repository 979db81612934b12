const KEYWORDS = new Set(
  `$schema $defs definitions $ref type enum const anyOf allOf description title default properties required
   additionalProperties items minItems format pattern`.split(/\s+/),
)
const FORMATS = new Set('date-time time date duration email hostname uri ipv4 ipv6 uuid'.split(' '))
const MAX_OPTIONAL = 24
const MAX_UNIONS = 16

/** What keeps a request's strict schemas from compiling. The caps hold for all of them together. */
export function strictSchemaProblems(schemas: object[]) {
  const problems: string[] = []
  let optional = 0
  let unions = 0

  function visit(node, root, ancestors: object[]) {
    if (ancestors.includes(node)) return void problems.push('recursive schemas are not supported')
    for (const keyword of Object.keys(node)) {
      if (!KEYWORDS.has(keyword)) problems.push(`'${keyword}' is not supported`)
    }
    if (node.minItems > 1) problems.push("'minItems' other than 0 or 1 is not supported")
    if (node.format && !FORMATS.has(node.format)) problems.push(`format '${node.format}' is not supported`)
    if ([node.type].flat().includes('object') && node.additionalProperties !== false) {
      problems.push("'additionalProperties' must be false")
    }
    const children = [...(node.anyOf ?? []), ...(node.allOf ?? []), ...(node.items ? [node.items] : [])]
    for (const [name, property] of Object.entries<typeof node>(node.properties ?? {})) {
      if (!node.required?.includes(name)) optional++
      if (property.anyOf || Array.isArray(property.type)) unions++
      children.push(property)
    }
    if (node.$ref) {
      const [origin, ...steps] = node.$ref.split('/')
      const target = origin === '#' && steps.reduce((at, step) => at?.[step], root)
      if (target) children.push(target)
      else problems.push(`'${node.$ref}' cannot be resolved`)
    }
    for (const child of children) visit(child, root, [...ancestors, node])
  }

  for (const schema of schemas) visit(schema, schema, [])
  if (optional > MAX_OPTIONAL) problems.push(`${optional} optional parameters; the limit is ${MAX_OPTIONAL}`)
  if (unions > MAX_UNIONS) problems.push(`${unions} union-typed parameters; the limit is ${MAX_UNIONS}`)
  return problems.map((problem) => `strict schema: ${problem}`)
}
