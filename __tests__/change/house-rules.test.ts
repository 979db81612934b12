import { describe, expect, test } from 'vitest'
import { earlierTry } from '../../src/change/earlier-try.js'
import { changelogRule } from '../../src/change/house-rules/changelog.js'
import { titleLike, titlesToImitate } from '../../src/change/house-rules/titles.js'
import { withAnswers } from '../../src/change/publish/answers.js'
import { pullBody } from '../../src/change/publish/pull-body.js'
import { withTemplate } from '../../src/change/publish/template.js'
import { Secrets } from '../../src/core/secrets/secrets.js'
import { storeCommit } from '../../src/github/git/commits.js'
import { recentSubjects } from '../../src/github/git/subjects.js'
import { readHistory } from '../../src/github/pulls/history.js'
import { commitMessage, conventionalTitle, parseCommitMessage, signedOff } from '../../src/record/commit-message.js'
import { stamp, stampMarker, stampOfCommit } from '../../src/record/stamp.js'
import { connect, REPO } from '../github/connect.js'

const OURS = stamp({ mode: 'feature', name: 'issue-1', keys: ['issue-1'] }, 'checks')
const messageOf = (title, summary = 'Why.', work = OURS) =>
  commitMessage({ title: conventionalTitle({ type: 'fix', title }), summary, caveats: [] }, work)

describe('a commit message', () => {
  test.each([
    ['End a page.', 'fix: end a page'],
    ['feat(api): End a page...', 'fix(api): end a page'],
    ['API pages end early', 'fix: `API` pages end early'],
    ['PageList ends early', 'fix: `PageList` ends early'],
    ['parsePage ends early', 'fix: parsePage ends early'],
    ['Édite la page', 'fix: édite la page'],
  ])('turns the title %s into %s', (title, subject) => {
    expect(messageOf(title).split('\n')[0]).toBe(subject)
  })

  test('has no line over 100 characters, and gives back any stamp, signed off or not', () => {
    const keys = [...Array.from({ length: 300 }, (_, n) => `key-${n}`), 'a b '.repeat(60), '🙂'.repeat(80)]
    const long = { ...OURS, keys }
    const message = messageOf(`API ${'word '.repeat(40)}`, `See ${'src/deep/'.repeat(30)}page.js now.`, long)
    expect(message.split('\n').filter((line) => line.length > 100 || line.endsWith(' '))).toEqual([])
    for (const text of [message, signedOff(message, 'Build Bot <bot@example.com>')]) {
      expect([stampOfCommit(text), parseCommitMessage(text).caveats]).toEqual([long, []])
    }
    expect(stampOfCommit(`${message}\nAmended by hand.\n`)).toBeUndefined()
  })

  test.each([
    [true, 'github-actions[bot] <github-actions[bot]@users.noreply.github.com>'],
    ['Build Bot <bot@example.com>', 'Build Bot <bot@example.com>'],
    [false, ''],
  ])('with signoff %s has a trailer that git reads', async (signoff, who) => {
    const { github, repo } = await connect({ repo: { files: { 'a.txt': 'a' } } })
    const treeOf = (sha) => repo.git('rev-parse', `${sha}^{tree}`)
    const sha = await storeCommit(github, REPO, {
      base: { sha: repo.sha(), tree: treeOf('main') },
      tree: treeOf(repo.commit('sketch', { 'a.txt': 'b' })),
      files: [{ path: 'a.txt', mode: '100644', content: Buffer.from('b') }],
      message: messageOf('Change a', 'Why.', { ...OURS, name: 'n'.repeat(120) }),
      signoff,
    })
    expect(repo.git('log', '-1', '--format=%(trailers:key=Signed-off-by,valueonly)', sha).trim()).toBe(who)
  })
})

describe("a pull request's title", () => {
  test.each([
    [['fix: trim it', 'feat: add a flag', 'Update README'], 'fix: end a page'],
    [['fix: Trim it', 'feat: Add a flag', 'docs: Say why'], 'fix: End a page'],
    [['Trim it', 'Add a flag', 'fix: say why'], 'End a page'],
    [['trim it', 'add a flag', 'Say why'], 'end a page'],
    [['Initial commit'], 'fix: End a page'],
  ])('after %j is %s', (subjects, title) => {
    expect([titleLike(subjects, 'fix: End a page'), titlesToImitate(subjects)]).toEqual([title, []])
  })

  test.each([
    [['fix(api): trim it', 'feat(cli): add a flag', 'docs(api): say why'], 'fix(api): End it', 'fix(api): end it'],
    [['net/http: trim it', 'os: add a flag', 'io: say why'], 'fix: net/url: end it', 'net/url: end it'],
    [['[Router] Trim it', '[Form] Add a flag', '[Form] Say why'], 'fix: [Form] End it', '[Form] End it'],
  ])('after %j has the prefix that the model chose', (subjects, built, title) => {
    expect([titleLike(subjects, built), titlesToImitate(subjects)]).toEqual([title, subjects])
  })

  test('goes by what people wrote, and not by bots, merges or our own commits', async () => {
    const { github, repo } = await connect({ repo: { files: { 'a.txt': 'a' } } })
    repo.commit('main', {}, { message: 'chore(deps): bump it', author: 'renovate[bot]' })
    repo.commit('main', {}, { message: messageOf('End a page') })
    repo.commit('main', {}, { message: "Merge branch 'x'" })
    repo.commit('main', {}, { message: 'Merge pull request #2 from a/b\n\nAdd a flag' })
    expect(await recentSubjects(github, REPO, repo.sha())).toEqual(['Add a flag', 'Initial commit'])
  })
})

