import { z } from 'zod'
import { digest } from '../../core/text/text.js'
import { DAY_MS } from '../../core/time.js'
import type { Plan } from '../../proof/plan.js'
import type { GivenCommands } from '../../proof/toolchains/project.js'
import type { Discovery } from './discover.js'
import type { WorkedOut } from './trial.js'

/** The cause may lie in the runner or a registry, so a search that found nothing is made again in time. */
const RETRY_AFTER_MS = 7 * DAY_MS

/** A stored format: later versions must go on reading what this one writes. There is one for each repo. */
const schema = z.object({
  version: z.literal(1),
  last: z
    .object({
      sources: z.array(z.string()),
      fingerprint: z.string(),
      at: z.number(),
      found: z.object({ setup: z.string(), check: z.string(), report: z.string().optional() }).optional(),
      why: z.string().optional(),
    })
    .optional(),
})

/** The part of the run's cache that is needed here. What it returns is saved when the run ends. */
export interface Store {
  open<T>(name: string, scope: string[], schema: z.ZodType<T>, empty: T): Promise<T>
}

export interface Remembered {
  /** What the model said last time, unless the files that it came from have changed. */
  last: { found?: WorkedOut; why?: string } | undefined
  keep(discovery: Discovery): Promise<void>
}

export async function recall(store: Store, plan: Plan, given: GivenCommands): Promise<Remembered> {
  const { checkout, baseSha, commands, sandboxMode } = plan
  const state = await store.open('commands', [checkout.repo], schema, { version: 1 })
  const fingerprintOf = async (sources: string[]): Promise<string> => {
    const blobs = (await checkout.entries(baseSha)).filter(({ path }) => sources.includes(path))
    const { setupCommand, checkCommand } = given
    return digest(JSON.stringify([blobs, commands.setup, commands.tests, setupCommand, checkCommand, sandboxMode]))
  }
  const { last } = state
  const holds =
    last?.fingerprint === (await fingerprintOf(last?.sources ?? [])) &&
    (last.found !== undefined || Date.now() - last.at < RETRY_AFTER_MS)
  return {
    last: holds ? last : undefined,
    async keep({ sources, ...result }) {
      const answer = 'found' in result ? { found: result.found } : { why: result.why }
      state.last = { sources, fingerprint: await fingerprintOf(sources), at: Date.now(), ...answer }
    },
  }
}
