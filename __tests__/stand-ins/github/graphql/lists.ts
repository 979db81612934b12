import { unimplemented } from '../errors.js'
import { sorted } from '../keyset.js'
import { SORT_VALUES, sinceOf } from '../rest/issues.js'
import { same } from '../state/values.js'

export const REPO_FILTERS = 'affiliations ownerAffiliations privacy orderBy'
export const PULL_FILTERS = 'states labels headRefName baseRefName orderBy'

const ITEM_ORDERS = { CREATED_AT: SORT_VALUES.created, UPDATED_AT: SORT_VALUES.updated, COMMENTS: SORT_VALUES.comments }
export const REPO_ORDERS = {
  CREATED_AT: (repo) => repo.createdAt,
  NAME: (repo) => repo.name.toLowerCase(),
  PUSHED_AT: (repo) => repo.pushedAt ?? '',
  UPDATED_AT: (repo) => repo.pushedAt ?? repo.createdAt,
  STARGAZERS: (repo) => repo.stars,
}

export const stateOf = (item) => (item.merged ? 'MERGED' : item.state.toUpperCase())
const unsetOr = (wanted, actual) => (wanted ?? actual) === actual

/** `affiliations` are the viewer's. */
export function listRepos(repos, { affiliations, privacy, isFork, isArchived, orderBy }, { token }) {
  const affiliation = (repo) => (same(repo.owner, token.login) ? 'OWNER' : repo.grantOf(token.login) && 'COLLABORATOR')
  const keep = (repo) =>
    token.sees(repo) &&
    (!affiliations || affiliations.includes(affiliation(repo))) &&
    unsetOr(privacy, repo.private ? 'PRIVATE' : 'PUBLIC') &&
    unsetOr(isFork, Boolean(repo.parent)) &&
    unsetOr(isArchived, repo.archived)
  return sorted(repos.filter(keep), REPO_ORDERS[orderBy?.field ?? 'CREATED_AT'], orderBy?.direction)
}

/** Unlike REST, GraphQL takes an item that has any one of the labels. */
export function listItems(items, { filterBy, orderBy, headRefName, baseRefName, ...args }) {
  const { states = args.states, labels = args.labels, createdBy, since, viewerSubscribed, ...others } = filterBy ?? {}
  const [unknown] = viewerSubscribed ? ['viewerSubscribed'] : Object.keys(others)
  if (unknown) throw unimplemented(`filterBy.${unknown}`)
  const earliest = sinceOf(since)
  const keep = (item) =>
    (!states || states.includes(stateOf(item))) &&
    (!labels || labels.some((name) => item.hasLabel(name))) &&
    (!createdBy || same(item.author, createdBy)) &&
    item.updatedAt >= earliest &&
    unsetOr(headRefName, item.head) &&
    unsetOr(baseRefName, item.base)
  return sorted(items.filter(keep), ITEM_ORDERS[orderBy?.field ?? 'CREATED_AT'], orderBy?.direction)
}
