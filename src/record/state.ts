import { z } from 'zod'
import type { Attempt } from './attempts.js'
import { attemptSchema } from './attempts.js'
import { upgradeVersion1 } from './version-1.js'

/** The schema of a mode's stored state: its own fields, and the attempts. It also reads what version 1 wrote. */
export function storedState<Shape extends z.ZodRawShape>(
  own: Shape,
): z.ZodType<z.infer<z.ZodObject<Shape>> & ReturnType<typeof noAttempts>> {
  const shared = z.object({ version: z.literal(2), attempts: z.array(attemptSchema) })
  return z.preprocess(upgradeVersion1, z.intersection(shared, z.object(own)))
}

/** What every mode's empty state starts from. */
export function noAttempts(): { version: 2; attempts: Attempt[] } {
  return { version: 2, attempts: [] }
}
