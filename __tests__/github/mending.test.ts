import { expect, test } from 'vitest'
import { mendLabels } from '../../src/change/publish/labels.js'
import { GitHub } from '../../src/github/client/client.js'
import { keepComment } from '../../src/github/issues/comments.js'
import { readHistory } from '../../src/github/pulls/history.js'
import { stamp, stampMarker } from '../../src/record/stamp.js'
import { connect, REPO } from './connect.js'

test('two runs that both post leave one comment', async () => {
  const { server, issue, github } = await connect()
  let resolve = () => {}
  const bothPosting = new Promise((done) => {
    resolve = done
  })
  let posts = 0
  server.intercept(async ({ operation }) => {
    if (!/^POST .*comments$/.test(operation)) return
    if (++posts === 2) resolve()
    await bothPosting
  })
  const keep = (markdown: string) =>
    keepComment(new GitHub(github.options), { repo: REPO, number: 1 }, { name: 'note', markdown })
  const urls = await Promise.all([keep('One'), keep('Two')])
  expect([posts, issue.comments.map(({ url }) => url)]).toEqual([2, [...new Set(urls)]])
})

const OURS = { mode: 'feature', label: 'ours' }
const takeOff = (name: string) => (pull) => pull.label(name).unlabel(name)

test.each([
  ['never labelled', () => {}, ['ours', 'bug'], ['reviewer']],
  ['labelled', (pull) => pull.label('ours'), ['ours'], []],
  ['with our label taken off', takeOff('ours'), [], []],
  ['with another label taken off', takeOff('bug'), ['ours'], ['reviewer']],
  ['with its reviewer taken off', (pull) => pull.event('ReviewRequestRemovedEvent'), ['ours', 'bug'], []],
  ['closed', (pull) => pull.close(), [], []],
])('a pull request of ours, %s', async (state, change, labels, reviewers) => {
  const { server, repo, github } = await connect({ repo: { files: { a: 'a' }, collaborators: { reviewer: 'write' } } })
  const body = stampMarker(stamp({ mode: OURS.mode, name: 'a', keys: ['k'] }, 'checks'))
  const pull = repo.addPull({ author: 'github-actions[bot]', body, files: { b: 'b' } })
  change(pull)
  const history = await readHistory(github, REPO, OURS.mode, OURS.label)
  const before = server.requests.length
  await mendLabels(github, history, OURS, { labels: ['bug'], reviewers: ['reviewer'] })
  expect([pull.labels, pull.reviewers]).toEqual([labels, reviewers])
  if (state === 'labelled' || state === 'closed') expect(server.requests).toHaveLength(before)
})
