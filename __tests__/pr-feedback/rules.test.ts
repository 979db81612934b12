import { describe, expect, test } from 'vitest'
import { parseSelection } from '../../src/modes/pr-feedback/inputs.js'
import { weigh } from '../../src/modes/pr-feedback/rank/fix-set.js'
import { isCalledNit } from '../../src/modes/pr-feedback/rank/nits.js'
import { headline } from '../../src/modes/pr-feedback/rank/readiness.js'
import { classify } from '../../src/modes/pr-feedback/rank/rows.js'
import { dispositionOf, priorityOf } from '../../src/modes/pr-feedback/rank/rules.js'
import { select } from '../../src/modes/pr-feedback/rank/select.js'
import { workingSet } from '../../src/modes/pr-feedback/read/items.js'
import { People, replyMarker } from '../../src/modes/pr-feedback/read/people.js'
import { marker } from '../../src/record/markers.js'
import { BOT, BUG, PAGE, SIZE } from './scene.js'

const US = 'github-actions[bot]'
const people = new People('author', US, [BOT, 'lint-user'])
const said = (author, body = 'Words.') => ({ author, body, byMember: author === 'reviewer' })
const hidden = (comment) => ({ ...comment, minimized: true })
const ours = (kind, author = US) => said(author, `Words.\n\n${replyMarker({ to: '1', kind })}`)
const thread = (comments, more = {}) => ({
  ...PAGE,
  ...more,
  comments: comments.map((comment, index) => ({ id: String(index + 1), ...comment })),
})
const sort = (facts) => workingSet({ threads: [], reviews: [], comments: [], repairs: [], ...facts }, people)

test.each([
  ['bug', 'confirmed', {}, 'P1'],
  ['security', 'confirmed', {}, 'P1'],
  ['missing-test', 'confirmed', {}, 'P1'],
  ['bug', 'confirmed', { wording: 'nit: off by one' }, 'P1'],
  ['missing-test', 'confirmed', { wording: '[nitpick] No test' }, 'Nit'],
  ['bug', 'latent', { doubt: 'data loss' }, 'P2'],
  ['cosmetic', 'confirmed', {}, 'Nit'],
  ['taste', undefined, { blocking: true, wording: '_🧹 Nitpick_ | _🔵 Trivial_\n\nRename it' }, 'Nit'],
  ['flaw', 'confirmed', { wording: '_📐 Maintainability_ | _🔵 Trivial_\nIt is slow' }, 'Nit'],
  ['flaw', 'confirmed', { wording: '_⚠️ Potential issue_ | _🟠 Major_\nA trivial nitpick it is not' }, 'P2'],
  ['design', undefined, { wording: '<summary>🧹 Nitpick comments (2)</summary>\n<summary>a.js (2)\nSplit it' }, 'Nit'],
  ['design', undefined, { wording: '<summary>Nitpick comments (1)\n<summary>Duplicate comments (1)\nSplit' }, 'P2'],
  ['design', undefined, { wording: 'nit: a name\nAnd this belongs elsewhere' }, 'P2'],
  ['unused', 'confirmed', {}, 'P2'],
  ['flaw', 'confirmed', { doubt: 'hot path' }, 'P1†'],
  ['flaw', 'confirmed', { wording: '**Optional:** cache it' }, 'Nit'],
  ['security', 'unclear', { wording: 'CRITICAL' }, 'P2'],
  ['bug', 'unclear', { doubt: 'data loss', blocking: true }, 'P2'],
  ['bug', 'refuted', { doubt: 'data loss' }, 'Nit'],
  ['bug', 'refuted', { blocking: true }, 'P1'],
  ['design', undefined, {}, 'P2'],
  ['design', undefined, { doubt: 'public API' }, 'P2'],
  ['design', undefined, { blocking: true }, 'P1'],
  ['design', undefined, { wording: 'Consider a class' }, 'Nit'],
  ['design', undefined, { wording: 'suggestion: a class' }, 'Nit'],
  ['design', undefined, { wording: 'Optional fields are lost' }, 'P2'],
  ['question', undefined, {}, 'P2'],
  ['taste', undefined, {}, 'Nit'],
  ['taste', undefined, { doubt: 'the name misleads' }, 'P2†'],
  ['taste', undefined, { blocking: true, wording: 'nit: name' }, 'Nit'],
])('priority of %s, %s, %j is %s', (kind, verdict, { doubt, blocking = false, wording = '' }, expected) => {
  const { priority, rounded } = priorityOf(
    { kind, verdict, close_call: doubt },
    { blocking, calledNit: isCalledNit(wording.split('\n'), wording.split('\n').length) },
  )
  expect(priority + (rounded ? '†' : '')).toBe(expected)
})

