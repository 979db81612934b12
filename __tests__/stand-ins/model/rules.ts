import { blocksOf, listOf, type ModelRequest, type Prompt, tokensIn } from './request.js'

const FIELDS = `max_tokens messages model cache_control container diagnostics inference_geo metadata output_config
  service_tier speed stop_sequences stream system thinking tool_choice tools`.split(/\s+/)
const EFFORTS = ['low', 'medium', 'high', 'xhigh', 'max']
const API_VERSION = '2026-10-21'
const MAX_OUTPUT_TOKENS = 128_000
const MAX_BREAKPOINTS = 4
const IMAGE_STARTS = { 'image/png': 'iVBORw0KGg', 'image/jpeg': '/9j/', 'image/gif': 'R0lGOD', 'image/webp': 'UklGR' }

const hasLoneSurrogate = (value): boolean =>
  typeof value === 'string' ? /\p{Surrogate}/u.test(value) : Object.values(value ?? {}).some(hasLoneSurrogate)

function* parameterProblems({ body, headers }: ModelRequest) {
  if (headers['anthropic-version'] !== API_VERSION) yield `anthropic-version: must be ${API_VERSION}`
  if (hasLoneSurrogate(body)) yield 'The request body is not valid JSON: lone surrogate in string'
  for (const field of Object.keys(body)) if (!FIELDS.includes(field)) yield `${field}: Extra inputs are not permitted`
  if (typeof body.model !== 'string' || !body.model) yield 'model: Field required'
  if (!Number.isInteger(body.max_tokens) || body.max_tokens < 0 || body.max_tokens > MAX_OUTPUT_TOKENS) {
    yield `max_tokens: must be an integer from 0 to ${MAX_OUTPUT_TOKENS}`
  }
  if (['any', 'tool'].includes(body.tool_choice?.type)) yield 'tool_choice: this model cannot be forced to use a tool'
  if (body.thinking?.type === 'disabled') yield 'thinking: cannot be turned off for this model'
  if (!EFFORTS.includes(body.output_config?.effort ?? 'medium')) yield `output_config.effort: must be one of ${EFFORTS}`
}

function* toolProblems({ body, tools: names }: ModelRequest) {
  const tools = listOf(body.tools)
  if (new Set(names).size < names.length) yield 'tools: Tool names must be unique'
  for (const [index, { name, input_schema }] of tools.entries()) {
    if (!/^[\w-]{1,128}$/.test(name ?? '')) yield `tools.${index}.name: must match ^[a-zA-Z0-9_-]{1,128}$`
    if (input_schema?.type !== 'object') yield `tools.${index}.input_schema.type: must be 'object'`
    else if (input_schema.anyOf || input_schema.oneOf || input_schema.allOf) {
      yield `tools.${index}.input_schema: does not support oneOf, allOf, or anyOf at the top level`
    }
  }
  if (tools.some((tool) => tool.strict) || body.output_config?.format)
    yield 'The stand-in does not implement strict schemas'
}

function* messageProblems({ body }: ModelRequest) {
  const messages = listOf(body.messages)
  if (messages.length === 0) yield 'messages: at least one message is required'
  let awaited: string[] = []
  for (const [index, { role, content }] of messages.entries()) {
    const blocks = blocksOf(content)
    if (!['user', 'assistant', 'system'].includes(role)) yield `messages.${index}.role: unexpected role`
    if (blocks.length === 0) yield `messages.${index}: content must be non-empty`
    if (blocks.at(-1)?.type === 'thinking') {
      yield `messages.${index}: The final block in an assistant message cannot be thinking`
    }
    const leading = role === 'user' ? blocks.slice(0, awaited.length).map((block) => block.tool_use_id) : []
    if (awaited.some((id) => !leading.includes(id))) {
      yield `messages.${index}: tool_use ids were found without tool_result blocks immediately after`
    }
    if (blocks.slice(awaited.length).some(({ type }) => type === 'tool_result')) {
      yield `messages.${index}: a tool_result has no tool_use in the previous message`
    }
    awaited = blocks.filter(({ type }) => type === 'tool_use').map(({ id }) => id)
  }
  if (awaited.length > 0) yield 'messages: the last tool_use has no tool_result'
}

function* blockProblems({ body }: ModelRequest, prompt: Prompt, contextTokens: number) {
  const blocks = prompt.flatMap(({ block }) => [block, ...listOf(block.content)])
  for (const { type, text, is_error, content, cache_control, source } of blocks) {
    if (type === 'image' && !source.data.startsWith(IMAGE_STARTS[source.media_type]))
      yield 'Image does not match the provided media type'
    if (type === 'image' && source.data.length > 5 * 2 ** 20) yield 'image exceeds 5 MB maximum'
    if (type === 'text' && !text?.trim()) yield 'text content blocks must be non-empty'
    if (is_error && !content?.length) yield 'tool_result: content cannot be empty if is_error is true'
    if (cache_control?.ttl) yield 'The stand-in does not implement cache_control.ttl'
    if (type === 'thinking' && cache_control) yield 'thinking.cache_control: Extra inputs are not permitted'
  }
  if (body.cache_control) yield "The stand-in does not implement the request's own cache_control"
  const breakpoints = blocks.filter((block) => block.cache_control).length
  if (breakpoints > MAX_BREAKPOINTS) yield `A maximum of ${MAX_BREAKPOINTS} blocks with cache_control may be provided`
  const tokens = tokensIn(prompt.at(-1)?.bytes ?? 0)
  if (tokens > contextTokens) yield `prompt is too long: ${tokens} tokens > ${contextTokens} maximum`
}

/** Every reason that the API has to answer 400, judged from the request alone. */
export const requestProblems = (request: ModelRequest, prompt: Prompt, contextTokens: number) => [
  ...parameterProblems(request),
  ...toolProblems(request),
  ...messageProblems(request),
  ...blockProblems(request, prompt, contextTokens),
]
