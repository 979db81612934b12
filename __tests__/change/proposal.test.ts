import { expect, test } from 'vitest'
import { Admitter } from '../../src/change/admit/admit.js'
import { publish } from '../../src/change/publish/publish.js'
import { connect, REPO } from '../github/connect.js'

test('a proposal that is written by hand is published with no model and no clone', async () => {
  const { github, repo } = await connect({ repo: { files: { 'README.md': 'x' } } })
  const treeOf = (sha) => repo.git('rev-parse', `${sha}^{tree}`)
  const tree = treeOf(repo.commit('sketch', { 'NOTES.md': 'Notes\n' }))
  const proposal = {
    destination: { kind: 'new-pull', repo: REPO, branch: 'feat/notes', label: 'agent-feature' },
    selfPicked: false,
    title: 'docs: Add notes',
    body: { summary: 'There were none.', caveats: [], sections: [{ heading: 'Why', body: 'Asked for.' }] },
    stamp: { v: 1, mode: 'feature', name: 'notes', keys: ['notes'], proof: 'checks' },
    change: {
      base: { sha: repo.sha('main'), tree: treeOf('main') },
      tree,
      files: [{ path: 'NOTES.md', mode: '100644', content: Buffer.from('Notes\n') }],
      writeUp: { changes: [], template: [] },
    },
  }
  const services = { github, admitter: new Admitter(github, undefined), settings: { labels: [], reviewers: [] } }
  expect(await publish(proposal, services)).toMatchObject({ kind: 'opened', proof: 'checks' })
  expect([treeOf('feat/notes'), repo.pulls[0].title]).toEqual([tree, 'docs: Add notes'])
  expect(repo.pulls[0].body).toMatch(/There were none\.[\s\S]+## Why\s+Asked for\./)
  expect(await publish(proposal, services)).toMatchObject({ kind: 'covered' })
})
