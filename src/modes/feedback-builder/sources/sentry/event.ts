import { z } from 'zod'
import { parseJson } from '../../../../core/json.js'
import { clip, count } from '../../../../core/text/text.js'
import { SourceError, type Trace } from '../source.js'

// Only these fields are read. An event also has its user, request, breadcrumbs and local variables, which stay behind.

const MAX_FRAMES = 12
const MAX_CHAINED = 3

const frameSchema = z.object({
  filename: z.string().nullish(),
  module: z.string().nullish(),
  function: z.string().nullish(),
  lineNo: z.number().nullish(),
  inApp: z.boolean().nullish(),
  context: z.array(z.tuple([z.number(), z.string().nullable()])).nullish(),
})
const stackSchema = z.object({ frames: z.array(frameSchema).nullish() })
const exceptionsSchema = z.object({
  values: z.array(
    z.object({ type: z.string().nullish(), value: z.string().nullish(), stacktrace: stackSchema.nullish() }),
  ),
})
const eventSchema = z.object({
  eventID: z.string().regex(/^[\da-f]{32}$/),
  title: z.string().optional(),
  message: z.string().nullish(),
  entries: z.array(z.object({ type: z.string(), data: z.unknown() })),
})

/** An event's exception and the app's own frames, innermost first. */
export function traceOf(json: string): Trace {
  const event = parseJson(json, eventSchema)
  if (!event) throw new SourceError('bad-shape', 'The answer is not an event.')
  const entry = (type: string): unknown => event.entries.find((candidate) => candidate.type === type)?.data
  // Sentry lists causes before what they caused. A logged message has no exception, but may have a stack.
  const exceptions = exceptionsSchema.safeParse(entry('exception')).data?.values.toReversed() ?? [
    { value: event.message, stacktrace: stackSchema.safeParse(entry('stacktrace')).data },
  ]
  const parts = exceptions.slice(0, MAX_CHAINED).map(({ type, value, stacktrace }) => {
    const heading = clip([type, value].filter(Boolean).join(': '), 1000)
    return [heading, ...frameLines(stacktrace?.frames ?? [])].join('\n')
  })
  return { id: event.eventID, title: event.title, text: parts.join('\nCaused by ') }
}

function frameLines(frames: z.infer<typeof frameSchema>[]): string[] {
  // Some SDKs mark no frame as the app's.
  const own = frames.some(({ inApp }) => inApp) ? frames.filter(({ inApp }) => inApp) : frames
  const lines = own
    .slice(-MAX_FRAMES)
    .reverse()
    .map(({ filename, module, function: name, lineNo, context }) => {
      const code = context?.find(([line]) => line === lineNo)?.[1]?.trim()
      const place = `  at ${name ?? '?'} (${filename ?? module ?? '?'}${lineNo ? `:${lineNo}` : ''})`
      return code ? `${place}\n      ${clip(code, 200)}` : place
    })
  const left = frames.length - lines.length
  return left > 0 ? [...lines, `  [${count(left, 'other frame')} left out]`] : lines
}
