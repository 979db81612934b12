import type { z } from 'zod'
import { type Failure, Problem } from '../core/errors.js'
import { holdsCredential, withoutCredentials } from '../core/secrets/redact.js'
import type { Secrets } from '../core/secrets/secrets.js'
import { withoutQueries } from '../core/text/inert.js'
import { clip } from '../core/text/text.js'
import type { Environment } from './runner.js'

/** The step's inputs by name, trimmed. Blank ones are absent. */
export type RawInputs = Readonly<Record<string, string | undefined>>

const SECRET_INPUTS = ['github-token', 'anthropic-api-key', 'feedback-token']
/**
 * The maintainer's own words for the model. Only sure credentials are removed, so e-mail addresses and examples stay.
 */
const PROSE_INPUTS = ['instructions', 'ideas', 'target', 'repos', 'stale-models']
/**
 * These are sent, published or run in the sandbox unchanged, so a credential in one is an error and is not redacted.
 */
const VERBATIM_INPUTS = [
  'model',
  'labels',
  'reviewers',
  'correlation-id',
  'base-branch',
  'setup-command',
  'check-command',
]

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
export function parseInputs<T>(given: RawInputs, groups: { [K in keyof T]: z.ZodType<T[K]> }, secrets: Secrets): T {
  const raw = { ...given }
  for (const name of PROSE_INPUTS) raw[name] &&= withoutCredentials(given[name] ?? '')
  const results = Object.entries<z.ZodType>(groups).map(([name, schema]) => ({ name, ...schema.safeParse(raw) }))
  const issues = results.flatMap(({ error }) => error?.issues ?? [])
  const failures = [...issues.map((issue) => describe(issue, raw, secrets.redact)), ...misplacedSecrets(raw, secrets)]
  if (failures.length > 0) throw new InputError(failures)
  return Object.fromEntries(results.map(({ name, data }) => [name, data])) as T
}

function misplacedSecrets(raw: RawInputs, secrets: Secrets): Failure[] {
  return VERBATIM_INPUTS.flatMap((name) => {
    const value = raw[name] ?? ''
    if (!secrets.appearIn(value) && !holdsCredential(value)) return []
    const advice = name.endsWith('-command') ? 'If a test needs a dummy, pass it with sandbox-env.' : 'Take it out.'
    const message = `Input "${name}" holds a credential, which would reach the model or a pull request. ${advice}`
    return { target: name, message }
  })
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
