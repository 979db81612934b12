import { getOctokit } from '@actions/github'
import { Problem } from '../../core/errors.js'
import { nextPageUrl } from '../../core/links.js'
import { type Repo, repoParts } from '../../core/repo.js'
import { pause } from '../../core/time.js'
import { explainGraphql, GitHubError, type GraphqlError } from './errors.js'
import { RETRY_DELAYS_MS, type Reply, Transport, type TransportOptions } from './transport.js'

type Params = Record<string, unknown>

interface GitHubOptions extends TransportOptions {
  token: string
  apiUrl: string
  serverUrl: string
  fetch: typeof fetch
  /** Makes every write throw, as a last guard for `dry-run`. */
  readOnly: boolean
}

export interface Page<T> {
  nodes: T[]
  pageInfo: { hasNextPage: boolean; endCursor: string | null }
}

export const PAGE_INFO = 'pageInfo { hasNextPage endCursor }'

/** The connection to GitHub. Only this folder's functions call it; the rest of the code calls them. */
export class GitHub {
  private readonly octokit: ReturnType<typeof getOctokit>
  private readonly transport: Transport

  constructor(readonly options: GitHubOptions) {
    const { token, apiUrl, fetch, signal } = options
    this.octokit = getOctokit(token, { baseUrl: apiUrl, userAgent: 'feedback-action', request: { fetch, signal } })
    this.transport = new Transport(options)
  }

  /** A REST call, such as `rest('GET /repos/{owner}/{repo}', repoParts(repo))`. Only reads are retried. */
  async rest<T>(route: string, params: Params = {}): Promise<T> {
    return (await this.send(route, params, !route.startsWith('GET '))).data as T
  }

  /** A write that is safe to repeat, such as storing a git object or replacing a comment's text. */
  async repeatable<T>(route: string, params: Params): Promise<T> {
    return (await this.send(route, params, true, true)).data as T
  }

  /** One page of a REST list, and the address of the next. */
  async page<T>(route: string, params: Params = {}): Promise<{ data: T; next: string | undefined }> {
    const reply = await this.send(route, params, false)
    return { data: reply.data as T, next: nextPageUrl(String(reply.headers.link ?? '')) }
  }

  /** Every page of a REST list. It follows `Link`, because GitHub refuses page numbers deep in a list. */
  async *pages<T>(route: string, params: Params): AsyncGenerator<T> {
    let page = await this.page<T>(route, { per_page: 100, ...params })
    for (;;) {
      yield page.data
      if (!page.next) return
      page = await this.page<T>(`GET ${page.next}`)
    }
  }

  /** A REST read whose body is left unread, to be streamed. */
  async download(path: string): Promise<Response> {
    const { fetch, apiUrl, token, signal } = this.options
    const headers = { authorization: `Bearer ${token}`, 'user-agent': 'feedback-action' }
    const send = async (): Promise<Reply> => {
      // fetch drops the token when a redirect leaves for the storage host.
      const response = await fetch(apiUrl + path, { headers, signal })
      const reply = { status: response.status, headers: Object.fromEntries(response.headers), data: response }
      if (response.ok) return reply
      const said = (await response.json().catch(() => undefined)) as { message?: string } | undefined
      throw Object.assign(new Error(said?.message ?? response.statusText), { response: reply })
    }
    return (await this.transport.send({ where: `GET ${path}`, write: false, repeatable: true, send })).data as Response
  }

  /** A GraphQL query or mutation. Any error throws. */
  async graphql<T>(query: string, variables: Params = {}): Promise<T> {
    const { data, errors } = await this.partialGraphql<T>(query, variables)
    if (errors[0]) throw explainGraphql(errors[0], isMutation(query))
    return data as T
  }

  /** For a query whose parts may fail one by one: what could be read, beside the errors. */
  async partialGraphql<T>(query: string, variables: Params): Promise<{ data?: T; errors: GraphqlError[] }> {
    // Enterprise Server has REST under /api/v3 and GraphQL beside it.
    const url = `${this.options.apiUrl.replace(/\/v3$/, '')}/graphql`
    const reply = await this.send(`POST ${url}`, { data: { query, variables } }, isMutation(query))
    const { data, errors = [] } = reply.data as { data?: T | null; errors?: GraphqlError[] }
    // This one is blamed on whichever fields came last, but it is the whole query that asked too much.
    const tooHeavy = errors.find(({ type }) => type === 'RESOURCE_LIMITS_EXCEEDED')
    if (tooHeavy) throw explainGraphql(tooHeavy)
    Object.values(data ?? {}).forEach(dropNullNodes)
    return { data: data ?? undefined, errors }
  }

  /** Every node of a connection. The query takes `$after` and selects `PAGE_INFO`. */
  async allNodes<T, Data>(query: string, variables: Params, pageOf: (data: Data) => Page<T>): Promise<T[]> {
    const nodes: T[] = []
    for (let after: string | null = null, more = true; more; ) {
      const page: Page<T> = pageOf(await this.graphql<Data>(query, { ...variables, after }))
      nodes.push(...page.nodes)
      after = page.pageInfo.endCursor
      more = page.pageInfo.hasNextPage
    }
    return nodes
  }

  /**
   * A write that must happen once. After a 5xx or a dropped connection it may have taken effect,
   * so `look` checks for its result before it is sent again.
   */
  async writeOnce<T>(write: () => Promise<T>, look: () => Promise<T | undefined>): Promise<T> {
    for (const delays = [...RETRY_DELAYS_MS]; ; ) {
      try {
        return await write()
      } catch (error) {
        if (!(error instanceof GitHubError) || error.status < 500) throw error
        const delay = delays.shift()
        await pause(delay ?? 0, this.options.signal)
        const found = await look()
        if (found !== undefined) return found
        if (delay === undefined) throw error
      }
    }
  }

  private async send(route: string, params: Params, write: boolean, repeatable = !write): Promise<Reply> {
    const { method, url } = this.octokit.request.endpoint(route, params)
    const where = `${method} ${new URL(url).pathname}`
    if (write && this.options.readOnly) throw new Problem(`dry-run forbids ${where}.`)
    return this.transport.send({ where, write, repeatable, send: () => this.octokit.request(route, params) })
  }
}

/** Any connection may hold a null for something hidden or just deleted. The answer to `nodes(ids:)` keeps its own. */
function dropNullNodes(value: unknown): void {
  if (typeof value !== 'object' || value === null) return
  if ('nodes' in value && Array.isArray(value.nodes)) value.nodes = value.nodes.filter((node) => node !== null)
  Object.values(value).forEach(dropNullNodes)
}

function isMutation(query: string): boolean {
  return query.trimStart().startsWith('mutation')
}

/** Selects each repo with `fragment`, under the aliases `r0`, `r1` and so on. */
export function repoAliases(repos: Repo[], fragment: string): string {
  const fields = repos.map(repoParts).map(({ owner, repo }, index) => {
    return `r${index}: repository(owner: ${JSON.stringify(owner)}, name: ${JSON.stringify(repo)}) { ...${fragment} }`
  })
  return fields.join(' ')
}
