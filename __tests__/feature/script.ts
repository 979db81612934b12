import { DAY_MS, MINUTE_MS } from '../../src/core/time.js'
import { call, calls, inTurn } from '../stand-ins/model/index.js'
import { FIX, finish, NEW_TEST } from '../support/sample.js'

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

export const approvedIssue = (repo, fields = {}) =>
  repo
    .addIssue({ title: 'Later pages are short', body: 'Page two is empty.', createdAt: minutesAgo(60), ...fields })
    .label('ai-build', { at: minutesAgo(30) })
