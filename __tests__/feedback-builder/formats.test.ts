import { writeFileSync } from 'node:fs'
import { join } from 'node:path'
import { expect, test } from 'vitest'
import { scratchFolder } from '../access/setup.js'
import { readServed, URL_OF_FEED } from './served.js'

const A = { id: 1, kind: 'bug', title: 'Café, "menu"', body: 'One\ntwo', count: 1234 }
const B = { id: 2, kind: 'feature', title: 'Sort', body: 'By date', count: 2 }
const json = JSON.stringify
const CSV = 'id,kind,title,body,count\n1,bug,"Café, ""menu""","One\ntwo","1,234"\n2,feature,Sort,By date,2\n'
const separatedBy = (mark: string) => CSV.replace(/,(?! |234)/g, mark)
const utf16 = (text: string) => Buffer.from(`\ufeff${text}`, 'utf16le')
const paragraph = (text: string) => ({ type: 'paragraph', content: [{ type: 'text', text }] })
const jira = ({ id, kind, title, body, count }) => ({
  id: String(id),
  fields: {
    summary: title,
    description: { type: 'doc', version: 1, content: body.split('\n').map(paragraph) },
    issuetype: { name: kind },
    status: { name: 'To Do' },
    votes: { votes: count, hasVoted: false },
  },
})
const jsonApi = ({ id, kind, ...rest }) => ({ id, type: 'posts', attributes: { category: kind, ...rest } })

test.each([
  ['an array', [A, B]],
  ['a wrapper in another case', { items: null, Feedback: [A, B], total: 2 }],
  ['JSON Lines', `${json(A)}\r\n\r\n${json(B)}\r\n`],
  ['indented values end to end', json(A, null, 2) + json(B, null, 2)],
  ['arrays end to end', `${json([A])}${json([B])}[]`],
  ['wrappers end to end', [A, B].map((item) => json({ total_count: 2, items: [item] })).join('')],
  ['a list of pages', [[A], [B]]],
  ['nested wrappers', { ok: true, result: { tags: ['a'], suggestions: [A, B] } }],
  ["JSON:API's attributes", { data: [A, B].map(jsonApi), included: [{ title: 'A board' }] }],
  ["Jira's fields", { startAt: 0, total: 2, issues: [A, B].map(jira) }],
  [
    "GraphQL's nodes",
    { data: { board: { title: 'Ours', posts: { nodes: [A, B], pageInfo: { hasNextPage: false } } } } },
  ],
  ["GraphQL's edges", { data: { posts: { edges: [A, B].map((node) => ({ cursor: 'x', node })) } } }],
  ['JSON in UTF-16', utf16(json([A, B]))],
  ['CSV', CSV],
  ['CSV with semicolons and a byte order mark', `\ufeff${separatedBy(';')}`],
  ['CSV that names its separator', `sep=|\n${separatedBy('|')}`],
  ['tabs in big-endian UTF-16', utf16(separatedBy('\t')).swap16()],
  [
    'CSV with a title, capitals and empty rows',
    `Feedback,,,,\n\n${CSV.replace('id,kind,title', 'ID, Kind ,TITLE')},,,,\n\n`,
  ],
  ['two exports joined', CSV.replace('\n2,', '\nid,kind,title,body,count\r\n2,')],
])('%s', async (_, body) => {
  const { reports, notes, error } = await readServed(body)
  expect([error, notes]).toEqual([undefined, []])
  expect(reports).toMatchObject([
    { id: '1', kind: 'bug', count: 1234, text: { title: A.title, body: A.body } },
    { id: '2', kind: 'missing_feature', count: 2, text: { title: B.title, body: B.body } },
  ])
})

test.each([
  ['one JSON line', json({ ...A, comments: [{ body: 'Me too' }] }), [A.title]],
  ['an empty nested list', { data: { posts: { nodes: [] } } }, []],
  ['a header alone', 'title,body\n', []],
])('%s is no error', async (_, body, titles) => {
  const { reports, error } = await readServed(body)
  expect([error, reports.map(({ text }) => text.title)]).toEqual([undefined, titles])
})

