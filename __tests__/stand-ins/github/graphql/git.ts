import { unimplemented, Violation } from '../errors.js'
import { sorted } from '../keyset.js'
import { loginOf } from '../state/git-store.js'
import { commitChecks } from './checks.js'
import { needs, paged, plain } from './fields.js'

/** `logged` saves reading a commit that the caller has read already. */
export const commitAt = (repo, sha: string, logged?: object) => ({ type: 'Commit', repo, sha, logged })
const read = ({ repo, sha, logged }) => logged ?? repo.store.log('-1', sha)[0]

/** An expression such as `SHA:path` gives a file, of which only the `oid` is served. */
export function findCommit(repo, { oid, expression }) {
  if (expression) {
    const sha = repo.store.resolve(expression)
    return sha ? { type: 'Blob', oid: sha } : null
  }
  const type = repo.store.typeOf(oid)
  if (type && type !== 'commit') throw unimplemented(`an object that is a ${type}`)
  return type ? commitAt(repo, oid) : null
}

const refAt = (repo, full: string, sha: string, prefix = /^refs\/[^/]+\//.exec(full)[0]) => ({
  repo,
  full,
  sha,
  name: full.slice(prefix.length),
})

export function findRef(repo, name: string) {
  const refs = repo.stillForking() ? new Map() : repo.store.refs()
  const full = [name, `refs/heads/${name}`, `refs/tags/${name}`].find((candidate) => refs.has(candidate))
  return full ? refAt(repo, full, refs.get(full)) : null
}

/** Names come back without the prefix that was asked for. */
export function listRefs(repo, { refPrefix }) {
  if (!refPrefix.endsWith('/')) throw new Violation(200, 'refPrefix must end with a /')
  const refs = [...repo.store.refs()]
    .filter(([full]) => full.startsWith(refPrefix))
    .map(([full, sha]) => refAt(repo, full, sha, refPrefix))
  return sorted(refs, (ref) => ref.name)
}

function pullsFrom({ repo, full }) {
  const pulls = [...repo.pulls, ...(repo.parent?.pulls ?? [])]
  return pulls.filter((pull) => `refs/heads/${pull.head}` === full && pull.headRepo === repo)
}

/** Here an App keeps its `[bot]`. */
const gitActor = (person) => ({ ...person, user: loginOf(person) && { type: 'User', login: loginOf(person) } })

export const gitTypes = {
  Ref: {
    ...plain('name'),
    target: ({ repo, sha }) => commitAt(repo, sha),
    associatedPullRequests: needs('pull-requests:read', paged('', pullsFrom)),
  },
  Commit: {
    ...commitChecks,
    oid: ({ sha }) => sha,
    message: (commit) => read(commit).message,
    author: (commit) => gitActor(read(commit).author),
    committer: (commit) => gitActor(read(commit).committer),
    parents: paged('', (commit) => read(commit).parents.map((sha) => commitAt(commit.repo, sha))),
    committedDate: (commit) => read(commit).committer.date,
    history: paged('', ({ repo, sha }) => repo.store.log(sha).map((logged) => commitAt(repo, logged.sha, logged))),
  },
}
