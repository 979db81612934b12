import { expect, test } from 'vitest'
import { digest } from '../../src/core/text/text.js'
import { settleKeys } from '../../src/modes/feedback-builder/backlog/keys.js'
import { fingerprint } from '../../src/modes/feedback-builder/sources/reports.js'
import { readAllServed, readServed, URL_OF_FEED } from './served.js'

const BOARDS = `${URL_OF_FEED}?board=bugs\n${URL_OF_FEED}?board=ideas`
const RELEASED = digest(URL_OF_FEED, '1')
const byBoard = ({ searchParams }) => [{ id: 1, title: `One of the ${searchParams.get('board')}` }]
const pull = (key: string, title = '') => ({ stamp: { keys: [key] }, body: `- \`1\`: ${title}\n` })

async function keysOf(served, lines: string, pulls = [], members = []) {
  const reports = (await readAllServed(served, lines)).flatMap((feed) => feed.reports)
  settleKeys(reports, [{ members }], { pulls })
  return reports.map(({ key }) => key)
}

test('two queries that each have an id 1 give two reports, whatever their order or token', async () => {
  const keys = await keysOf(byBoard, BOARDS)
  expect(new Set(keys).size).toBe(2)
  const reordered = BOARDS.split('\n').map((url) => `${url}&token=dummy-4f9a1c7e`)
  expect(await keysOf(byBoard, reordered.reverse().join('\n'))).toEqual(keys.toReversed())
})

test('a released key goes to the report that it was for, or else to the one listed last', async () => {
  const [bug, idea] = await keysOf(byBoard, BOARDS)
  const judged = { key: RELEASED, judgedHash: digest('{"title":"One of the bugs"}') }
  expect(await keysOf(byBoard, BOARDS, [], [judged])).toEqual([RELEASED, idea])
  expect(await keysOf(byBoard, BOARDS, [pull(RELEASED, 'One of the bugs')])).toEqual([RELEASED, idea])
  expect(await keysOf(byBoard, BOARDS, [pull(RELEASED)])).toEqual([bug, RELEASED])
})

test('a report keeps its key when it moves to another query, is in both, or its query is left alone', async () => {
  const [bug] = await keysOf(byBoard, BOARDS)
  const built = [pull(bug, 'Moved')]
  const moved = ({ search }) => (search.includes('ideas') ? [{ id: 1, title: 'Moved' }] : [])
  expect(await keysOf(moved, BOARDS, built)).toEqual([bug])
  expect(await keysOf([{ id: 1, title: 'Both' }], BOARDS)).toEqual([bug, bug])
  expect(await keysOf(byBoard, `${URL_OF_FEED}?board=bugs`, built)).toEqual([bug])
})

test.each([
  ['an id, under a query', { id: 1, title: 'Slow' }, '1'],
  ['no id', { title: 'Slow  Page', body: 'It Hangs' }, 'slow page it hangs'],
  ['no id, and a request id', { title: 'Failed: req_8Hq2LmZx' }, 'failed: req_8hq2lmzx'],
  ['no id, and names that are new', { title: 'Slow', comment: 'Very', issue_key: 'API-1' }, 'slow'],
  ["GitHub's id and number", { id: 9007, number: 7, labels: [], title: 'Slow' }, '9007'],
])('the released key of a report with %s still matches', async (_, item, identity) => {
  const key = digest(URL_OF_FEED, identity)
  expect(await keysOf([item], `${URL_OF_FEED}?limit=5`, [pull(key)])).toEqual([key])
})

test.each([
  ['3f2b8c1e-9d4a-4e7b-a1c3-5d6e7f8a9b0c', '0a1b2c3d-aaaa-4bbb-8ccc-ddddeeeeffff', true],
  ['req_Hq2LmZxAbc', 'req_ZZyyXXwwVV', true],
  ['2026-12-01T10:00:00.123Z', '2026-12-02T11:30:09.9Z', true],
  ['the first page', 'the last page', false],
])('a report with %s and then %s is the same: %s', async (before, after, same) => {
  const read = async (text) => (await readServed([{ title: `Failed at ${text}`, body: `See ${text}.` }])).reports[0]
  const [a, b] = await Promise.all([before, after].map(read))
  expect([a.key === b.key, fingerprint(a) === fingerprint(b)]).toEqual([same, same])
})
