import { notFound, unprocessable } from '../errors.js'
import { iso } from '../state/values.js'
import { gitRoute, requireType } from './git-objects.js'

/** A workflow file counts as new unless the tip of some branch has the same content at the same path. */
function bringsWorkflows(store, sha: string) {
  const workflowsAt = (commit: string) =>
    store.entries(commit, '-r', '--', '.github/workflows').map(({ sha, path }) => sha + path)
  const tips = [...store.refs()].filter(([ref]) => ref.startsWith('refs/heads/'))
  return workflowsAt(sha).some((file) => !tips.some(([, tip]) => workflowsAt(tip).includes(file)))
}

/** A request is handled in one synchronous step, so of two that race for a ref exactly one wins. */
function point({ repo, token }, ref: string, sha: string) {
  const { store } = repo
  if (ref.startsWith('refs/pull/')) throw unprocessable(`${ref} is read-only.`)
  if (repo.protectedBranches.some((branch) => ref === `refs/heads/${branch}`)) {
    throw unprocessable('Repository rule violations found\n\nChanges must be made through a pull request.')
  }
  if (bringsWorkflows(store, sha) && !token.can(repo, 'workflows:write')) {
    throw token.isUser && !token.fineGrained ? notFound() : token.refusal
  }
  if (store.ask('update-ref', ref, sha) === undefined) throw unprocessable('Reference update failed')
  Object.assign(repo, { pushedAt: iso() }).refsChanged()
  return { ref, object: { type: 'commit', sha } }
}

function createRef(call) {
  const { store } = call.repo
  const { ref, sha } = call.body
  if (!/^refs\/.+\/./.test(ref) || store.ask('check-ref-format', ref) === undefined) {
    throw unprocessable(`${ref} is not a valid ref name.`)
  }
  requireType(store, sha, 'commit', 'Object does not exist')
  if (store.refs().has(ref)) throw unprocessable('Reference already exists')
  return { status: 201, body: point(call, ref, sha) }
}

function updateRef(call) {
  const { store } = call.repo
  const { sha, force } = call.body
  const ref = `refs/${call.params.ref}`
  const current = store.refs().get(ref)
  if (!current) throw unprocessable('Reference does not exist')
  requireType(store, sha, 'commit', 'Object does not exist')
  if (!force && store.ask('merge-base', current, sha) !== current) throw unprocessable('Update is not a fast forward')
  return { body: point(call, ref, sha) }
}

export const gitRefRoutes = {
  'POST /repos/{owner}/{repo}/git/refs': gitRoute(createRef),
  'PATCH /repos/{owner}/{repo}/git/refs/{ref}': gitRoute(updateRef),
}
