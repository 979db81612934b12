import { expect, test } from 'vitest'
import { Secrets } from '../../src/core/secrets/secrets.js'
import { itemsOf } from '../../src/modes/feedback-builder/sources/envelope.js'
import { toCount, toKind, toTime } from '../../src/modes/feedback-builder/sources/fields.js'
import { toReports, weightOf } from '../../src/modes/feedback-builder/sources/reports.js'

const read = (items) => toReports(items, { source: 'https://example.com/feedback', confidential: false }, new Secrets())
const NOON = Date.UTC(2026, 10, 20, 12)

test('every spelling of a report reads the same', () => {
  const [plain, ...others] = [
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
  ].map((item) => read([item]).reports)
  expect(plain).toMatchObject([{ id: '7', kind: 'missing_feature', count: 3, agents: ['a'], createdAt: NOON }])
  for (const other of others) expect(other).toEqual(plain)
})

test('finished and unusable items are left out without sinking the rest', () => {
  const finished = ['Closed', 'RESOLVED', 'done', "won't fix", 'rejected'].map((status) => ({ title: status, status }))
  const { reports, notes } = read([
    ...finished,
    null,
    5,
    [],
    { id: 1 },
    { title: 'kept', count: 'many', ts: '01/02/2026' },
  ])
  expect(reports).toMatchObject([{ text: { title: 'kept' }, count: 1, createdAt: undefined }])
  expect(notes.join(' ')).toMatch(/4 items had neither.*count that is not a number.*unclear date/)
})

test('weight is clamped counts plus distinct agents, and repeats are merged', () => {
  const { reports } = read([
    { id: 1, title: 'a', count: 999_999, agent: 'x' },
    { id: 1, title: 'a', count: 999_999, agent: 'x' },
    { title: 'No  ID', body: 'b', agent: 'X' },
    { title: 'no id', body: 'b', agent: 'y', count: 2 },
  ])
  expect(reports).toHaveLength(2)
  expect(weightOf(reports)).toBe(100 + 3 + 2)
})

test('ids too large for a JSON number do not merge different reports', () => {
  expect(
    read(itemsOf('[{"id":9007199254740992,"title":"a"},{"id":9007199254740993,"title":"b"}]')).reports,
  ).toHaveLength(2)
})

test.each([
  '2026-11-20T12:00:00.000Z',
  '2026-11-20T13:00:00+01:00',
  '2026-11-20T12:00:00',
  '2026-11-20 12:00',
  '2026/11/20 12:00:00',
  '20.11.2026 12:00',
  '11/20/2026 12:00',
  'Fri, 20 Nov 2026 12:00:00 GMT',
  'November 20, 2026 12:00',
  String(NOON),
  `${NOON / 1000}.0`,
])('the date %s', (text) => expect(toTime(text)).toBe(NOON))

test('counts and kinds', () => {
  expect(['1,234', '1 234', '１２', '0', '2.0', '-3'].map(toCount)).toEqual([1234, 1234, 12, 1, 2, 1])
  expect(['BUG', 'feature-request', 'Confusing', 'praise'].map(toKind)).toEqual([
    'bug',
    'missing_feature',
    'confusing',
    'other',
  ])
})

test.each(['[1]', '{"items":[1]}', '{"Feedback":[1]}', '{"items":null,"data":[1]}', '{"results":[1]}'])(
  'the body %s',
  (text) => expect(itemsOf(text)).toEqual([1]),
)

test.each([
  ['{"reports":[],"total":0}', /keys: reports, total/],
  ['<html>', /web page/],
  ['', /empty/],
  [`${'['.repeat(101)}${']'.repeat(101)}`, /100 levels/],
])('the body %.30s is refused', (text, message) => expect(() => itemsOf(text)).toThrow(message))
