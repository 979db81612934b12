import { uniqueBy } from './collections.js'

/** An error worded for the user: it names the cause and, where there is one, the fix. */
export class Problem extends Error {}

/** The run was cancelled or reached `max-minutes`. It is the reason on the run's abort signal. */
export class Stopped extends Problem {}

/** The run reached `max-minutes`. Unlike a cancel, that may happen again when the same work is tried again. */
export class TimeUp extends Stopped {}

/** One entry of the `errors` output. */
export interface Failure {
  target: string
  message: string
  /** What was thrown, for code that must tell one cause from another. It is never shown. */
  error?: unknown
}

export function messageOf(error: unknown): string {
  if (!(error instanceof Error)) return String(error)
  if (error instanceof Problem) return error.message
  // fetch reports every network fault as "fetch failed", and keeps the reason one or more causes down.
  let root = error
  while (root.cause instanceof Error) root = root.cause
  return error.message.includes(root.message) ? error.message : `${error.message.replace(/\.$/, '')}: ${root.message}`
}

export function failure(target: string, error: unknown): Failure {
  return { target, message: messageOf(error), error }
}

export function distinctFailures(failures: Failure[]): Failure[] {
  return uniqueBy(failures, ({ target, message }) => target + message)
}