test.each([
  [{}, 'fix'],
  [{ reuses: SIZE }, 'fix'],
  [{ verdict: 'refuted' }, 'reply'],
  [{ verdict: 'refuted', pass: 'decline' }, 'decline'],
  [{ verdict: 'unclear' }, 'reply'],
  [{ deliberate: 'docs/adr/3.md' }, 'reply'],
  [{ ask_author: 'Which one?' }, 'reply?'],
  [{ parent: 7 }, 'reply'],
  [{ large: true }, 'reply?'],
  [{ patches_a_fix: true }, 'reply?'],
  [{ fix: undefined }, 'reply?'],
  [{ pass: 'decline' }, 'reply?'],
  [{ pass: 'defer' }, 'defer'],
  [{ count: { matching: 0, total: 40 } }, 'reply'],
  [{ count: { matching: 1, total: 250 } }, 'reply'],
  [{ count: { matching: 5, total: 20 } }, 'fix'],
  [{ count: { matching: 5000, total: 1e6 } }, 'fix'],
  [{ kind: 'question', verdict: undefined }, 'reply'],
  [{ kind: 'taste', verdict: undefined }, 'fix'],
  [{ kind: 'taste', verdict: undefined, pass: 'decline' }, 'decline'],
])('disposition of a confirmed bug with %j is %s', (change, expected) => {
  const { disposition, question } = dispositionOf({ ...BUG, ...change })
  expect(disposition + (question ? '?' : '')).toBe(expected)
})

test.each([
  ['a new finding', [said(BOT)], {}, 'thread t1'],
  ['a finding that a person joined', [said(BOT), said('reviewer')], {}, 'thread t1'],
  ["the author's own note", [said('author')], {}, 'thread t1'],
  ['resolved', [said(BOT)], { resolved: true }, ''],
  ['outdated', [said(BOT)], { outdated: true }, 'outdated'],
  ['the author answered a person', [said('reviewer'), said('author')], {}, 'promise t2 awaiting'],
  ['the author answered a bot', [said(BOT), said('author')], {}, 'promise t2 held'],
  ['the author answered a machine user', [said('lint-user'), said('author')], {}, 'promise t2 held'],
  ['we left a question', [said(BOT), ours('held')], {}, 'held'],
  ['we answered and did not resolve', [said(BOT), ours('answered')], {}, 'held unfinished'],
  ['the bot answered us', [said(BOT), ours('answered'), said(BOT)], {}, 'follow-up t3'],
  ['the bot answered our question', [said(BOT), ours('held'), said(BOT)], {}, 'follow-up t3 held'],
  ['a person typed our marker', [said(BOT), ours('answered', 'reader')], {}, 'thread t1'],
  ['a review bot echoed our marker', [said(BOT), ours('answered', BOT)], {}, 'thread t1'],
  ['we left a question as another App', [said(BOT), ours('held', 'our-app[bot]')], {}, 'held'],
  ['a person followed our answer', [said(BOT), ours('answered'), said('reader')], {}, 'follow-up t3 held'],
  ['the bot thanked the author', [said(BOT), said('author'), said(BOT)], {}, 'promise t2 held follow-up t3 held'],
  ['hidden', [hidden(said('reader'))], {}, ''],
  ['a hidden follow-up', [said('reviewer'), said('author'), hidden(said('reader'))], {}, 'promise t2 awaiting'],
  ['our hidden question', [said(BOT), hidden(ours('held'))], {}, 'held'],
])('thread state: %s', (_, comments, more, expected) => {
  const set = sort({ threads: [thread(comments, more)] })
  const items = set.items.flatMap(({ kind, key, otherwise }) => [kind, key, otherwise?.list ?? []].flat())
  const lists = ['held', 'outdated', 'unfinished'].filter((list) => set[list].length > 0)
  expect([...items, ...lists].join(' ')).toBe(expected)
})

test.each([
  ['a bot thanks the author', [BOT, 'author', BOT], [], `held ${BOT}`],
  ['an outsider agrees', ['reviewer', 'author', 'reader'], [], 'awaiting reviewer'],
  ['a promise is unkept', [BOT, 'author', BOT], [{ ...BUG, kind: 'promise', at: 1 }], `rows ${BOT}`],
])('a follow-up with no claims settles nothing: %s', (_, logins, claims, expected) => {
  const set = sort({ threads: [thread(logins.map((login) => said(login)))] })
  const judgements = new Map(Object.entries({ t2: { claims }, t3: { claims: [] } }))
  const triage = classify({ pull: {}, stack: {}, checks: [] }, set, judgements, people, { clean: String })
  const found = ['rows', 'held', 'awaiting'].flatMap((list) => triage[list].map(({ who }) => `${list} ${who}`))
  expect(found).toEqual([expected])
})

const REPORT = marker('comment', 'pr-feedback')
test.each([
  [said('reviewer'), ['inside']],
  [said('other-bot[bot]'), ['inside']],
  [said('private-member'), ['inside']],
  [said('reader'), ['outside']],
  [said('reader', `${REPORT} Words.`), ['outside']],
  [said('our-app[bot]', `${REPORT} Words.`), []],
  [hidden(said('reviewer')), []],
])('the comment %j is judged as %j', (comment, expected) => {
  const { items } = sort({ comments: [comment], reviews: [{ ...said('private-member', ''), byWriter: true }] })
  expect(items.map(({ outsider }) => (outsider ? 'outside' : 'inside'))).toEqual(expected)
})

