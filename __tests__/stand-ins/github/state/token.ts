import { randomBytes } from 'node:crypto'
import { forbidden, notFound } from '../errors.js'
import type { Repo } from './repo.js'
import { isBot, same } from './values.js'

type Scope = 'contents' | 'issues' | 'pull-requests' | 'checks' | 'statuses' | 'actions' | 'workflows'

export interface TokenOptions {
  kind?: 'workflow' | 'app' | 'user'
  login?: string
  /** A user's token that cannot write where its user has no role, not even through a fork. */
  fineGrained?: boolean
  /** The repos that it was granted: all by default. Other public ones can still be read. */
  repos?: string[]
  /** As in a workflow, naming any permission takes away the rest. By default all but `workflows` can be written. */
  permissions?: Partial<Record<Scope, 'none' | 'read' | 'write'>>
  /** REST requests, and separately GraphQL points, an hour. */
  rateLimit?: number
}

const ROLES = ['none', 'read', 'triage', 'write', 'maintain', 'admin']
export const atLeast = (role: string, least: string) => ROLES.indexOf(role) >= ROLES.indexOf(least)

const DEFAULT_LOGINS = { workflow: 'github-actions[bot]', app: 'build-app[bot]', user: 'maintainer' }
const random = (bytes: number) => randomBytes(bytes).toString('base64url')
const jwtPart = (claims: object) => Buffer.from(JSON.stringify(claims)).toString('base64url')

export class Token {
  kind: string
  login: string
  secret: string
  fineGrained: boolean
  repos?: string[]
  permissions?: TokenOptions['permissions']
  rateLimit: number
  expired = false
  used = { rest: 0, graphql: 0 }
  resetAt = Date.now() + 3_600_000

  constructor({
    kind = 'workflow',
    login = DEFAULT_LOGINS[kind],
    repos,
    permissions,
    rateLimit,
    fineGrained = false,
  }: TokenOptions) {
    const jwt = `${jwtPart({ alg: 'ES256', typ: 'JWT' })}.${jwtPart({ jti: random(208) })}.${random(64)}`
    const personal = fineGrained
      ? `github_pat_${randomBytes(41).toString('hex')}`
      : `ghp_${randomBytes(18).toString('hex')}`
    this.fineGrained = fineGrained
    this.secret = kind === 'user' ? personal : `ghs_15368_${jwt}`
    this.kind = kind
    this.login = kind === 'user' || isBot(login) ? login : `${login}[bot]`
    this.repos = repos
    this.permissions = permissions
    this.rateLimit = rateLimit ?? (kind === 'workflow' ? 1000 : 5000)
  }

  get isUser() {
    return this.kind === 'user'
  }

  granted(repo: Repo) {
    if (this.fineGrained && !this.hasRole(repo, 'triage') && !repo.private) return false
    return this.repos?.some((name) => same(name, repo.fullName)) ?? true
  }

  sees(repo?: Repo): boolean {
    if (!repo) return false
    return !repo.private || (this.granted(repo) && (!this.isUser || repo.roleOf(this.login) !== 'none'))
  }

  /** `need` is like `issues:read`. */
  can(repo: Repo, need: string) {
    const [scope, level] = need.split(':')
    if (!this.granted(repo)) return level === 'read' && !repo.private
    if (scope === 'workflows') return this.kind !== 'workflow' && this.permissions?.workflows === 'write'
    return atLeast(this.permissions ? (this.permissions[scope] ?? 'none') : 'write', level)
  }

  hasRole(repo: Repo, role: string) {
    return !this.isUser || atLeast(repo.roleOf(this.login), role)
  }

  get refusal() {
    return forbidden(`Resource not accessible by ${this.isUser ? 'personal access token' : 'integration'}`)
  }

  /** A user also needs `role` in the repo to write; without it GitHub pretends that there is nothing there. */
  require(repo: Repo, need: string, role = 'write') {
    if (!this.can(repo, need)) throw this.refusal
    if (need.endsWith(':read')) return
    if (!this.hasRole(repo, role)) throw notFound()
    if (repo.archived) throw forbidden('Repository was archived so is read-only.')
  }
}
