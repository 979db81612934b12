import { DAY_MS, MINUTE_MS } from '../../src/core/time.js'
import { call, calls, inTurn } from '../stand-ins/model/index.js'
import { FIX, finish, NEW_TEST, QUICK_COMMANDS, SAMPLE_FILES } from '../support/sample.js'
import { testWorld } from '../support/test-world.js'
import type { Run, WorldOptions } from '../support/world.js'

export const minutesAgo = (minutes: number) => Date.now() - minutes * MINUTE_MS
export const daysAgo = (days: number) => Date.now() - days * DAY_MS

export const ANNOUNCEMENT = {
  name: 'Full pages',
  what: 'Every page is now as long as the first.',
  why: 'Later pages came back short.',
  how: 'The slice ends after the offset.',
  next: 'Cursors could follow.',
}

export const fix = inTurn(calls([FIX, NEW_TEST]), finish(undefined, { extra: ANNOUNCEMENT }))

/** A change that takes one run of the checks. */
export const note = (title = 'Add notes', extra = {}) =>
  inTurn(
    call('write', { path: 'NOTES.md', content: `${title}\n` }),
    finish(['NOTES.md'], { type: 'docs', title, extra: { ...ANNOUNCEMENT, ...extra } }),
  )

export const giveUp = (outcome: string, summary: string) => () => call('finish', { outcome, summary })

export const SCHEDULE = { event: { name: 'schedule' } }

/** Most tests are about which work is chosen, so their checks cost nothing. */
export const featureWorld = (options: WorldOptions = {}) =>
  testWorld({
    script: note(),
    ...options,
    repo: { files: SAMPLE_FILES, ...options.repo },
    inputs: { mode: 'feature', ...QUICK_COMMANDS, 'check-command': 'true', ...options.inputs },
  })

export const approvedIssue = (repo, fields = {}) =>
  repo
    .addIssue({ title: 'Later pages are short', body: 'Page two is empty.', createdAt: minutesAgo(60), ...fields })
    .label('ai-build', { at: minutesAgo(30) })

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
