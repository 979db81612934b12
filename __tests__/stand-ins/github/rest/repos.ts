import { forbidden, found } from '../errors.js'
import { changedFiles } from '../state/diff.js'
import { same } from '../state/values.js'
import { repoShape, userShape } from './shapes.js'

export const repoRoutes = {
  'GET /repos/{owner}/{repo}/compare/{basehead}': {
    needs: 'contents:read',
    answer({ repo: { store }, params }) {
      const [base, head] = params.basehead.split('...').map((ref) => found(store.commitSha(ref)))
      const mergeBase = found(store.ask('merge-base', base, head), 'No common ancestor')
      const commits = store.log('--reverse', `${base}..${head}`).slice(-250)
      return {
        body: {
          base_commit: { sha: base },
          merge_base_commit: { sha: mergeBase },
          commits: commits.map(({ sha, message }) => ({ sha, commit: { message } })),
          files: changedFiles(store, base, head).slice(0, 300),
        },
      }
    },
  },
  'GET /repos/{owner}/{repo}/collaborators/{username}/permission': {
    answer({ repo, token, params }) {
      if (!token.granted(repo)) throw token.refusal
      if (!token.hasRole(repo, 'write')) throw forbidden('Must have push access to view collaborator permission.')
      const role = repo.roleOf(params.username)
      const permission = { triage: 'read', maintain: 'write' }[role] ?? role
      return { body: { permission, role_name: role === 'none' ? '' : role, user: userShape(params.username) } }
    },
  },
  'POST /repos/{owner}/{repo}/forks': {
    body: ['default_branch_only'],
    answer({ world, repo, token, body }) {
      if (!token.isUser) throw token.refusal
      if (repo.isEmpty) throw forbidden('The repository exists, but it contains no Git content.')
      let fork = [repo, ...repo.forks].find(({ owner }) => same(owner, token.login))
      if (!fork) {
        const name = world.repo(`${token.login}/${repo.name}`) ? `${repo.name}-1` : repo.name
        fork = repo.fork(token.login, { name, defaultBranchOnly: body.default_branch_only })
        fork.forkingFor = 1
      }
      return { status: 202, body: repoShape(fork) }
    },
  },
}
