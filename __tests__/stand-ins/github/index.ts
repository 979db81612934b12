import { setTimeout as sleep } from 'node:timers/promises'
import { type Received, serve } from '../loopback.js'
import { Refusal, Violation } from './errors.js'
import { exhausted, rateLimitHeaders, spellOut } from './faults.js'
import { answerGit, GIT_PATH } from './git-http.js'
import { answerGraphql, describeGraphql } from './graphql/index.js'
import { answerDownload, DOWNLOADS } from './rest/actions.js'
import { answerRest, matchRoute } from './rest/index.js'
import { addRepo, type RepoOptions } from './state/repo.js'
import { Token, type TokenOptions } from './state/token.js'
import { World } from './state/world.js'
import { answerUpload, UPLOADS } from './uploads.js'

export interface GitHubOptions {
  latency?: { perRequestMs?: number; perItemMs?: number }
  /** Enterprise Server: the API is under `/api/v3` and `/api/graphql`, and the newest fields are missing. */
  enterprise?: boolean
  /** Where the API is on any other server. Empty suits a client that takes the stand-in for its HTTP proxy. */
  apiRoot?: string
  /** The issue list's links hold a page number and no cursor, as on servers from before cursors. */
  offsetLinks?: boolean
}

export interface GitHubRequest extends Received {
  kind: 'rest' | 'graphql' | 'git'
  /** A REST route such as `POST /repos/{owner}/{repo}/pulls`, a GraphQL operation's name, or a git service. */
  operation: string
  body?: Record<string, unknown>
  write: boolean
}

function parseJson(raw: Buffer) {
  try {
    return JSON.parse(raw.toString())
  } catch {
    return undefined
  }
}

export async function startGitHub(options: GitHubOptions = {}) {
  const { latency = {}, enterprise = false, apiRoot = '/_api', offsetLinks = false } = options
  const world = new World()
  const violations: string[] = []
  const [restRoot, graphqlPath] = enterprise ? ['/api/v3', '/api/graphql'] : [apiRoot, `${apiRoot}/graphql`]
  const restPath = (path: string) => (path.startsWith(`${restRoot}/`) ? path.slice(restRoot.length) : '')

  function describe(received: Received): GitHubRequest {
    const { method, path, query, raw } = received
    const git = GIT_PATH.exec(path)
    if (git) {
      const operation = query.get('service') ?? git[2].slice(1)
      return { ...received, kind: 'git', operation, write: git[2] === '/git-receive-pack' }
    }
    if (UPLOADS.test(path)) return { ...received, kind: 'rest', operation: 'upload', write: false }
    const body = raw.length > 0 ? parseJson(raw) : undefined
    if (method === 'POST' && path === graphqlPath)
      return { ...received, kind: 'graphql', body, ...describeGraphql(body) }
    const operation = path.startsWith(DOWNLOADS) ? 'download' : matchRoute(world, method, restPath(path))?.name
    return { ...received, kind: 'rest', body, operation: operation ?? `${method} ${path}`, write: method !== 'GET' }
  }

  function answerApi(request: GitHubRequest, context) {
    const { kind, headers, raw, body, path } = request
    const token = world.tokens.get(/^(?:token|bearer) (.*)/i.exec(headers.authorization ?? '')?.[1])
    if (!headers['user-agent']) throw new Violation(403, 'Please make sure your request has a User-Agent header')
    if (kind === 'rest' && !restPath(path)) throw new Violation(404, 'Not Found')
    if (!token || token.expired)
      throw new Refusal(401, headers.authorization ? 'Bad credentials' : 'Requires authentication')
    if (raw.length > 0 && body === undefined) throw new Violation(400, 'Problems parsing JSON')
    if (token.used[kind] >= token.rateLimit) return exhausted(kind, token.rateLimit, token.resetAt)
    token.used[kind]++
    context.token = token
    const answer = kind === 'graphql' ? answerGraphql(context, body) : answerRest(context, request, restPath(path))
    const limits = rateLimitHeaders(kind === 'rest' ? 'core' : kind, token.rateLimit, token.used[kind], token.resetAt)
    return { ...answer, headers: { 'content-type': 'application/json; charset=utf-8', ...limits, ...answer.headers } }
  }

  async function handle(request: GitHubRequest) {
    const violate = (message: string) => violations.push(`${request.operation}: ${message}`)
    const context = { world, enterprise, violate, items: 0 }
    try {
      if (request.kind === 'git') return await answerGit(world, request)
      if (request.operation === 'download') return answerDownload(world, request.path)
      if (request.operation === 'upload') return answerUpload(world, request)
      return world.duringRequest(() => answerApi(request, context))
    } catch (error) {
      if (error instanceof Violation) violate(error.message)
      if (error instanceof Refusal) return error.answer
      violate(`the stand-in failed: ${error.stack}`)
      return new Refusal(500, error.message).answer
    } finally {
      const wait = (latency.perRequestMs ?? 0) + (latency.perItemMs ?? 0) * context.items
      if (wait > 0) await sleep(wait)
    }
  }

  const server = await serve(handle, describe)
  Object.assign(world, { serverUrl: server.url, apiUrl: server.url + restRoot, offsetLinks })

  return {
    serverUrl: world.serverUrl,
    apiUrl: world.apiUrl,
    graphqlUrl: server.url + graphqlPath,
    requests: server.requests,
    /** Requests that the schemas refused, or that need something not implemented here. Tests expect none. */
    violations,
    /** Every attempt to write, refused ones too. */
    get writes() {
      return server.requests.filter((request) => request.write)
    },
    get peakConcurrency() {
      return server.peakConcurrency
    },
    addToken(options: TokenOptions = {}) {
      const token = new Token(options)
      world.tokens.set(token.secret, token)
      return token.secret
    },
    /** The token's mutable state: its permissions, and how much of its rate limit is used. */
    token: (secret: string) => world.tokens.get(secret),
    expireToken(secret: string) {
      world.tokens.get(secret).expired = true
    },
    addRepo: (fullName: string, options?: RepoOptions) => addRepo(world, fullName, options),
    repo: (fullName: string) => world.repo(fullName),
    /**
     * Runs before each request, and may return `{ status, message?, after? }`, `{ drop: 'before' | 'after' }` or
     * `{ rateLimit: 'primary' | 'secondary', seconds? }`. Returns a function that removes it.
     */
    intercept: (interceptor: (request: GitHubRequest) => unknown) =>
      server.intercept(async (request) => spellOut(await interceptor(request), request)),
    async close() {
      await server.close()
      world.removeFolder()
    },
  }
}
