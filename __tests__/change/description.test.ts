// The body of our pull request stays true as commits are added.
import { readFileSync } from 'node:fs'
import { expect, test } from 'vitest'
import { Admitter } from '../../src/change/admit/admit.js'
import { wasAdded } from '../../src/change/base-tests.js'
import { publish } from '../../src/change/publish/publish.js'
import { pullBody } from '../../src/change/publish/pull-body.js'
import { describeHead } from '../../src/change/publish/revise-body.js'
import { aboutDiff, aboutPull } from '../../src/change/whole-pull.js'
import { Secrets } from '../../src/core/secrets/secrets.js'
import { compare } from '../../src/github/git/compare.js'
import { readPull } from '../../src/github/pulls/read.js'
import { commitMessage, parseCommitMessage } from '../../src/record/commit-message.js'
import { stamp, stampOfPull } from '../../src/record/stamp.js'
import { connect, REPO } from '../github/connect.js'

const FIRST = stamp({ mode: 'feature', name: 'issue-1', keys: ['issue-1'], issue: 1 }, 'red-green')
const LATER = stamp({ mode: 'feature', name: 'repair', kind: 'repair', keys: ['k'] }, 'checks')
const FILES = { 'src/page.js': 'fixed', 'test/second.test.js': 'test' }

const BODY = pullBody(
  {
    stamp: FIRST,
    body: {
      summary: 'Later pages are whole.',
      caveats: [],
      template: '## Risk\n## Rollout\n## Checklist\n- [ ] Read it',
    },
    change: {
      writeUp: {
        changes: Object.keys(FILES).map((path) => ({ path, change: 'Changed' })),
        template: [
          { heading: 'Risk', text: 'Callers of `job` break.' },
          { heading: 'Rollout', text: 'At once.' },
        ],
      },
    },
  },
  { issueLine: 'Closes #1', correlationId: 'run-9' },
)

async function ourPull(body = BODY, token = {}) {
  const { github, repo } = await connect({ repo: { files: { 'src/page.js': 'broken' } }, token })
  const message = commitMessage({ title: 'fix: End a page', summary: 'Why.', caveats: [] }, FIRST)
  repo.commit('feat/issue-1', FILES, { message, author: 'github-actions[bot]' })
  const pull = repo.addPull({ title: 'End a page', body, head: 'feat/issue-1', author: 'github-actions[bot]' })
  const push = (files, whole, more = {}) => {
    const treeOf = (sha) => repo.git('rev-parse', `${sha}^{tree}`)
    const change = {
      base: { sha: pull.headSha, tree: treeOf(pull.headSha) },
      tree: treeOf(repo.commit('sketch', files, { from: pull.head })),
      files: Object.entries(files).map(([path, text]) => ({
        path,
        mode: '100644',
        content: text && Buffer.from(text),
      })),
      writeUp: { changes: Object.keys(files).map((path) => ({ path, change: 'Added' })), extra: { pull: whole } },
    }
    const destination = { kind: 'existing-pull', repo: REPO, number: pull.number, sha: pull.headSha }
    const body = { summary: 'Adds notes.', caveats: [] }
    const proposal = { destination, title: 'docs: Add notes', body, stamp: LATER, change, ...more }
    return publish(proposal, { github, admitter: new Admitter(github), settings: {} })
  }
  return { github, repo, pull, push }
}