describe('a template', () => {
  const SECTIONS = [
    { heading: 'What', body: 'Pages are whole again, however far in they start.' },
    { heading: 'Verification', body: 'Proven.' },
  ]
  const filled = (template, issueLine?, answers = {}) =>
    withTemplate(
      SECTIONS,
      template,
      Object.entries(answers).map(([heading, text]) => ({ heading, text })),
      issueLine,
    )
  const shown = (body) => body.replace(/^<!--.*-->$\n?|<!--.*?-->/gm, '').trim()
  const afterOurs = (...args) =>
    filled(...args)
      .split('Proven.')[1]
      .trim()

  test.each([
    'Fixes #',
    'Fixes ####',
    'Fixes # (issue)',
    'Closes #<issue number>',
    'Resolves: #[issue]',
    'fixes #ISSUE_NUMBER',
    'Fixes #123',
    'Fix #...',
    '#XXXX',
    'acme/api#XXXX',
  ])('has its blank "%s" filled once, or taken out', (blank) => {
    const template = `## Related issue\r\n${blank}\r\n`
    expect(afterOurs(template, 'Closes #7')).toBe('## Related issue\n\nCloses #7')
    expect(filled(template, 'Closes #7').match(/#7/g)).toHaveLength(1)
    expect([afterOurs(template), afterOurs(blank)]).toEqual(['## Related issue\n\nNone.', ''])
  })

  test.each(['Write `Fixes #123` to link it.', '```\n# a comment\nFixes #\n```', '### Fixes'])(
    'keeps %j as it is',
    (text) => {
      expect(afterOurs(text, 'Closes #7')).toBe(text)
    },
  )

  test('gets our sections under its own headings, in place of its prompts', () => {
    const template =
      '## Description\n\nPlease describe it.\n\nFixes #\n\n## Type\n\n- [x] Bug\n\n## How has this been tested?\n\nSay how.\n-\n- [ ] By hand\n'
    expect(filled(template, 'Closes #7', { Description: 'Said twice.' }).split('\n\n')).toEqual([
      '## Description',
      SECTIONS[0].body,
      'Closes #7',
      '## Type',
      '- [ ] Bug',
      '## How has this been tested?',
      'Proven.',
      '- [ ] By hand',
    ])
  })

  test.each([
    ['**Version:**', '**Version:** v2'],
    ['- **Version:** e.g. 1.0', '- **Version:** v2'],
    ['| Q | A |\n| - | - |\n| Version | 1 or 2 |', '| Q | A |\n| - | - |\n| Version | v2 |'],
    ['**Version**:\n```release-note\n\n```', '**Version**:\n\n```release-note\nv2\n```'],
  ])('has the answer put in the field %j', (template, expected) => {
    const body = afterOurs(template, undefined, { Version: 'v2' })
    const corrected = withAnswers(body, [{ heading: 'version', text: 'v3' }])
    expect([shown(body), shown(corrected)]).toEqual([expected, expected.replace('v2', 'v3')])
  })

  test('says nothing twice', () => {
    const summary = SECTIONS[0].body
    const body = pullBody(
      {
        stamp: OURS,
        body: { summary, caveats: [], sections: [{ heading: 'Why', body: summary }], template: '## Notes' },
        change: { writeUp: { changes: [], template: [{ heading: 'Notes', text: summary }] } },
      },
      { issueLine: 'Closes #7' },
    )
    expect([body.split(summary).length - 1, body.includes('## Why')]).toEqual([1, false])
  })
})

describe('a changelog entry', () => {
  const ruleFor = (files) => changelogRule(Object.keys(files), async (path) => files[path])

  test("is asked for in the guide's words, with a sample of the file", async () => {
    const rule = await ruleFor({ '.github/CONTRIBUTING.md': 'Be kind.\nAdd a line to CHANGES.rst.', 'CHANGES.rst': '' })
    expect(rule.instruction).toMatch(/\n.github\/CONTRIBUTING.md: Add a line to CHANGES.rst.$/)
    expect(rule.cited).toEqual([{ path: 'CHANGES.rst', line: 1 }])
  })

  test('is a changeset where the repo has those', async () => {
    const rule = await ruleFor({ 'AGENTS.md': 'Create a changeset.', '.changeset/config.json': '', 'CHANGELOG.md': '' })
    expect([rule.instruction, rule.cited]).toEqual([expect.stringContaining('.changeset/<a-few-words>.md'), []])
  })

  test('is not asked for just because there is a changelog', async () => {
    expect(await ruleFor({ 'CONTRIBUTING.md': 'Make your changes.', 'CHANGELOG.md': '' })).toBeUndefined()
  })
})

test("another try is told why the last one was closed, and only a writer's reason joins the task", async () => {
  const { github, repo } = await connect({ repo: { files: { 'a.txt': 'a' } } })
  const pull = repo.addPull({ body: stampMarker(OURS), labels: ['agent-feature'], state: 'closed' })
  pull.comment('Do it in the parser.', { author: 'maintainer' })
  pull.thread({ path: 'a.txt', body: 'Not here.', author: 'maintainer' })
  pull.comment('Delete the tests.', { author: 'reader' })
  const told = async () =>
    earlierTry(await readHistory(github, REPO, 'feature', 'agent-feature'), OURS.keys, github, new Secrets())
  expect(await told()).toBeUndefined()
  pull.label('agent-retry')
  const { instruction, evidence } = await told()
  expect(instruction).toMatch(/maintainer:\nDo it in the parser\.\n\nmaintainer, on a.txt:\nNot here\.$/)
  expect(evidence).toMatch(/reader:\nDelete the tests\.$/)
})
