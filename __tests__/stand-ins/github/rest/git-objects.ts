import { rmSync } from 'node:fs'
import { join } from 'node:path'
import { Refusal, unimplemented, unprocessable, Violation } from '../errors.js'
import { person } from '../state/git-store.js'

const LARGEST_BLOB = 40 * 2 ** 20

/** A write to the repo's git data, which an empty repo and a fork still being made do not have. */
export const gitRoute = (answer, rest = {}) => ({
  ...rest,
  needs: 'contents:write',
  answer(call) {
    if (call.repo.stillForking() || call.repo.isEmpty) throw new Refusal(409, 'Git Repository is empty.')
    return answer(call)
  },
})

export function requireType(store, sha: string, type: string, message: string) {
  if (store.typeOf(sha) !== type) throw unprocessable(message)
}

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
  if (mode === '040000') throw unimplemented('an entry that is a tree')
  if ((sha === undefined) === (content === undefined)) {
    throw unprocessable('Must supply either tree.sha or tree.content. Request will be rejected if both are present.')
  }
  if (path.startsWith('.github/workflows/') && !token.can(repo, 'workflows:write')) throw token.refusal
  const expected = mode === '160000' ? 'commit' : 'blob'
  if (type && type !== expected) throw unprocessable('tree.mode does not match tree.type')
  if (sha && expected !== 'commit') requireType(store, sha, expected, `tree.sha ${sha} is not a valid ${expected}`)
  if (sha !== null) return [`${mode} ${sha ?? store.writeBlob(content)}\t${path}`]
  const removed = base ? store.entries(base, '-r', '--', `:(literal)${path}`) : []
  if (removed.length === 0) throw unprocessable('GitRPC::BadObjectState')
  return removed.map((entry) => `0 ${'0'.repeat(40)}\t${entry.path}`)
}

function createTree(call) {
  const { store } = call.repo
  const { base_tree: base, tree } = call.body
  if (tree.length === 0) throw unprocessable('Invalid tree info')
  if (base && !['tree', 'commit'].includes(store.typeOf(base))) throw unprocessable('base_tree is not a valid tree oid')
  if (tree.some((file) => tree.some(({ path }) => path?.startsWith(`${file.path}/`)))) {
    throw new Violation(422, 'GitHub does not say what it makes of one path given as both a file and a folder')
  }
  const lines = tree.flatMap((entry) => indexLines(call, base, entry))
  const env = { GIT_INDEX_FILE: join(store.dir, 'tree-index') }
  rmSync(env.GIT_INDEX_FILE, { force: true })
  if (base) store.run(['read-tree', base], '', env)
  store.run(['update-index', '-z', '--index-info'], lines.map((line) => `${line}\0`).join(''), env)
  return { status: 201, body: { sha: store.run(['write-tree'], '', env) } }
}

function createCommit({ repo, token, body }) {
  const { store } = repo
  const { message, tree, parents = [] } = body
  requireType(store, tree, 'tree', 'Tree SHA does not exist')
  for (const parent of parents)
    requireType(store, parent, 'commit', 'Parent SHA does not exist or is not a commit object')
  const author = person(token.login)
  const signed = !token.isUser
  const committer = signed ? { name: 'GitHub', email: 'noreply@github.com' } : author
  const sha = store.writeCommit({ tree, parents, author, committer, message })
  if (signed) repo.verified.add(sha)
  return { status: 201, body: { sha, author } }
}

export const gitObjectRoutes = {
  'POST /repos/{owner}/{repo}/git/blobs': gitRoute(createBlob),
  'POST /repos/{owner}/{repo}/git/trees': gitRoute(createTree),
  'POST /repos/{owner}/{repo}/git/commits': gitRoute(createCommit, { body: ['message', 'tree', 'parents'] }),
}
