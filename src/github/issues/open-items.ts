import { chunks } from '../../core/collections.js'
import { type Repo, repoParts } from '../../core/repo.js'
import type { RestData, RestPage } from '../client/client.js'
import { type GitHub, repoAliases } from '../client/client.js'
import { explainGraphql, mayBeTooHeavy } from '../client/errors.js'

export const ITEMS_PER_PAGE = 100
const REPOS_PER_QUERY = 25
const LIST = 'GET /repos/{owner}/{repo}/issues'

export interface OpenCount {
  /** Spelled as GitHub spells it, after any rename. */
  name: Repo
  url: string
  isPrivate: boolean
  open: number
}

/** An open issue or pull request. Times are in epoch milliseconds. */
export interface OpenItem {
  id: string
  number: number
  title: string
  kind: 'issue' | 'pr'
  url: string
  labels: string[]
  createdAt: number
  updatedAt: number
}

interface RepoNode {
  nameWithOwner: string
  url: string
  isPrivate: boolean
  issues: { totalCount: number }
  pullRequests: { totalCount: number }
}

/**
 * For each repo, what it has open or why it cannot be read. Asking for both counts also proves that the token may
 * read both kinds, which the REST list does not: it just leaves out what the token cannot see.
 */
export async function countOpenItems(github: GitHub, repos: Repo[]): Promise<(OpenCount | Error)[]> {
  const count = (batch: Repo[]): Promise<(OpenCount | Error)[]> =>
    countBatch(github, batch).catch(async (error: Error) => {
      // One repo can make a whole query time out, and must not take the others with it.
      if (!mayBeTooHeavy(error) || batch.length === 1) return batch.map(() => error)
      return (await Promise.all(batch.map((repo) => count([repo])))).flat()
    })
  return (await Promise.all(chunks(repos, REPOS_PER_QUERY).map(count))).flat()
}

async function countBatch(github: GitHub, repos: Repo[]): Promise<(OpenCount | Error)[]> {
  const { data, errors } = await github.partialGraphql<Record<string, RepoNode | null>>(
    `query Survey { ${repoAliases(repos, 'Counts')} }
    fragment Counts on Repository {
      nameWithOwner url isPrivate issues(states: OPEN) { totalCount } pullRequests(states: OPEN) { totalCount }
    }`,
    {},
  )
  return repos.map((_, index) => {
    const node = data?.[`r${index}`]
    const own = errors.find(({ path }) => path?.[0] === `r${index}`)
    if (own) return explainGraphql({ ...own, path: ['repository', ...(own.path ?? []).slice(1)] })
    if (!node) throw explainGraphql(errors[0] ?? { message: 'the reply held no data' })
    const { nameWithOwner: name, url, isPrivate, issues, pullRequests } = node
    return { name, url, isPrivate, open: issues.totalCount + pullRequests.totalCount }
  })
}

/**
 * A repo's open issues and pull requests, least recently updated first, from `since` on. An item may come twice.
 * REST has both kinds in one list with all their labels, and unlike GraphQL can start pull requests at a date.
 */
export async function* openItemPages(github: GitHub, repo: Repo, since?: number): AsyncGenerator<OpenItem[]> {
  const startAt = (from?: number): Promise<RestPage<typeof LIST>> =>
    github.page(LIST, {
      ...repoParts(repo),
      state: 'open',
      sort: 'updated',
      direction: 'asc',
      per_page: ITEMS_PER_PAGE,
      // A second early, so that it does not matter whether `since` includes its own second.
      ...(from === undefined ? {} : { since: new Date(from - 1000).toISOString().replace(/\.\d+/, '') }),
    })
  for (let page = await startAt(since); ;) {
    const items = page.data.map(toItem)
    yield items
    if (!page.next) return
    // If `Link` has a page number and no `after` cursor, an item that is closed or updated meanwhile shifts the pages,
    // and we would miss another. So the list is started again from the last date seen.
    const [first = 0, last = 0] = [items[0]?.updatedAt, items.at(-1)?.updatedAt]
    const restart = !new URL(page.next.url).searchParams.has('after') && last - first > 1000
    page = await (restart ? startAt(last) : page.next.read())
  }
}

function toItem(item: RestData<typeof LIST>[number]): OpenItem {
  return {
    id: item.node_id,
    number: item.number,
    title: item.title,
    kind: item.pull_request ? 'pr' : 'issue',
    url: item.html_url,
    labels: item.labels.map((label) => (typeof label === 'string' ? label : (label.name ?? ''))),
    createdAt: Date.parse(item.created_at),
    updatedAt: Date.parse(item.updated_at),
  }
}
