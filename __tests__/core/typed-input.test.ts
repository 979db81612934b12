import { expect, test } from 'vitest'
import { citationsIn } from '../../src/core/citation.js'
import { nextPageUrl } from '../../src/core/links.js'
import { parseItem, parseRepo } from '../../src/core/repo.js'
import { splitLines, splitList } from '../../src/core/text/lists.js'
import { featureInputs } from '../../src/modes/feature/inputs.js'
import { feedbackInputs } from '../../src/modes/feedback-builder/inputs.js'

const SERVER = 'https://git.example.com'

test('lists take commas, bullets, blank lines, comments, quotes, a BOM and CRLF', () => {
  expect(splitList('\ufeff# labels\r\n- bug, "help wanted"\r\n\r\n* c# # the language\r\n1. docs,\r\n')).toEqual([
    'bug',
    'help wanted',
    'c#',
    'docs',
  ])
  expect(splitLines('- a, b\n#42 is a number\n## heading\n')).toEqual(['a, b', '#42 is a number'])
})

test.each(['""', "''", '``', '“”', '‘’'])('either side of an arrow may stand in the quotes %s', ([open, close]) => {
  const runner = { repo: 'acme/home', serverUrl: SERVER, workspace: '/workspace' }
  const line = (from, to) => `${open}${from}${close} → ${open}${to}${close} # a comment`
  const { sources } = feedbackInputs(runner).parse({
    'feedback-sources': line('https://example.com/feedback', 'acme/api'),
  })
  const { staleModels } = featureInputs(runner).parse({ 'stale-models': line('old-1', 'new-2') })
  expect(sources).toMatchObject([{ name: 'https://example.com/feedback', repo: 'acme/api' }])
  expect(staleModels).toEqual([{ old: 'old-1', replacement: 'new-2' }])
})

test.each([
  ['Acme/API', 'Acme/API'],
  ['acme/api.js/', 'acme/api.js'],
  ['https://github.com/acme/api', 'acme/api'],
  ['HTTPS://GitHub.com/acme/api.git', 'acme/api'],
  ['github.com/acme/api/tree/main?tab=readme', 'acme/api'],
  ['git@git.example.com:acme/api.git', 'acme/api'],
  ['https://gitlab.com/acme/api', undefined],
  ['acme', undefined],
  ['acme/..', undefined],
  ['acme/api/extra', undefined],
])('repo %s is %s', (text, repo) => expect(parseRepo(text, SERVER)).toBe(repo))

test.each([
  ['acme/api#42', 42],
  ['https://github.com/acme/api/issues/42#issuecomment-1', 42],
  ['https://git.example.com/acme/api/pull/42/files', 42],
  ['acme/api#0', undefined],
  ['https://github.com/acme/api/issues/42x', undefined],
])('item %s is %s', (text, number) => expect(parseItem(text, SERVER)).toEqual(number && { repo: 'acme/api', number }))

test.each([
  ['<?page=1>; rel="prev", <?page=3&ids=1,2>; rel="next"', '?page=3&ids=1,2'],
  ['</b>; title="x"; REL=next', '/b'],
  ['</b>; rel="next last"', '/b'],
  ['</a>; rel="next-archive"', undefined],
  ['', undefined],
])('the next page of %s', (header, url) => expect(nextPageUrl(header)).toBe(url))

test('files named in a comment are found, with or without a line', () => {
  expect(citationsIn('See `src/app.js`, Makefile:12 and lib/a-b.ts:7. Version 1.2 is fine.')).toEqual([
    { path: 'src/app.js', line: 1 },
    { path: 'Makefile', line: 12 },
    { path: 'lib/a-b.ts', line: 7 },
  ])
})
