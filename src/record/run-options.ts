import { digest } from '../core/text/text.js'

/** The parsed inputs that steer the model and the build, by name. */
export type RunOptions = Readonly<Record<string, unknown>>

/** These only say how finished work is presented. Any other option could change how an attempt ends. */
const PRESENTATION = ['draft', 'labels', 'reviewers', 'signoff', 'correlationId', 'dryRun']

/** Unset options are left out. The hash is stored, so it must not change when a later version adds an option. */
export function hashOfOptions(options: RunOptions): string {
  const isSet = (value: unknown): boolean => (Array.isArray(value) ? value.length > 0 : Boolean(value))
  const names = Object.keys(options).filter((name) => !PRESENTATION.includes(name) && isSet(options[name]))
  return digest(...names.sort().map((name) => `${name}=${JSON.stringify(options[name])}`))
}
