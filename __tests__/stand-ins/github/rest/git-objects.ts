import { rmSync } from 'node:fs'
import { join } from 'node:path'
import { notFound, Refusal, unprocessable, Violation } from '../errors.js'
import { person } from '../state/git-store.js'
import { gitCommitShape } from './shapes.js'

const LARGEST_BLOB = 40 * 2 ** 20
const TYPE_OF_MODE = { '040000': 'tree', 160000: 'commit' }

/** A route that needs the repo's git data, which an empty repo and a fork still being made do not have. */
export const gitRoute = (level: string, answer, rest = {}) => ({
  ...rest,
  needs: `contents:${level}`,
  answer(call) {
    if (call.repo.stillForking() || call.repo.isEmpty) throw new Refusal(409, 'Git Repository is empty.')
    return answer(call)
  },
})

export function requireType(store, sha: string, type: string, message: string) {
  if (store.typeOf(sha) !== type) throw unprocessable(message)
}

/** GitHub wraps base64 at 60 characters. */
export const encoded = (bytes: Buffer) => ({
  size: bytes.length,
  encoding: 'base64',
  content: bytes.toString('base64').replace(/.{1,60}/g, '$&\n'),
})

function createBlob({ repo, body: { content, encoding = 'utf-8' } }) {
  if (!['utf-8', 'base64'].includes(encoding)) throw unprocessable("encoding must be 'utf-8' or 'base64'")
  const bytes = Buffer.from(content, encoding)
  if (bytes.length > LARGEST_BLOB) throw unprocessable('Sorry, your input was too large to process.')
  return { status: 201, body: { sha: repo.store.writeBlob(bytes) } }
}

function indexLines({ repo, token }, base: string | undefined, { path = '', mode, type, sha, content }) {
  const { store } = repo
  const malformed = (part) => ['', '.', '..', '.git'].includes(part.toLowerCase())
  if (path.split('/').some(malformed)) throw unprocessable('tree.path contains a malformed path component')
  if (!mode) throw unprocessable('Must supply a valid tree.mode')
  if ((sha === undefined) === (content === undefined)) {
    throw unprocessable('Must supply either tree.sha or tree.content. Request will be rejected if both are present.')
  }
  if (path.startsWith('.github/workflows/') && !token.can(repo, 'workflows:write')) throw token.refusal
  const expected = TYPE_OF_MODE[mode] ?? 'blob'
  if (type && type !== expected) throw unprocessable('tree.mode does not match tree.type')
  if (sha && expected !== 'commit') requireType(store, sha, expected, `tree.sha ${sha} is not a valid ${expected}`)
  const replaced =
    base && (sha === null || expected === 'tree') ? store.entries(base, '-r', '--', `:(literal)${path}`) : []
  const removals = replaced.map((entry) => `0 ${'0'.repeat(40)}\t${entry.path}`)
  if (sha === null && removals.length === 0) throw unprocessable('GitRPC::BadObjectState')
  if (sha === null) return removals
  if (expected !== 'tree') return [`${mode} ${sha ?? store.writeBlob(content)}\t${path}`]
  return [...removals, ...store.entries(sha, '-r').map((entry) => `${entry.mode} ${entry.sha}\t${path}/${entry.path}`)]
}

function createTree(call) {
  const { store } = call.repo
  const { base_tree: base, tree } = call.body
  if (tree.length === 0) throw unprocessable('Invalid tree info')
  if (base && !['tree', 'commit'].includes(store.typeOf(base))) throw unprocessable('base_tree is not a valid tree oid')
  const files = tree.filter(({ mode }) => mode !== '040000')
  if (files.some((file) => tree.some(({ path }) => path?.startsWith(`${file.path}/`)))) {
    throw new Violation(422, 'GitHub does not say what it makes of one path given as both a file and a folder')
  }
  const lines = tree.flatMap((entry) => indexLines(call, base, entry))
  const env = { GIT_INDEX_FILE: join(store.dir, 'tree-index') }
  rmSync(env.GIT_INDEX_FILE, { force: true })
  if (base) store.run(['read-tree', base], '', env)
  store.run(['update-index', '-z', '--index-info'], lines.map((line) => `${line}\0`).join(''), env)
  const sha = store.run(['write-tree'], '', env)
  return { status: 201, body: { sha, tree: store.entries(sha), truncated: false } }
}

function createCommit({ repo, token, body }) {
  const { store } = repo
  const { message, tree, parents = [], author = person(token.login) } = body
  requireType(store, tree, 'tree', 'Tree SHA does not exist')
  for (const parent of parents)
    requireType(store, parent, 'commit', 'Parent SHA does not exist or is not a commit object')
  const signed = !token.isUser && !body.author && !body.committer
  const committer = signed ? { name: 'GitHub', email: 'noreply@github.com' } : { ...author, ...body.committer }
  const sha = store.writeCommit({ tree, parents, author, committer, message })
  if (signed) repo.verified.add(sha)
  return { status: 201, body: gitCommitShape(repo, store.log('-1', sha)[0]) }
}

export const gitObjectRoutes = {
  'POST /repos/{owner}/{repo}/git/blobs': gitRoute('write', createBlob),
  'POST /repos/{owner}/{repo}/git/trees': gitRoute('write', createTree),
  'POST /repos/{owner}/{repo}/git/commits': gitRoute('write', createCommit, {
    body: ['message', 'tree', 'parents', 'author', 'committer'],
  }),
  'GET /repos/{owner}/{repo}/git/blobs/{file_sha}': gitRoute('read', ({ repo, params: { file_sha: sha } }) => {
    if (repo.store.typeOf(sha) !== 'blob') throw notFound()
    return { body: { sha, ...encoded(repo.store.blob(sha)) } }
  }),
  'GET /repos/{owner}/{repo}/git/trees/{tree_sha}': gitRoute(
    'read',
    ({ repo: { store }, params, query }) => {
      const sha = store.resolve(`${params.tree_sha}^{tree}`)
      if (!sha) throw notFound()
      return { body: { sha, tree: store.entries(sha, ...(query.recursive ? ['-r', '-t'] : [])), truncated: false } }
    },
    { query: ['recursive'] },
  ),
  'GET /repos/{owner}/{repo}/git/commits/{commit_sha}': gitRoute('read', ({ repo, params: { commit_sha: sha } }) => {
    if (repo.store.typeOf(sha) !== 'commit') throw notFound()
    return { body: gitCommitShape(repo, repo.store.log('-1', sha)[0]) }
  }),
}
