import type { Failure } from '../core/errors.js'
import { lacksPermission } from '../github/client/errors.js'

/** A job's `permissions` block. */
export type Permissions = Record<string, 'read' | 'write'>

/** GitHub refuses one thing at a time, so the first refusal also lists the rest, and one edit is enough. */
export function withAllPermissions(errors: Failure[], needed: Permissions, dryRun: boolean): Failure[] {
  const lines = Object.entries(needed).map(([scope, level]) => `"${scope}: ${dryRun ? 'read' : level}"`)
  const first = errors.find(({ error }) => lacksPermission(error))
  return errors.map((error) =>
    error === first ? { ...error, message: `${error.message} In all, this step needs ${lines.join(', ')}.` } : error,
  )
}
