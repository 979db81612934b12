import { basename } from 'node:path/posix'
import { Violation } from '../errors.js'
import { sorted } from '../keyset.js'
import { pullsWithCommit } from '../rest/contents.js'
import { loginOf } from '../state/git-store.js'
import { commitChecks } from './checks.js'
import { needs, paged, plain } from './fields.js'
import { listItems, PULL_FILTERS } from './lists.js'

const LARGEST_TEXT = 512_000
const TYPES = { commit: 'Commit', tree: 'Tree', blob: 'Blob' }

/** `logged` saves reading a commit that the caller has read already. */
export const commitAt = (repo, sha: string, logged?: object) => ({ type: 'Commit', repo, sha, logged })
const read = ({ repo, sha, logged }) => logged ?? repo.store.log('-1', sha)[0]

export function findObject(repo, expression: string) {
  const sha = repo.store.resolve(expression)
  const type = sha && TYPES[repo.store.typeOf(sha)]
  return type ? { type, repo, sha, path: expression.split(':')[1] ?? '' } : null
}

const refAt = (repo, full: string, sha: string, prefix = /^refs\/[^/]+\//.exec(full)[0]) => ({
  repo,
  full,
  sha,
  prefix,
  name: full.slice(prefix.length),
})

export function findRef(repo, name: string) {
  const refs = repo.stillForking() ? new Map() : repo.store.refs()
  const full = [name, `refs/heads/${name}`, `refs/tags/${name}`].find((candidate) => refs.has(candidate))
  return full ? refAt(repo, full, refs.get(full)) : null
}

/** Names come back without the prefix that was asked for. */
export function listRefs(repo, { refPrefix, query, orderBy }) {
  if (!refPrefix.endsWith('/')) throw new Violation(200, 'refPrefix must end with a /')
  const refs = [...repo.store.refs()]
    .filter(([full]) => full.startsWith(refPrefix))
    .map(([full, sha]) => refAt(repo, full, sha, refPrefix))
    .filter(({ name }) => name.toLowerCase().includes(query?.toLowerCase() ?? ''))
  return sorted(refs, (ref) => ref.name, orderBy?.direction)
}

/** Here an App keeps its `[bot]`. */
const gitActor = (person) => ({ ...person, user: loginOf(person) && { type: 'User', login: loginOf(person) } })
const gitObject = {
  oid: ({ sha }) => sha,
  abbreviatedOid: ({ sha }) => sha.slice(0, 7),
  repository: ({ repo }) => repo,
}
const bytesOf = ({ repo, sha }) => repo.world.read(`blob ${sha}`, () => repo.store.blob(sha))
const isBinary = (blob) => bytesOf(blob).subarray(0, 8000).includes(0)

export const gitTypes = {
  Ref: {
    ...plain('name prefix'),
    repository: ({ repo }) => repo,
    target: ({ repo, sha }) => commitAt(repo, sha),
    associatedPullRequests: needs(
      'pull-requests:read',
      paged(PULL_FILTERS, ({ repo, full }, args) => {
        const pulls = [...repo.pulls, ...(repo.parent?.pulls ?? [])]
        const name = full.slice('refs/heads/'.length)
        return listItems(
          pulls.filter((pull) => pull.head === name && pull.headRepo === repo),
          args,
        )
      }),
    ),
  },
  Commit: {
    ...gitObject,
    ...commitChecks,
    url: ({ repo, sha }) => `${repo.url}/commit/${sha}`,
    message: (commit) => read(commit).message,
    messageHeadline: (commit) => read(commit).message.split('\n')[0],
    messageBody: (commit) => read(commit).message.replace(/^.*\n*/, ''),
    author: (commit) => gitActor(read(commit).author),
    committer: (commit) => gitActor(read(commit).committer),
    authoredDate: (commit) => read(commit).author.date,
    committedDate: (commit) => read(commit).committer.date,
    signature: ({ repo, sha }) =>
      repo.verified.has(sha) ? { type: 'GpgSignature', isValid: true, wasSignedByGitHub: true, state: 'VALID' } : null,
    tree: (commit) => ({ type: 'Tree', repo: commit.repo, sha: read(commit).tree, path: '' }),
    parents: paged('', (commit) => read(commit).parents.map((sha) => commitAt(commit.repo, sha))),
    history: paged('since until path', ({ repo, sha }, args) =>
      repo.store.history(sha, args).map((logged) => commitAt(repo, logged.sha, logged)),
    ),
    associatedPullRequests: needs(
      'pull-requests:read',
      paged('', ({ repo, sha }) => pullsWithCommit(repo, sha)),
    ),
  },
  Tree: {
    ...gitObject,
    entries: ({ repo, sha, path: folder }) =>
      repo.store.entries(sha).map(({ sha, type, mode, size, path: name }) => {
        const path = folder ? `${folder.replace(/\/$/, '')}/${name}` : name
        const object = type === 'commit' ? null : { type: TYPES[type], repo, sha, path }
        return { name: basename(path), path, type, size, oid: sha, mode: Number.parseInt(mode, 8), object }
      }),
  },
  Blob: {
    ...gitObject,
    isBinary,
    byteSize: (blob) => bytesOf(blob).length,
    isTruncated: (blob) => bytesOf(blob).length > LARGEST_TEXT,
    text: (blob) => (isBinary(blob) ? null : bytesOf(blob).subarray(0, LARGEST_TEXT).toString()),
  },
}
