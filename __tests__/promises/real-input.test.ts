import * as fc from 'fast-check'
import { expect, test } from 'vitest'
import { buildInputs } from '../../src/action/shared-inputs.js'
import { splitList } from '../../src/core/text/lists.js'
import { feedbackInputs } from '../../src/modes/feedback-builder/inputs.js'
import { toTime } from '../../src/modes/feedback-builder/sources/values.js'
import { readServed as read } from '../feedback-builder/served.js'
import { holds, hostileText, SEED } from './arbitraries.js'

const inputs = feedbackInputs({ repo: 'acme/api', serverUrl: 'https://github.com', workspace: '/workspace' })
const sourcesOf = (text, token?) => inputs.parse({ 'feedback-sources': text, 'feedback-token': token }).sources

test('a source list reads the same however it is typed', async () => {
  const pick = fc.constantFrom
  const line = fc.record({
    where: pick('https://a.example/feedback', 'https://b.example/f?limit=5', 'data/café reports.json'),
    before: pick('', '  ', '- ', '* ', '1. ', '•\u00a0', '\ufeff', '\u200b'),
    quote: pick('', '"', '`'),
    arrow: pick(' -> ', '->', '\t=>\t', '\u00a0→\u00a0'),
    repo: pick('acme/web', 'https://github.com/acme/web', 'git@github.com:acme/web.git', 'acme/web/'),
    after: pick('\n', '\r\n', '\r', ' \n\n', ' # live\n', '\u200e\n', '\n# off for now\n'),
  })
  await holds([fc.array(line)], (lines) => {
    const typed = lines.map((l) => l.before + l.quote + l.where + l.quote + l.arrow + l.repo + l.after).join('')
    expect(sourcesOf(typed)).toEqual(sourcesOf(lines.map(({ where }) => `${where} -> acme/web`).join('\n')))
  })
})

test('any source list is read or refused, and never gives a file outside the workspace', async () => {
  await holds([fc.constantFrom('', '../', 'a/../../', '/', 'http://', 'C:\\'), hostileText], (start, rest) => {
    for (const { url, name } of inputs.safeParse({ 'feedback-sources': start + rest }).data?.sources ?? []) {
      if (url) expect(url.protocol).toBe('https:')
      else expect(name).not.toMatch(/^(?:\/|\.\.\/)/)
    }
  })
})

test.each(['"t0ken"', 'Authorization: Bearer t0ken', 'a.example t0ken # rotated in May', 'a.example: “t0ken”'])(
  'the token line %s',
  (line) => expect(sourcesOf('https://a.example/f', line)[0].token).toBe('t0ken'),
)

test('names may be pasted from a page or typed in another script', () => {
  expect(splitList('“needs review”，\u200bバグ, `bug`')).toEqual(['needs review', 'バグ', 'bug'])
})

test.each([
  ['db/**, billing/**', /a line of its own/],
  ['src\\billing\\**', /forward slashes/],
  ['*.{sql,csv}\napp/\\[id\\]/**', undefined],
])('protected-paths %j never silently protects nothing', (globs, message) => {
  const { error } = buildInputs.safeParse({ 'protected-paths': globs })
  expect(error?.message).toEqual(message && expect.stringMatching(message))
})

test("a source's filters are not taken for its credentials", async () => {
  const visit = async (query) => {
    const items = [{ title: 'paging for maintainer by created_at, 4f9a1c7e' }]
    const { reports, confidential } = await read(items, `https://a.example/f?${query}`)
    return [reports[0].text.title, confidential]
  }
  expect(await visit('keyword=paging&author=maintainer&assignee=maintainer')).toEqual([
    'paging for maintainer by created_at, 4f9a1c7e',
    false,
  ])
  expect(await visit('sort_key=created_at&key=4f9a1c7e')).toEqual([
    'paging for maintainer by created_at, [redacted]',
    true,
  ])
})

test.each([
  ['20261120T120000Z', Date.UTC(2026, 10, 20, 12)],
  ['2026年11月20日 12:00', Date.UTC(2026, 10, 20, 12)],
  ['20. 11. 2026', Date.UTC(2026, 10, 20)],
  ['1. 2. 2026', undefined],
  ['0', undefined],
  ['2026', undefined],
  ['0001-01-01T00:00:00Z', undefined],
  ['20261120120000', undefined],
  ['1795176000000000', undefined],
])('the date %s is read rightly or not at all', (text, time) => expect(toTime(text)).toBe(time))

test('the same words are one report in either Unicode form, and their count can be stored', async () => {
  const { reports } = await read(['NFC', 'NFD'].map((form) => ({ title: 'café'.normalize(form), count: 1e308 })))
  expect(reports.map(({ count }) => count)).toEqual([2e9])
})

test('no item sinks a source', async () => {
  const name = fc.constantFrom('id', 'Title', 'body', 'count', 'created_at', 'status', 'kind', 'agent', '__proto__')
  const someItems = fc.array(fc.dictionary(name, fc.jsonValue({ maxDepth: 1 })), { maxLength: 3 })
  for (const items of await fc.sample(someItems, { seed: SEED })) {
    const { reports } = await read([...items, { id: 'last', title: 'kept' }])
    expect(reports.at(-1).text.title).toBe('kept')
  }
})
