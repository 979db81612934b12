// Names every request that a run sends, and makes one of them go wrong.
import { httpError, rateLimited } from '../stand-ins/model/index.js'

export interface Step {
  service: 'github' | 'model' | 'feed' | 'cache'
  /** Equal for a request and its retries. */
  operation: string
  /** Which request of that operation it is, from 1. Requests sent side by side arrive in any order. */
  nth: number
  write: boolean
  /** It only looks for a twin of the comment just posted, which the next run would delete too. */
  readsBack: boolean
}

const OPERATIONS = {
  github: ({ operation, kind, method }) => (kind === 'git' ? `${method} ${operation}` : operation),
  model: ({ tools, turn }) => `${tools.at(-1)} turn ${turn}`,
  feed: ({ url }) => url,
  cache: ({ method, path }) => `${method} ${path.replace(/\d+$/, 'id')}`,
}

const serverError = ({ service }: Step) =>
  service === 'model'
    ? httpError(500, 'api_error', 'Internal server error', { headers: { 'retry-after': '0.001' } })
    : { status: 500 }

const RATE_LIMITS = { github: { rateLimit: 'secondary' }, model: rateLimited() }

/** `hit` answers the chosen request. `lasts` picks the later requests that get the same answer. */
export const FAULTS = {
  'a broken call': { hit: serverError, lasts: (step, first) => step.operation === first.operation },
  'a kill': { hit: (_, child) => child.kill('SIGKILL') && { drop: 'after' } },
  'a cancel': { hit: (_, child) => child.kill('SIGINT') && undefined },
  'an outage': { hit: serverError, lasts: (step, first) => step.service === first.service },
  'a 500': { hit: serverError },
  'a rate limit': { hit: ({ service }) => RATE_LIMITS[service] ?? { status: 429, headers: { 'retry-after': '0' } } },
  'a lost answer': { hit: () => ({ drop: 'after' }) },
}

export type FaultName = keyof typeof FAULTS

export const nameOf = ({ service, operation, nth }: Step) => `${service} ${operation} (${nth})`

/** Runs a scenario once, with `fault` at the step `at` if given. `later` holds the steps that followed the fault. */
export async function runWith(stage, fault?: FaultName, at?: Step, inputs = {}) {
  const steps: Step[] = []
  let struck = -1
  const action = stage.start(inputs)
  const stops = Object.entries(OPERATIONS).map(([service, operationOf]) =>
    stage[service].intercept((request) => {
      const operation = operationOf(request)
      const nth = steps.filter((step) => step.operation === operation).length + 1
      const step = {
        service,
        operation,
        nth,
        write: request.write ?? (service === 'cache' && request.method !== 'GET'),
        readsBack:
          operation === 'Discussion' &&
          /^POST .*comments$/.test(steps.findLast((last) => last.service === service)?.operation),
      }
      steps.push(step)
      if (!fault) return undefined
      const { hit, lasts } = FAULTS[fault]
      if (nameOf(step) === nameOf(at)) struck = steps.length
      else if (struck < 0 || !lasts?.(step, at)) return undefined
      return hit(step, action.child)
    }),
  )
  const run = await action.finished
  for (const stop of stops) stop()
  if (fault && struck < 0) throw new Error(`The run never sent ${nameOf(at)}`)
  return { ...run, steps, later: steps.slice(struck) }
}