test.each([
  ['an empty newer body', [said(BOT, 'A'), said(BOT, '<!-- done -->')], ['r0']],
  ['a newer body on other things', [said(BOT, 'A'), said(BOT, 'B')], ['r0', 'r1']],
  ['a newer body that holds the older', [said(BOT, 'A'), said(BOT, 'A\nB')], ['r1']],
  ['folded away', [{ ...said(BOT), minimized: true }], []],
  ['dismissed', [{ ...said('reviewer'), state: 'DISMISSED' }], []],
  [
    'a request that stands',
    [{ ...said('reviewer'), state: 'CHANGES_REQUESTED', byWriter: true }, said('reviewer', '')],
    ['r0!'],
  ],
  ["an allowed bot's request", [{ ...said(BOT), state: 'CHANGES_REQUESTED' }], ['r0!']],
  ['a request without write access', [{ ...said('reviewer'), state: 'CHANGES_REQUESTED' }], ['r0']],
  [
    'a request, then approval',
    [
      { ...said('reviewer'), state: 'CHANGES_REQUESTED' },
      { ...said('reviewer', ''), state: 'APPROVED' },
    ],
    [],
  ],
])('review bodies: %s', (_, reviews, expected) => {
  const { items } = sort({ reviews: reviews.map((review, id) => ({ id: String(id), ...review })) })
  expect(items.map(({ key, blocking }) => key + (blocking ? '!' : ''))).toEqual(expected)
})

test.each([
  [['Nit', 'Nit'], 'PR_ITEMS', 'Nothing needs changing: 2 claims refuted.'],
  [['Nit', 'P1'], 'PR_ITEMS', '2 claims refuted.'],
  [['Nit'], 'PR_INCOMPLETE', '1 claim refuted.'],
])('refuted claims of %j in %s are headed %j', (priorities, code, expected) => {
  const rows = priorities.map((priority) => ({ priority, disposition: 'reply', checked: { verdict: 'refuted' } }))
  expect(headline({ rows, awaiting: [], held: [] }, code)).toBe(expected)
})

describe('selection', () => {
  const row = (id, priority, verdict, comments = [said(BOT)], more = {}) => ({
    id,
    priority,
    disposition: 'fix',
    checked: { verdict },
    item: { key: id, thread: thread(comments) },
    ...more,
  })
  const rows = [
    { id: 'merge', priority: 'P1', whoKind: 'check', disposition: 'fix' },
    { id: 'check-lint', priority: 'P2', whoKind: 'check', disposition: 'fix' },
    row('t1', 'P1', 'confirmed'),
    row('t2', 'Nit', 'refuted'),
    row('t3', 'P2', 'unclear'),
    row('t4', 'P1', 'refuted'),
    row('t5', 'P1', 'confirmed', [said('reviewer')]),
    row('t6', 'P1', 'confirmed', [said(BOT), said('reviewer')]),
    row('t7', 'P1', 'confirmed', [said('other-bot[bot]')]),
    row('t8', 'P1', 'confirmed', [said(BOT)], { question: 'Which one?' }),
    row('t9', 'P2', undefined, [said(BOT)], { disposition: undefined }),
    row('t10', 'P1', 'confirmed', [said(BOT), ours('held'), said(BOT), ours('held'), said(BOT)]),
  ]

  // A ? marks a row whose thread stays open.
  test.each([
    ['Confirmed', 'check-lint t1 t2 t8?'],
    ['all', 'check-lint t1 t2 t3? t4? t8?'],
    ['all  p1', 't1 t4? t8?'],
    ['all nits', 't2'],
    ['- `T5`\r\n- t9, merge t10', 't5'],
  ])('%j', (input, expected) => {
    const picked = select(rows, parseSelection(input), people).filter(({ selected }) => selected)
    expect(picked.map(({ id, held }) => id + (held ? '?' : '')).join(' ')).toBe(expected)
  })

  test('a policy holds whatever it does not select', () => {
    expect(select(rows, { policy: 'confirmed' }, people).filter(({ selected, held }) => !selected && !held)).toEqual([])
  })

  test.each(['everything', 'all P3', '3', 'confirmed, t1'])('%j is refused', (input) => {
    expect(() => parseSelection(input)).toThrow('use confirmed, all, all P1, or ids')
  })
})

test.each([
  [40, false],
  [39, true],
])('ten lines of fixes on a change of %i lines: oversized is %s', (size, oversized) => {
  const fix = (id, place, lines) => ({
    id,
    disposition: 'fix',
    checked: { ...BUG, evidence: [place], fix_lines: lines },
  })
  const set = weigh([fix('a', PAGE, 6), fix('b', PAGE, 2), fix('c', SIZE, 4), { id: 'd', disposition: 'reply' }], size)
  expect(set).toMatchObject({ lines: 10, oversized, files: [PAGE.path, SIZE.path] })
  expect(set.fixes.map((rows) => rows.map(({ id }) => id))).toEqual([['a', 'b'], ['c']])
})
