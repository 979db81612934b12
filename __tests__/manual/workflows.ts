import { readdirSync, readFileSync } from 'node:fs'
import { parse } from 'yaml'

export const ACTION = 'aeonfun/feedback-action@v1'
export const EXAMPLES = readdirSync('examples').filter((name) => name.endsWith('.yml'))

export const readExample = (name: string) => readFileSync(`examples/${name}`, 'utf8')

/** Each example has one job. */
export const jobOf = (name: string) => Object.values(parse(readExample(name)).jobs)[0]

/** What the token that the action gets may do: the App token that the job asks for, or else the job's own. */
export function permissionsOf(name: string) {
  const { permissions, steps } = jobOf(name)
  const app = steps.find(({ id }) => id === 'app')
  if (!app) return permissions
  const asked = Object.entries(app.with).filter(([key]) => key.startsWith('permission-'))
  return Object.fromEntries(asked.map(([key, level]) => [key.replace('permission-', ''), level]))
}
