import { forbidden, notFound, unimplemented } from '../errors.js'
import { sorted } from '../keyset.js'
import { atLeast } from '../state/token.js'
import { same } from '../state/values.js'
import { numberedPage } from './paging.js'
import { repoShape, userShape } from './shapes.js'

const LISTING = ['type', 'sort', 'direction']
const TYPES = {
  all: () => true,
  owner: () => true,
  public: (repo) => !repo.private,
  private: (repo) => repo.private,
  forks: (repo) => repo.parent,
  sources: (repo) => !repo.parent,
}
const SORTS = { full_name: 'fullName', created: 'createdAt', pushed: 'pushedAt', updated: 'pushedAt' }

function listRepos(call, keep) {
  const { type = 'all', sort = 'full_name', direction = sort === 'full_name' ? 'asc' : 'desc' } = call.query
  if (!TYPES[type]) throw unimplemented(`type=${type}`)
  const repos = call.world.repos.filter((repo) => call.token.sees(repo) && TYPES[type](repo) && keep(repo))
  return numberedPage(call, sorted(repos, (repo) => repo[SORTS[sort]]?.toLowerCase() ?? '', direction).items, repoShape)
}

function fullRepo(repo, token) {
  const has = (role) => token.isUser && atLeast(repo.roleOf(token.login), role)
  const permissions = {
    admin: has('admin'),
    maintain: has('maintain'),
    push: has('write'),
    triage: has('triage'),
    pull: has('read'),
  }
  return { ...repoShape(repo), permissions, parent: repo.parent && repoShape(repo.parent) }
}

export const repoRoutes = {
  'GET /user': {
    answer({ token }) {
      if (!token.isUser) throw token.refusal
      return { body: userShape(token.login) }
    },
  },
  'GET /repos/{owner}/{repo}': { answer: ({ repo, token }) => ({ body: fullRepo(repo, token) }) },
  'GET /orgs/{org}/repos': {
    query: LISTING,
    answer(call) {
      if (!call.world.isOrganization(call.params.org)) throw notFound()
      return listRepos(call, (repo) => same(repo.owner, call.params.org))
    },
  },
  'GET /users/{username}/repos': {
    query: LISTING,
    answer(call) {
      const { world, params } = call
      const owned = (repo) => same(repo.owner, params.username)
      if (!world.repos.some(owned) && !world.isUser(params.username)) throw notFound()
      return listRepos(call, (repo) => owned(repo) && !repo.private)
    },
  },
  'GET /user/repos': {
    query: ['sort', 'direction'],
    answer(call) {
      if (!call.token.isUser) throw call.token.refusal
      return listRepos(call, (repo) => repo.grantOf(call.token.login))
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
    body: ['name', 'default_branch_only'],
    answer({ world, repo, token, body }) {
      if (!token.isUser) throw token.refusal
      if (repo.isEmpty) throw forbidden('The repository exists, but it contains no Git content.')
      let fork = [repo, ...repo.forks].find(({ owner }) => same(owner, token.login))
      if (!fork) {
        const wanted = body.name ?? repo.name
        const name = world.repo(`${token.login}/${wanted}`) ? `${wanted}-1` : wanted
        fork = repo.fork(token.login, { name, defaultBranchOnly: body.default_branch_only })
        fork.forkingFor = 1
      }
      return { status: 202, body: fullRepo(fork, token) }
    },
  },
}
