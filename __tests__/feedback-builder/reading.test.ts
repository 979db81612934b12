import { expect, test } from 'vitest'
import { numbered, weightOf } from '../../src/modes/feedback-builder/sources/reports.js'
import { toCount, toKind, toTime } from '../../src/modes/feedback-builder/sources/values.js'
import { readServed as read } from './served.js'

const NOON = Date.UTC(2026, 10, 20, 12)

test('every spelling of a report reads the same', async () => {
  const spellings = [
    {
      id: '7',
      kind: 'missing_feature',
      title: 'T',
      body: 'B',
      endpoint: '/e',
      request: 'x',
      count: 3,
      agent: 'a',
      created_at: '2026-11-20T12:00:00Z',
    },
    {
      ID: 7,
      Type: 'Missing Feature',
      Summary: 'T',
      Description: 'B',
      Path: '/e',
      Example: 'x',
      Votes: '3',
      agentId: 'a',
      createdAt: NOON,
    },
    {
      id: null,
      feedbackId: 7,
      category: 'missingFeature',
      title: ' ',
      subject: 'T',
      details: 'B',
      route: '/e',
      payload: 'x',
      occurrences: 3,
      'User-Agent': 'a',
      ts: NOON / 1000,
      state: 'open',
    },
  ]
  const [plain, ...others] = await Promise.all(spellings.map(async (item) => (await read([item])).reports))
  expect(plain).toMatchObject([{ id: '7', kind: 'missing_feature', count: 3, reporters: ['a'], createdAt: NOON }])
  for (const other of others) expect(other).toEqual(plain)
})

test('unusable items are left out without sinking the rest', async () => {
  const { reports, notes } = await read([null, 5, [], { id: 1 }, { title: 'kept', count: 'many', ts: '01/02/2026' }])
  expect(reports).toMatchObject([{ text: { title: 'kept' }, count: 1, createdAt: undefined }])
  expect(notes.join(' ')).toMatch(/4 items had neither.*count that is not a number.*unclear date/)
})

test('weight is clamped counts plus distinct reporters, and repeats are merged', async () => {
  const { reports } = await read([
    { id: 1, title: 'a', count: 999_999, agent: 'x' },
    { id: 1, title: 'a', count: 999_999, agent: 'x' },
    { title: 'No  ID', body: 'b', agent: 'X' },
    { title: 'no id', body: 'b', agent: 'y', count: 2 },
  ])
  expect(reports).toHaveLength(2)
  expect(weightOf(reports)).toBe(100 + 3 + 2)
})

test('ids too large for a JSON number do not merge different reports', async () => {
  expect(
    (await read('[{"id":9007199254740992,"title":"a"},{"id":9007199254740993,"title":"b"}]')).reports,
  ).toHaveLength(2)
})

test.each([
  '2026-11-20T12:00:00.000Z',
  '2026-11-20T13:00:00+01:00',
  '2026-11-20T12:00:00',
  '2026-11-20 12:00',
  '2026/11/20 12:00:00',
  '20.11.2026 12:00',
  '20/Nov/26 12:00 PM',
  '11/20/2026 12:00',
  'Fri, 20 Nov 2026 12:00:00 GMT',
  'November 20, 2026 12:00',
  String(NOON),
  `${NOON / 1000}.0`,
])('the date %s', (text) => expect(toTime(text)).toBe(NOON))

test('counts and kinds', () => {
  expect(['1,234', '1 234', '１２', '0', '2.0', '-3', '1.234E+03'].map(toCount)).toEqual([
    1234, 1234, 12, 1, 2, 1, 1234,
  ])
  expect(['ＢＵＧ', 'feature-request', 'Confusing', 'praise'].map(toKind)).toEqual([
    'bug',
    'missing_feature',
    'confusing',
    'other',
  ])
})

test.each(
  [['fixed', 'ignored', 'spam', 'Duplicate', 'Closed', 'RESOLVED', "won't fix", 'rejected', { name: 'Done' }]].flat(),
)('the status %j is skipped, and counted', async (status) => {
  expect(await read([{ title: 'Old', status }])).toMatchObject({
    reports: [],
    notes: ['1 item had a finished status: skipped.'],
  })
})

test('an id that is used for other words is noted', async () => {
  const { notes } = await read(['a', 'b'].map((title) => ({ id: 1, title })))
  expect(notes).toEqual([expect.stringContaining('1 item had the id of an earlier item')])
})

test('a long traceback keeps both ends, for the judge and for grouping', async () => {
  const frames = Array.from(
    { length: 40 },
    (_, n) => `  File "/venv/webkit/layer_${n}.py", line 40, in call\n    await self.app(scope, send)`,
  )
  const body = ['Traceback', ...frames, '  File "app/paging.py", line 18', 'ZeroDivisionError'].join('\n')
  const { reports } = await read([{ title: 'Paging answers 500', body }])
  for (const shown of [numbered(reports), numbered(reports, 300)]) {
    expect(shown).toMatch(/Traceback.*characters left out.*app\/paging.py.*ZeroDivisionError/)
  }
})

test('HTML in what was expected and what came is kept whole', async () => {
  const text = { title: 'Wrong link', expected: '<a href="/a">x</a>', actual: '<a href="/b">x</a>' }
  expect((await read([text])).reports).toMatchObject([{ text }])
})
