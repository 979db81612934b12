import { expect, test } from 'vitest'
import { problemWithPulls } from '../../src/change/admit/access.js'
import { createBranch, storeCommit } from '../../src/github/git/commits.js'
import { readRepo } from '../../src/github/repos/repos.js'
import { connect, REPO } from './connect.js'

const WORKFLOW = '.github/workflows/ci.yml'

test('a file can become a folder, and a folder a file', async () => {
  const { repo, github } = await connect({ repo: { files: { 'README.md': 'x', bin: 'x', 'docs/a.md': 'x' } } })
  const changes = { bin: null, 'bin/run': 'new', 'docs/a.md': null, docs: 'new' }
  const treeOf = (sha) => repo.git('rev-parse', `${sha}^{tree}`)
  const [parent, tree] = [repo.sha(), treeOf(repo.commit('expected', changes))]
  const files = Object.entries(changes).map(([path, text]) => ({
    path,
    mode: '100644',
    content: text && Buffer.from(text),
  }))
  const sha = await storeCommit(github, REPO, {
    message: 'Swap',
    base: { sha: parent, tree: treeOf(parent) },
    tree,
    files,
  })
  expect(treeOf(sha)).toBe(tree)
})

test.each([
  ['the workflow token', {}],
  ['a classic token', { kind: 'user' }],
])('a branch that %s may not make, because the workflows have changed since, names that cause', async (_, token) => {
  const { repo, github } = await connect({ token, repo: { files: { [WORKFLOW]: 'on: push\n' } } })
  const start = repo.sha()
  repo.commit('main', { [WORKFLOW]: 'on: pull_request\n' })
  await expect(createBranch(github, REPO, 'fix/a', start)).rejects.toThrow(/workflow files.*"workflow" scope/)
  expect(await createBranch(github, REPO, 'fix/b', repo.sha())).toBe(true)
})

test.each([
  [{ login: 'outsider' }, undefined],
  [{ login: 'outsider', fineGrained: true }, expect.stringContaining('classic')],
  [{ fineGrained: true }, undefined],
  [{ fineGrained: true, repos: [] }, expect.stringContaining('may not push')],
])("what a user's token cannot publish is known before any spend (%j)", async (token, problem) => {
  const { github } = await connect({ token: { kind: 'user', ...token } })
  expect((await problemWithPulls(github, await readRepo(github, REPO)))?.message).toEqual(problem)
})
