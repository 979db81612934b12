/** An error worded for the user: it names the cause and, where there is one, the fix. */
export class Problem extends Error {}

/** The run was cancelled or reached `max-minutes`. It is the reason on the run's abort signal. */
export class Stopped extends Problem {}

/** One entry of the `errors` output. */
export interface Failure {
  target: string
  message: string
}

export function messageOf(error: unknown): string {
  if (!(error instanceof Error)) return String(error)
  // fetch reports every network fault as "fetch failed" and keeps the reason in `cause`.
  const cause = error instanceof Problem || !(error.cause instanceof Error) ? '' : `: ${error.cause.message}`
  return error.message + cause
}

export function failure(target: string, error: unknown): Failure {
  return { target, message: messageOf(error) }
}
