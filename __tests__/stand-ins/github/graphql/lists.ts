import { unimplemented } from '../errors.js'
import { sorted } from '../keyset.js'
import { same } from '../state/values.js'

const ORDERS = {
  CREATED_AT: (node) => node.createdAt,
  UPDATED_AT: (node) => node.updatedAt,
  NAME: (node) => node.name.toLowerCase(),
}

function ordered(nodes, orderBy, served: string[]) {
  const { field = 'CREATED_AT', direction } = orderBy ?? {}
  if (!served.includes(field)) throw unimplemented(`the order ${field}`)
  return sorted(nodes, ORDERS[field], direction)
}

export const stateOf = (item) => (item.merged ? 'MERGED' : item.state.toUpperCase())
const unsetOr = (wanted, actual) => (wanted ?? actual) === actual

/** `affiliations` are the viewer's. */
export function listRepos(repos, { affiliations, orderBy }, { token }) {
  const affiliation = (repo) => (same(repo.owner, token.login) ? 'OWNER' : repo.grantOf(token.login) && 'COLLABORATOR')
  const keep = (repo) => token.sees(repo) && (!affiliations || affiliations.includes(affiliation(repo)))
  return ordered(repos.filter(keep), orderBy, ['CREATED_AT', 'NAME'])
}

/** An item that has any one of the labels is taken. */
export function listItems(items, { states, labels, filterBy, orderBy, headRefName, baseRefName }) {
  // gh sends a filter with nothing set, to which the schema adds a default.
  const filter = Object.keys(filterBy ?? {}).find((name) => filterBy[name] !== false)
  if (filter) throw unimplemented(`filterBy.${filter}`)
  const keep = (item) =>
    (!states || states.includes(stateOf(item))) &&
    (!labels || labels.some((name) => item.hasLabel(name))) &&
    unsetOr(headRefName, item.head) &&
    unsetOr(baseRefName, item.base)
  return ordered(items.filter(keep), orderBy, ['CREATED_AT', 'UPDATED_AT'])
}