test.each([
  ['Windows-1252', Buffer.from(CSV, 'latin1'), 'bad-encoding', /encoding is not UTF-8/],
  ['Shift-JIS', Buffer.from([...Buffer.from('title\n'), 0x83, 0x6f, 0x83, 0x4f]), 'bad-encoding', /encoding/],
  ['UTF-16 with no mark', Buffer.from('title\nSort', 'utf16le'), 'bad-encoding', /UTF-16/],
  ['a web page', '<html>', 'not-json', /web page/],
  ['nothing', '', 'empty', /empty/],
  ['a broken line', `${json(A)}\n${json(B)}\n{"title": "x",}\n`, 'not-json', /line 3/],
  ['an array cut short', json([A, B]).slice(0, -9), 'not-json', /cut short/],
  ['an error with status 200', { message: 'Not signed in' }, 'bad-shape', /keys: message/],
  ['a partial GraphQL answer', { data: { posts: { nodes: [A] } }, errors: [{}] }, 'incomplete', /errors/],
  ['two lists', { bugs: [A], ideas: [B] }, 'bad-shape', /several lists/],
  ['no usable item', [{ id: 1, headline: 'x' }], 'bad-shape', /None of its items/],
  ['a table with no known column', 'a,b\n1,2\n', 'not-json', /no header with a column named/],
  ['an unquoted comma', 'title,count\nSort,1\nSlow, very,2\n', 'bad-csv', /Line 3 has more cells/],
  ['an open quote', 'title,body\nSort,x\n"Slow,y\nLast,z\n', 'bad-csv', /quote is left open in row 2/],
  ['deep nesting', `${'['.repeat(101)}${']'.repeat(101)}`, 'too-deep', /100 levels/],
  ['too many cells', `title\n${','.repeat(2_000_001)}`, 'too-large', /2,000,000 values/],
  ['too many lines', '{}\n'.repeat(100_001), 'too-large', /100,000 items/],
])('%s fails, and the message names the cause', async (_, body, status, message) => {
  expect(await readServed(body)).toMatchObject({ status, reports: [], error: expect.stringMatching(message) })
})

const ALL = Array.from({ length: 250 }, (_, id) => ({ id, title: `Report ${id}` }))

/** Serves 100 at a time from where `parameter` says, with `more(start, end)` beside them. */
const paged =
  (parameter: string, more, toStart = Number) =>
  ({ searchParams }: URL) => {
    const start = searchParams.has(parameter) ? toStart(searchParams.get(parameter)) : 0
    return { data: ALL.slice(start, start + 100), ...more(start, start + 100 < ALL.length ? start + 100 : null) }
  }
const ofPage = (page) => (page - 1) * 100

test.each([
  ['next', paged('from', (_, end) => ({ next: end && `${URL_OF_FEED}?from=${end}` }))],
  ['links.next.href', paged('from', (_, end) => ({ _links: { next: end && { href: `?from=${end}` } } }))],
  ['a cursor', paged('cursor', (_, end) => ({ has_more: Boolean(end), next_cursor: end && String(end) }))],
  ['page and total', paged('page', (start) => ({ meta: { page: start / 100 + 1, total: 250 } }), ofPage)],
  ['startAt and total', paged('startAt', (startAt) => ({ startAt, total: 250 }))],
])('paging by %s reads all 250', async (_, served) => expect((await readServed(served)).reports).toHaveLength(250))

test.each([
  ['has_more alone', paged('x', () => ({ has_more: true })), /Only 100 .* it has more/],
  ['a total alone', paged('x', () => ({ total: 250 })), /Only 100 .* total is 250/],
  ['a token as next', paged('x', () => ({ next: 'abc' })), /Only 100 .* names a next page/],
  ['a parameter that the server ignores', paged('x', () => ({ page: 1, total: 250 })), /Only 100/],
  ['a link to another origin', paged('x', () => ({ next: 'https://b.example/f' })), /another origin/],
])('paging by %s fails, and says why', async (_, served, message) => {
  expect(await readServed(served)).toMatchObject({ reports: [], error: expect.stringMatching(message) })
})

test('the limits count over all the pages of a source', async () => {
  const served = ({ search }) => (search ? Array(100_000).fill(0) : { items: [A], next: '?page=2' })
  expect((await readServed(served)).error).toContain('over 100,000 items')
})

test('a file that holds only the first page fails', async () => {
  const workspace = scratchFolder()
  writeFileSync(join(workspace, 'r.json'), json({ items: [A], total: 250 }))
  expect((await readServed(undefined, 'r.json', workspace)).status).toBe('incomplete')
})

test.each([
  ['https://api.github.com/repos/acme/api/issues', { number: 7 }],
  [URL_OF_FEED, undefined],
])("GitHub's issue list at %s follows the rules for issues", async (url, issue) => {
  const listed = (number, more) => ({
    ...{ id: 9000 + number, number, title: 'Slow', html_url: `https://github.com/acme/api/issues/${number}` },
    ...{ user: { login: 'reader' }, labels: [], assignees: [], state: 'open', comments: 0, type: null, ...more },
  })
  const { reports, notes } = await readServed(
    [
      listed(7, { labels: [{ name: 'type: bug' }], reactions: { total_count: 5, '-1': 1 }, comments: 2 }),
      listed(8, { pull_request: {}, html_url: 'https://github.com/acme/api/pull/8' }),
      listed(9, { assignees: [{ login: 'maintainer' }] }),
    ],
    url,
  )
  expect(reports).toMatchObject([{ id: '7', kind: 'bug', count: 7, reporters: ['reader'] }])
  expect(reports[0].issue).toEqual(issue)
  expect(notes.join(' ')).toMatch(/1 item stood for a pull request.*1 item had an assignee/)
})
