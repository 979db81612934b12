import { z } from 'zod'
import { JOB_VARIABLE } from '../../../action/shared-inputs.js'
import { remember } from '../../../core/collections.js'
import { Problem } from '../../../core/errors.js'
import { clip, count, figure, oneLine } from '../../../core/text/text.js'
import { MINUTE_MS } from '../../../core/time.js'
import { pick } from '../../../workspace/host.js'
import { launch } from '../../../workspace/sandbox/shell.js'
import type { Context } from '../../mode.js'

const TIMEOUT_MS = 2 * MINUTE_MS
const RARE_ROWS = 10
const RARE_SHARE = 0.01
const CLOUD_SIGN_IN = { vertex: /^(?:GOOGLE|CLOUDSDK)_/, bedrock: /^AWS_/, foundry: /^AZURE_/ }

const column = z.string().regex(/^[A-Za-z_]\w{0,62}$/)
const table = z.string().regex(/^[A-Za-z_]\w{0,62}(?:\.[A-Za-z_]\w{0,62})?$/)

/** The model writes no SQL. It fills this in, and no part can hold a quote, a backslash or a semicolon. */
export const probeSchema = z
  .object({
    table,
    column,
    test: z.enum(['null', 'equals', 'dangling']).describe('dangling: points at no row of target.'),
    value: z.union([z.number(), z.boolean(), z.string().regex(/^[\w ./+-]{0,100}$/)]).optional(),
    target: z.object({ table, column }).optional(),
  })
  .refine(({ test, value }) => test !== 'equals' || value !== undefined, 'equals needs a value.')
  .refine(({ test, target }) => test !== 'dangling' || target, 'dangling needs a target.')

export const countSchema = z.object({ matching: z.number(), total: z.number() })

type Probe = z.infer<typeof probeSchema>
export type Count = z.infer<typeof countSchema>
export type Counter = (probe: Probe) => Promise<Count>

export function selectFor({ table, column, test, value, target }: Probe): string {
  // Naming the table makes a wrong column an error, where SQLite or MySQL would read a quoted one as a string.
  const field = `t.${quoted(column)}`
  let condition = `${field} IS NULL`
  if (test === 'equals') condition = `${field} = ${typeof value === 'string' ? `'${value}'` : value}`
  if (test === 'dangling' && target) {
    const found = `SELECT 1 FROM ${quoted(target.table)} r WHERE r.${quoted(target.column)} = ${field}`
    condition = `${field} IS NOT NULL AND NOT EXISTS (${found})`
  }
  return `SELECT COUNT(CASE WHEN ${condition} THEN 1 END) AS matching, COUNT(*) AS total FROM ${quoted(table)} t;\n`
}

/** Only a name with capitals needs quotes, which MySQL does not take by default. */
function quoted(name: string): string {
  return name.replace(/\w*[A-Z]\w*/g, '"$&"')
}

/** Reads the row as psql, sqlite3 and mysql print it, or as CSV or JSON. */
export function parseCount(output: string): Count | undefined {
  const [, matching, total] =
    /^[^\w\n]*(\d+)[^\w\n.]+(\d+)[^\w\n]*$/m.exec(output) ?? /matching\W+(\d+)\W+total\W+(\d+)/i.exec(output) ?? []
  const found = { matching: Number(matching), total: Number(total) }
  return found.matching <= found.total ? found : undefined
}

export function isRare({ matching, total }: Count): boolean {
  return matching < RARE_ROWS && matching < total * RARE_SHARE
}

export function describeCount({ matching, total }: Count): string {
  return `${count(matching, 'row')} in ${figure(total)}`
}

/** Runs the maintainer's command with the step's environment, less every credential of the run's own. */
export function dataCounter(command: string, { runner, secrets, signal }: Context): Counter {
  const provider = runner.env.INPUT_PROVIDER?.trim().toLowerCase()
  const signIn = Object.entries(CLOUD_SIGN_IN).find(([name]) => name === provider)?.[1]
  const names = Object.keys(runner.env).filter(
    (name) => !JOB_VARIABLE.test(name) && !signIn?.test(name) && !secrets.appearIn(runner.env[name] ?? ''),
  )
  const counts = new Map<string, Promise<Count>>()
  const run = async (input: string): Promise<Count> => {
    const { passed, ending, output } = await launch({
      argv: ['bash', '-eo', 'pipefail', '-c', command],
      env: pick(runner.env, names),
      cwd: runner.workspace,
      input,
      timeoutMs: TIMEOUT_MS,
      signal,
    })
    if (!passed) throw new Problem(`data-command failed (${ending}): ${clip(oneLine(secrets.clean(output)), 300)}`)
    const found = parseCount(output)
    if (!found) throw new Problem('data-command must print the row that its SQL returns: two numbers, such as 3|250.')
    return found
  }
  return (probe) => remember(counts, selectFor(probe), () => run(selectFor(probe)))
}
