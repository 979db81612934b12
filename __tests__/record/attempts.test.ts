import { expect, test } from 'vitest'
import { z } from 'zod'
import { Attempts } from '../../src/record/attempts.js'
import { hashOfOptions } from '../../src/record/run-options.js'
import { storedState } from '../../src/record/state.js'
import { itemNameOfVersion1, optionsHashOfVersion1, repairNamesOfVersion1 } from '../../src/record/version-1.js'

const DEFAULTS = {
  allowedPaths: [],
  protectedPaths: [],
  sandbox: { mode: 'offline', variables: [], paths: [] },
  draft: false,
  labels: [],
  reviewers: [],
  dryRun: false,
  model: 'claude-sonnet-5-6',
  maxCostUsd: 5,
  maxMinutes: 45,
}

test('attempts count for each set of options, so two workflows do not wipe out each other', () => {
  const state = { attempts: [] }
  const under = (options) => new Attempts(state, { ...DEFAULTS, ...options })
  under({}).note('work')
  expect(under({}).isSpent('work')).toBe(false)
  under({}).note('work')
  under({ effort: 'max' }).note('work')
  expect([under({}).isSpent('work'), under({ effort: 'max' }).isSpent('work')]).toEqual([true, false])
})

test.each([{ labels: ['bot'] }, { reviewers: ['a'] }, { draft: true }, { correlationId: 'run-7' }, { later: false }])(
  '%j gives no fresh start',
  (option) => expect(hashOfOptions({ ...DEFAULTS, ...option })).toBe(hashOfOptions(DEFAULTS)),
)

test('the hashes that are stored stay as they were released', () => {
  expect(hashOfOptions(DEFAULTS)).toBe('e4e6d3d1fc7b')
  expect(optionsHashOfVersion1(DEFAULTS)).toBe('0515f75d861c')
  expect(itemNameOfVersion1(['t1', 'comments', 'sha'], DEFAULTS)).toBe('3c3d4063c3e6')
  expect(repairNamesOfVersion1(['sha', 't1'], ['comments'], DEFAULTS)[0]).toBe('9260e2509bea-29a953c54b50')
})

test("version 1's five records of attempts all open", () => {
  const failed = (slug, triedWith) => ({
    repo: 'acme/api',
    slug,
    failures: ['No.', 'Still no.'],
    triedWith,
    members: [],
  })
  const state = storedState({ rest: z.string() }).parse({
    version: 1,
    rest: 'kept',
    clusters: [failed('same', optionsHashOfVersion1(DEFAULTS)), failed('changed', 'other options')],
    setbacks: ['report'],
    tallies: [{ id: 'idea', print: 'text', tries: 2 }],
    unanswered: [{ attempt: 'item', reason: 'Refused.' }],
    fruitless: { attempt: 'repair', terms: 'comments', reason: 'Fails.', failed: true },
  })
  const attempts = new Attempts(state, DEFAULTS)
  const current = state.attempts.map(({ work }) => attempts.last(work))
  expect([state.rest, ...current]).toMatchObject([
    'kept',
    { count: 2, reason: 'Still no.' },
    undefined,
    { work: 'triage-report', count: 1 },
    { work: 'idea-text', count: 2 },
    { work: 'item', reason: 'Refused.' },
    { work: 'repair-comments', answered: false, reason: 'Fails.' },
  ])
  attempts.inherit('new name', ['item'])
  expect([attempts.last('item'), attempts.last('new name').reason]).toEqual([undefined, 'Refused.'])
})