test.each([
  ['this version', BODY],
  ['version 1', readFileSync('__tests__/fixtures/v1/feature.pull.md', 'utf8')],
])('a commit with weaker proof rewrites a body of %s', async (_, body) => {
  const { pull, push } = await ourPull(body)
  const first = pull.headSha.slice(0, 7)
  await push({ 'NOTES.md': 'Notes', 'test/second.test.js': null }, { summary: 'Pages are whole, with notes.' })

  expect(stampOfPull(pull.body)).toMatchObject({ keys: ['issue-1'], proof: 'checks', head: pull.headSha })
  expect(pull.body.match(/^\*\*.*?\*\*/gm)).toEqual([
    '**Proof: checks.**',
    `**Commit ${first}: red-green.**`,
    `**Commit ${pull.headSha.slice(0, 7)}: checks.**`,
  ])
  expect(pull.body.match(/^- `.*/gm)).toEqual(['- `NOTES.md`: Added', '- `src/page.js`: Changed'])
  expect(pull.body).toMatch(/Pages are whole, with notes\.[\s\S]*Closes #1/)
  expect(pull.body).not.toMatch(/Later pages are whole|The slice ended/)
})

test("a person's edits, ticks and commits are kept, and the title keeps its form", async () => {
  const { repo, pull, push } = await ourPull()
  pull.edit({ body: `Ship on Monday.\n\n${BODY.replace('[ ]', '[x]')}`.replaceAll('\n', '\r\n') })
  const byHand = repo.commit(pull.head, { 'hand.txt': 'x' })
  await push({ 'NOTES.md': 'Notes' }, { summary: 'One.' })
  const changes = [{ path: 'src/page.js', change: 'Rewritten' }]
  await push({ 'MORE.md': 'More' }, { summary: 'Two.', title: 'feat: add notes', changes })

  expect(pull.title).toBe('Add notes')
  for (const kept of ['Ship on Monday.', '- [x] Read it', 'aeon-dispatch:run-9', '`src/page.js`: Rewritten', 'Two.']) {
    expect(pull.body.split(kept), kept).toHaveLength(2)
  }
  expect(pull.body.match(/^\*\*(?:Proof|Commit)/gm)).toHaveLength(4)
  expect(pull.body).toContain(`It did not make or prove ${byHand.slice(0, 7)}.`)
})

test('a body that could not be written is reported, and is mended later from the commit', async () => {
  const { github, repo, pull, push } = await ourPull(BODY, {
    permissions: { contents: 'write', 'pull-requests': 'read' },
  })
  const { kind, warnings } = await push({ 'NOTES.md': 'Notes' }, { summary: 'New.' })
  expect([kind, warnings[0].message]).toEqual(['updated', expect.stringContaining('"pull-requests: write"')])

  repo.world.tokens.get(github.options.token).permissions = undefined
  const mend = async () =>
    describeHead(
      github,
      await readPull(github, { repo: REPO, number: pull.number }),
      await compare(github, REPO, 'main', pull.headSha),
    )
  await mend()
  await mend()
  expect(pull.body).toContain('Later pages are whole.\n\nSince then: Adds notes.\n\n<!--')
  expect([stampOfPull(pull.body).proof, pull.edits.length]).toEqual(['checks', 2])
})

test("the model's caution stays until the model corrects it, and code's warning stays whatever it says", async () => {
  const text = {
    title: 'fix: End a page',
    summary: 'Whole.',
    caveats: ['It skips a test.'],
    caution: 'An `a_b` fails.',
  }
  // By way of a commit's message, as for a branch whose pull request is opened by a later run.
  const body = pullBody({ stamp: FIRST, body: parseCommitMessage(commitMessage(text, FIRST)) }, {})
  const { evidence } = aboutPull({ title: '', body, stamp: FIRST }, {}, new Secrets())
  expect(evidence).toContain('An `a_b` fails.')

  const { pull, push } = await ourPull(body)
  const after = async (whole, caution?) => {
    await push({ [`${pull.headSha}.md`]: 'x' }, whole, { body: { summary: 'More.', caveats: [], caution } })
    return pull.body.match(/(?<=^> )\w.*/gm).join(' ')
  }
  expect(await after(undefined, 'Zero fails.')).toBe('An `a_b` fails. Zero fails. It skips a test.')
  expect(await after({ summary: 'New.' })).toBe('An `a_b` fails. Zero fails. It skips a test.')
  expect(await after({ summary: 'New.', caution: 'Zero fails.' }, 'Zero fails.')).toBe('Zero fails. It skips a test.')
  expect(await after({ summary: 'New.', caution: '' })).toBe('It skips a test.')
})

test("the body of someone else's pull request is not touched", async () => {
  const { pull, push } = await ourPull('My own words.')
  expect(await push({ 'NOTES.md': 'Notes' })).toMatchObject({ kind: 'updated', warnings: [] })
  expect(pull.body).toBe('My own words.')
})

test('the model is shown its own words and no proof, and can correct an answer to the template', async () => {
  const { pull, push } = await ourPull()
  const { evidence } = aboutPull({ title: 'End a page', body: BODY, stamp: FIRST }, {}, new Secrets())
  expect(evidence).toMatch(/Later pages are whole[\s\S]*`src\/page.js`: Changed[\s\S]*"risk":\nCallers of `job` break/)
  expect(evidence).not.toContain('Proof')

  await push(
    { 'NOTES.md': 'Notes' },
    { summary: 'New.', answers: [{ heading: 'risk', text: 'Callers of `jobs` break.' }] },
  )
  expect(pull.body.match(/^(?:Callers|At once).*/gm)).toEqual(['Callers of `jobs` break.', 'At once.'])
})

test("the model is pointed to the code that the pull request's hunks change", () => {
  const patch = '@@ -7,4 +9,5 @@ function page() {\n a\r\n b\r\n+c\r\n d\n@@ -30 +33 @@\n-e\n+f'
  const files = ['CHANGELOG.md', 'src/page.js', 'test/page.test.js'].map((path) => ({ path, patch }))
  const { cited } = aboutDiff([...files, { path: 'gone.js', patch: '@@ -1 +0,0 @@\n-a' }], new Secrets())
  expect(cited).toEqual([11, 33].map((line) => ({ path: 'src/page.js', line })))
})

test.each([
  ['page > lists by job', "test('lists')", "test('lists') test('lists by job')", true],
  ['test_job[a-1]', 'def test_all', 'def test_all def test_job', true],
  ['case 1', '', 'test(name)', true],
  ['lists', "test('lists')", "test('lists') test('lists by job')", false],
  ['case 1', 'test(name)', 'test(name)', false],
  ['lists', '', '', false],
])('the test %j, with %j on the base and %j on the head, is new: %s', (name, onBase, onHead, expected) => {
  expect(wasAdded(name, onBase, onHead)).toBe(expected)
})
