// What GitHub holds once a run is over, in a form that is equal between two worlds where the same work was done.
import { stampOfPull } from '../../src/record/stamp.js'

/** Hashes and ports differ from one world to the next. */
export const blurred = (text: string) => text.replace(/\b[0-9a-f]{7,}\b|(?<=127\.0\.0\.1:)\d+/g, '…')

const isOurs = ({ body }) => body.includes('<!-- aeon-')

function branchesOf(repo) {
  const lines = repo.store.run(['for-each-ref', '--format=%(refname:short) %(tree)', 'refs/heads']).split('\n')
  return lines.map((line) => {
    const [branch, tree] = line.split(' ')
    return { branch: `${repo.owner}:${blurred(branch)}`, tree, commits: repo.store.log(branch).length }
  })
}

function pullOf({ head, headSha, state, body, draft }) {
  const stamp = stampOfPull(body)
  const closes = /^Closes #\d+$/m.exec(body)?.[0]
  const marks = { describesHead: stamp?.head === headSha, superseded: stamp?.superseded }
  return { head: blurred(head), state, draft, closes, proof: stamp?.proof, keys: stamp?.keys.length, ...marks }
}

const answerIn = (body: string) => (/^Pushed /m.test(body) ? 'a commit' : 'a failure')

/** A comment is told by what a reader gets from it, since a later run may word it anew. */
function gistOf({ body }, { isPull }) {
  if (/^Pushed |Nothing was pushed/m.test(body) && !body.includes('pr-feedback')) return answerIn(body)
  if (isPull) return /Not read|not judged|PR_INCOMPLETE/.test(body) ? 'a report with gaps' : 'a report'
  if (body.includes('/pull/')) return 'a link to the pull request'
  return body.includes('One question') ? 'a question' : 'a failure'
}

function threadOf({ comments, isResolved }) {
  return {
    replies: comments.filter(isOurs).map(({ body }) => /"kind":"(\w+)"/.exec(body)?.[1] ?? answerIn(body)),
    isResolved,
  }
}

export function recordOf({ repo }) {
  return {
    branches: [repo, ...repo.forks].flatMap(branchesOf),
    pulls: repo.pulls.map(pullOf),
    comments: [...repo.items.values()].flatMap((item) => item.comments.filter(isOurs).map((c) => gistOf(c, item))),
    threads: repo.pulls.flatMap(({ threads }) => threads.map(threadOf)),
  }
}

export const cachedText = ({ cache }) => cache.entries.flatMap((entry) => Object.values(cache.files(entry))).join('\n')
