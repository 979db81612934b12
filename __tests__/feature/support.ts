import { QUICK_COMMANDS, SAMPLE_FILES } from '../support/sample.js'
import { testWorld } from '../support/test-world.js'
import type { Run, WorldOptions } from '../support/world.js'
import { note } from './script.js'

export * from './script.js'

export const SCHEDULE = { event: { name: 'schedule' } }

/** Most tests are about which work is chosen, so their checks cost nothing. */
export const featureWorld = (options: WorldOptions = {}) =>
  testWorld({
    script: note(),
    ...options,
    repo: { files: SAMPLE_FILES, ...options.repo },
    inputs: { mode: 'feature', ...QUICK_COMMANDS, 'check-command': 'true', ...options.inputs },
  })

export const ending = ({ outputs, exitCode }: Run) => [outputs.status, outputs.code, exitCode]
export const outcomes = ({ result }: Run) => result.repos.map(({ repo, outcome }) => `${repo} ${outcome}`)
export const spent = ({ modelCalls, cloned, writes }: Run) => ({
  calls: modelCalls.length,
  cloned,
  writes: writes.length,
})
export const NOTHING = { calls: 0, cloned: false, writes: 0 }

/** One part of the first prompt. */
export const part = ({ modelCalls }: Run, tag: string, call = 0) =>
  new RegExp(`^<${tag}>\\n([^]*?)\\n</${tag}>$`, 'm').exec(modelCalls[call].firstUserText)?.[1] ?? ''
