import { basename } from 'node:path/posix'
import { found } from '../errors.js'
import { changedFiles } from '../state/diff.js'
import { same } from '../state/values.js'
import { encoded, gitRoute } from './git-objects.js'
import { numberedPage } from './paging.js'
import { commitShape, listedPullShape } from './shapes.js'

const LARGEST_INLINE = 2 ** 20
const KINDS = { '040000': 'dir', 120000: 'symlink', 160000: 'submodule' }
const entryShape = ({ mode, path, sha, size }) => ({
  type: KINDS[mode] ?? 'file',
  name: basename(path),
  path,
  sha,
  size,
})

function commitFor({ repo, query: { ref = repo.defaultBranch } }) {
  return found(repo.sha(ref), repo.isEmpty ? 'This repository is empty.' : `No commit found for the ref ${ref}`)
}

const children = (store, sha: string, folder: string) => store.entries(sha, ...(folder ? ['--', `${folder}/`] : []))

function answerEntry({ repo, request }, entry) {
  if (entry.type !== 'blob') return { body: entryShape(entry) }
  const bytes = repo.store.blob(entry.sha)
  if (/\braw\b/.test(request.headers.accept ?? '')) {
    return { headers: { 'content-type': 'application/vnd.github.raw; charset=utf-8' }, body: bytes }
  }
  if (entry.mode === '120000') return { body: { ...entryShape(entry), target: bytes.toString() } }
  return {
    body: {
      ...entryShape(entry),
      ...(bytes.length > LARGEST_INLINE ? { encoding: 'none', content: '' } : encoded(bytes)),
    },
  }
}

function getContents(call) {
  const { store } = call.repo
  const sha = commitFor(call)
  const path = call.params.path.replace(/^\/|\/$/g, '')
  const entry = path ? found(store.entries(sha, '--', path)[0]) : { type: 'tree' }
  return entry.type === 'tree' ? { body: children(store, sha, path).map(entryShape) } : answerEntry(call, entry)
}

function getReadme(call) {
  const sha = commitFor(call)
  const entries = ['.github', '', 'docs'].flatMap((folder) => children(call.repo.store, sha, folder))
  return answerEntry(call, found(entries.find(({ path }) => /^readme(\.\w+)?$/i.test(basename(path)))))
}

function compare({ repo, params }) {
  const [base, head] = params.basehead.split('...').map((side) => {
    const [ref, owner = repo.owner] = side.split(':').reverse()
    return found([repo, ...repo.forks].find((candidate) => same(candidate.owner, owner))?.sha(ref))
  })
  const { store } = repo
  const common = found(store.ask('merge-base', base, found(head)), 'No common ancestor.')
  const [ahead, behind] = [store.log('--reverse', `${base}..${head}`), store.log(`${head}..${base}`)]
  const body = {
    status: ['identical', 'ahead', 'behind', 'diverged'][Math.sign(ahead.length) + 2 * Math.sign(behind.length)],
    ahead_by: ahead.length,
    behind_by: behind.length,
    total_commits: ahead.length,
    html_url: `${repo.url}/compare/${params.basehead}`,
    base_commit: commitShape(repo, store.log('-1', base)[0]),
    merge_base_commit: commitShape(repo, store.log('-1', common)[0]),
    commits: ahead.slice(-250).map((commit) => commitShape(repo, commit)),
    files: changedFiles(store, base, head).slice(0, 300),
  }
  return { body }
}

function listCommits(call) {
  const { repo, query } = call
  return numberedPage(call, repo.store.history(found(repo.sha(query.sha)), query), (commit) =>
    commitShape(repo, commit),
  )
}

/** A commit that came from a fork is not found this way. */
export const pullsWithCommit = (repo, sha: string) =>
  repo.headOf.filter(
    (pull) => (pull.state === 'open' || pull.merged) && pull.commits().some((commit) => commit.sha === sha),
  )

export const contentRoutes = {
  'GET /repos/{owner}/{repo}/contents/{path}': { needs: 'contents:read', query: ['ref'], answer: getContents },
  'GET /repos/{owner}/{repo}/readme': { needs: 'contents:read', query: ['ref'], answer: getReadme },
  'GET /repos/{owner}/{repo}/compare/{basehead}': gitRoute('read', compare),
  'GET /repos/{owner}/{repo}/commits': gitRoute('read', listCommits, { query: ['sha', 'path', 'since', 'until'] }),
  'GET /repos/{owner}/{repo}/commits/{commit_sha}/pulls': {
    needs: 'pull-requests:read',
    answer: (call) => numberedPage(call, pullsWithCommit(call.repo, call.params.commit_sha), listedPullShape),
  },
}
