import { getOctokit } from '@actions/github'
import type { Endpoints } from '@octokit/types'
import { Problem } from '../../core/errors.js'
import { nextPageUrl } from '../../core/links.js'
import { type Repo, repoParts } from '../../core/repo.js'
import { retry } from '../../core/retry.js'
import { explainGraphql, type GraphqlError, isServerError } from './errors.js'
import { RETRY_DELAYS_MS, type Reply, Transport, type TransportOptions } from './transport.js'

type Route = keyof Endpoints
export type Params<R extends Route> = Endpoints[R]['parameters']
export type RestData<R extends Route> = Endpoints[R]['response']['data']
type Variables = Record<string, unknown>

export interface RestPage<R extends Route> {
  data: RestData<R>
  /** Undefined on the last page. */
  next: { url: string; read(): Promise<RestPage<R>> } | undefined
}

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
  async rest<R extends Route>(route: R, params: Params<R>): Promise<RestData<R>> {
    return (await this.send(route, params, !route.startsWith('GET '))).data as RestData<R>
  }

  /** A write that is safe to repeat, such as storing a git object or replacing a comment's text. */
  async repeatable<R extends Route>(route: R, params: Params<R>): Promise<RestData<R>> {
    return (await this.send(route, params, true, true)).data as RestData<R>
  }

  /** The first page of a REST list. Later ones follow the `Link` header, as GitHub refuses high page numbers. */
  page<R extends Route>(route: R, params: Params<R>): Promise<RestPage<R>> {
    const toPage = ({ data, headers }: Reply): RestPage<R> => {
      const url = nextPageUrl(String(headers.link ?? ''))
      const read = (): Promise<RestPage<R>> => this.send(`GET ${url}`, {}, false).then(toPage)
      return { data: data as RestData<R>, next: url ? { url, read } : undefined }
    }
    return this.send(route, { per_page: 100, ...params }, false).then(toPage)
  }

  async *pages<R extends Route>(route: R, params: Params<R>): AsyncGenerator<RestData<R>> {
    let page: RestPage<R> | undefined = await this.page(route, params)
    for (; page; page = await page.next?.read()) yield page.data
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
  async graphql<T>(query: string, variables: Variables = {}): Promise<T> {
    const { data, errors } = await this.partialGraphql<T>(query, variables)
    if (errors[0]) throw explainGraphql(errors[0], isMutation(query))
    return data as T
  }

  /** For a query whose parts may fail one by one: what could be read, beside the errors. */
  async partialGraphql<T>(query: string, variables: Variables): Promise<{ data?: T; errors: GraphqlError[] }> {
    // Enterprise Server has REST under /api/v3 and GraphQL beside it.
    const url = `${this.options.apiUrl.replace(/\/v3$/, '')}/graphql`
    const reply = await this.send(`POST ${url}`, { data: { query, variables } }, isMutation(query))
    const { data, errors = [] } = reply.data as { data?: T | null; errors?: GraphqlError[] }
    // GitHub blames the last fields for this error, though the whole query was too large. So no partial data is
    // returned.
    const tooHeavy = errors.find(({ type }) => type === 'RESOURCE_LIMITS_EXCEEDED')
    if (tooHeavy) throw explainGraphql(tooHeavy)
    Object.values(data ?? {}).forEach(dropNullNodes)
    return { data: data ?? undefined, errors }
  }

  /** Every node of a connection. The query takes `$after` and selects `PAGE_INFO`. */
  async allNodes<T, Answer>(query: string, variables: Variables, pageOf: (data: Answer) => Page<T>): Promise<T[]> {
    const nodes: T[] = []
    for (let after: string | null = null, more = true; more;) {
      const page: Page<T> = pageOf(await this.graphql<Answer>(query, { ...variables, after }))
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
    let writes = 0
    const attempt = async (): Promise<T> => (writes++ > 0 ? await look() : undefined) ?? write()
    const policy = { delaysMs: RETRY_DELAYS_MS, when: isServerError, signal: this.options.signal }
    return retry(attempt, policy).catch(async (error) => {
      const landed = isServerError(error) ? await look() : undefined
      if (landed === undefined) throw error
      return landed
    })
  }

  private async send(route: string, params: Variables, write: boolean, repeatable = !write): Promise<Reply> {
    const { method, url } = this.octokit.request.endpoint(route, params)
    const where = `${method} ${new URL(url).pathname}`
    if (write && this.options.readOnly) throw new Problem(`dry-run forbids ${where}.`)
    return this.transport.send({ where, write, repeatable, send: () => this.octokit.request(route, params) })
  }
}

/**
 * Removes the nulls that a list's `nodes` has for hidden or just deleted items. The top-level `nodes(ids:)` is not
 * passed here, so its entries still line up with the ids.
 */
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
