import type { z } from 'zod'
import { type Failure, Problem } from '../core/errors.js'
import { withoutQueries } from '../core/inert.js'
import { clip } from '../core/text.js'
import type { Environment } from './runner.js'

/** The step's inputs by name, trimmed. Blank ones are absent. */
export type RawInputs = Readonly<Record<string, string | undefined>>

const SECRET_INPUTS = ['github-token', 'anthropic-api-key', 'feedback-token']

/** Everything that is wrong with the inputs. */
export class InputError extends Problem {
  constructor(readonly failures: Failure[]) {
    super(failures.map(({ message }) => message).join('\n'))
  }
}

export function rawInputs(env: Environment): RawInputs {
  const inputs = Object.entries(env)
    .filter(([name, value]) => name.startsWith('INPUT_') && value?.trim())
    .map(([name, value]) => [name.slice('INPUT_'.length).toLowerCase(), value?.trim()])
  return Object.fromEntries(inputs)
}

/** Parses the same inputs with each schema, so that a problem in one group never hides a problem in another. */
export function parseInputs<T>(
  raw: RawInputs,
  groups: { [K in keyof T]: z.ZodType<T[K]> },
  redact: (text: string) => string,
): T {
  const results = Object.entries<z.ZodType>(groups).map(([name, schema]) => ({ name, ...schema.safeParse(raw) }))
  const issues = results.flatMap(({ error }) => error?.issues ?? [])
  if (issues.length > 0) throw new InputError(issues.map((issue) => describe(issue, raw, redact)))
  return Object.fromEntries(results.map(({ name, data }) => [name, data])) as T
}

function describe(issue: z.core.$ZodIssue, raw: RawInputs, redact: (text: string) => string): Failure {
  const name = String(issue.path[0])
  const entry: string | undefined = issue.code === 'custom' ? issue.params?.value : undefined
  const value = entry ?? raw[name]
  const shown = JSON.stringify(clip(withoutQueries(redact(value ?? '')), 200))
  let state = `${value === raw[name] ? 'is' : 'has'} ${shown}`
  if (SECRET_INPUTS.includes(name)) state = 'cannot be used'
  if (value === undefined) state = 'is missing'
  return { target: name, message: `Input "${name}" ${state}: ${issue.message}` }
}
