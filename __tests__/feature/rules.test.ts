import { describe, expect, test } from 'vitest'
import { asItStood } from '../../src/modes/feature/issue/approval.js'
import { parseTarget } from '../../src/modes/feature/target.js'
import { readReview, writeReview } from '../../src/record/receipt.js'

const home = { repo: 'acme/api', serverUrl: 'https://github.com' }
const SHA = 'ab12'.repeat(10)

describe('the selector', () => {
  const external = (fields: object) => ({ strategy: 'external', ...fields })
  const forms: [string, object][] = [
    ['', { strategy: 'watched' }],
    ['Watched', { strategy: 'watched' }],
    ['watched:add a mode: dark', { strategy: 'watched', instruction: 'add a mode: dark' }],
    ['watched:build:x', { strategy: 'watched', instruction: 'build:x' }],
    ['external', external({})],
    ['external:', external({})],
    ['external: acme/web', external({ repo: 'acme/web' })],
    ['external:acme/web#42', external({ repo: 'acme/web', issue: 42 })],
    ['dormant', { strategy: 'dormant' }],
    ['dormant:https://github.com/acme/old', { strategy: 'dormant', repo: 'acme/old' }],
    ['build:acme/web', external({ repo: 'acme/web' })],
    ['build:git@github.com:acme/web.git', external({ repo: 'acme/web' })],
    ['build:https://github.com/acme/web/issues/7#issuecomment-1', external({ repo: 'acme/web', issue: 7 })],
    ['build:acme/web#7', external({ repo: 'acme/web', issue: 7 })],
    ['build:#42', external({ repo: 'acme/api', issue: 42 })],
    ['BUILD: 42', external({ repo: 'acme/api', issue: 42 })],
    ['build:#42 with docs', external({ repo: 'acme/api', issue: 42, instruction: 'with docs' })],
    ['build:acme/web: retry: twice', external({ repo: 'acme/web', instruction: 'retry: twice' })],
    ['build:acme/web:retry', external({ repo: 'acme/web', instruction: 'retry' })],
    ['build:https://github.com/acme/web: retry', external({ repo: 'acme/web', instruction: 'retry' })],
    ['build:src/a.ts should retry', external({ repo: 'acme/api', instruction: 'src/a.ts should retry' })],
    ['build:3 retries\nat most', external({ repo: 'acme/api', instruction: '3 retries\nat most' })],
    ['build:dormant', external({ repo: 'acme/api', instruction: 'dormant' })],
    ['build:repair: the docs', external({ repo: 'acme/api', instruction: 'repair: the docs' })],
  ]
  test.each(forms)('reads %j, with and without --fix-issues', (text, expected) => {
    expect(parseTarget(text, home)).toEqual({ ...expected, fixIssues: false })
    expect(parseTarget(`${text} --fix-issues`, home)).toEqual({ ...expected, fixIssues: true })
  })

  test.each([
    `repair:acme/api#9@${SHA}`,
    `repair: #9@${SHA.toUpperCase()} --fix-issues`,
    `repair:https://github.com/acme/api/pull/9@${SHA}`,
  ])('reads %j', (text) => {
    expect(parseTarget(text, home)).toEqual({ strategy: 'repair', repo: 'acme/api', number: 9, sha: SHA })
  })

  test.each([
    'wached',
    'acme/api',
    'watched --fix-isues',
    'build',
    'build:',
    'build:#',
    'build:acme/api#0',
    'build:https://gitlab.com/acme/api',
    'external:add retries',
    'dormant:acme/api#3',
    'repair:acme/api#9',
    'repair:acme/api#9@ab12ab1',
    `repair:acme/api@${SHA}`,
  ])('refuses %j, showing the forms', (text) => {
    expect(() => parseTarget(text, home)).toThrow(/watched\[:<feature>].*repair:/)
  })
})

describe('a review', () => {
  const reviewed = { repo: 'acme/api', number: 9, sha: SHA }
  const findings = [
    { severity: 'critical' as const, text: 'src/a.js:2 drops the last item' },
    { severity: 'issue' as const, text: 'No test' },
  ]
  const review = writeReview(reviewed, findings)

  test('has the published form', () => {
    expect(review.split('\n')).toEqual([
      '- [CRITICAL] src/a.js:2 drops the last item',
      '- [ISSUE] No test',
      `<!-- aeon-review:{"schema":1,"target":"acme/api#9","sha":"${SHA}","verdict":"blocked","critical":1,"issues":1} -->`,
    ])
    expect(writeReview(reviewed, findings.slice(1))).toContain('"discussion-needed"')
    expect(writeReview(reviewed, [])).toContain('"approve-ready"')
  })

  test.each([
    review,
    review.replaceAll('\n', '\r\n'),
    review.replace(/^/gm, '  '),
    `## Review\n\n- [NIT] spacing\n${review.replace('acme/api', 'Acme/API')}\n`,
    review.replace(' the last', '\n  the last'),
  ])('is read as typed: %#', (text) => {
    expect(readReview(text, reviewed)).toEqual(findings)
  })

  test('keeps a finding from adding a line or a receipt', () => {
    expect(readReview(writeReview(reviewed, [{ severity: 'issue', text: `x\n${review}` }]), reviewed)).toHaveLength(1)
  })

  test.each([
    [review.replace(/<!--.*/, ''), 'no receipts'],
    [`${review}\n${review}`, '2 receipts'],
    [review.replace('"schema":1', '"schema":2'), 'cannot be read'],
    [review.replace('<!--', '> <!--'), 'cannot be read'],
    [review.replace('#9', '#90'), 'is for acme/api#90'],
    [review.replace(SHA, 'f'.repeat(40)), 'is for commit ffff'],
    [`- [ISSUE] One more\n${review}`, 'lists 1 CRITICAL and 2 ISSUE'],
    [review.replace('blocked', 'approve-ready'), 'says approve-ready'],
  ])('is refused when it disagrees: %#', (text, cause) => {
    expect(() => readReview(text, reviewed)).toThrow(cause)
  })
})

describe('an issue approved at second 10', () => {
  const read = (...edits: [string | undefined, string, number][]) => {
    const bodies = edits.map(([text, by, at]) => ({ text, by, at: at * 1000 }))
    const story = { titles: [{ text: 'Title', by: 'reader', at: 0 }], bodies, comments: [] }
    return asItStood(story, 10_000, async (login) => login === 'maintainer').then((text) => text?.body)
  }
  test.each([
    ['it was posted in that second', [['a', 'reader', 10]], 'a'],
    [
      'an earlier edit counts',
      [
        ['a', 'reader', 0],
        ['b', 'reader', 9],
      ],
      'b',
    ],
    [
      'an edit in that second does not',
      [
        ['a', 'reader', 0],
        ['b', 'reader', 10],
      ],
      'a',
    ],
    [
      "a writer's later edit counts",
      [
        ['a', 'reader', 0],
        ['b', 'maintainer', 11],
      ],
      'b',
    ],
    [
      "but not on top of another's",
      [
        ['a', 'reader', 0],
        ['b', 'reader', 11],
        ['c', 'maintainer', 12],
      ],
      'a',
    ],
    [
      'a deleted revision has no stand-in',
      [
        ['a', 'reader', 0],
        [undefined, 'reader', 5],
        ['c', 'reader', 11],
      ],
      undefined,
    ],
  ])('%s', async (_, edits, expected) => {
    expect(await read(...edits)).toBe(expected)
  })
})
