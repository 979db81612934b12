import { checkLength, found, invalid, Violation } from '../errors.js'
import { sorted } from '../keyset.js'
import { iso, same } from '../state/values.js'
import { cursorPage } from './paging.js'
import { issueShape, labelShape } from './shapes.js'

export const SORT_VALUES = {
  created: (item) => item.createdAt,
  updated: (item) => item.updatedAt,
  comments: (item) => item.comments.length,
}

export function sinceOf(since?: string) {
  if (since && !/^\d{4}-\d\d-\d\d/.test(since))
    throw new Violation(422, 'The since parameter needs to be in ISO 8601 format')
  return since ? iso(since) : ''
}

/** Issue routes serve pull requests too, under the permission for pull requests. */
export function itemFor({ repo, token, params }, level: string, role?: string) {
  const item = found(repo.item(params.issue_number))
  token.require(repo, `${item.scope}:${level}`, role)
  return item
}

const requireEither = ({ repo, token }, level: string, role?: string) =>
  token.require(repo, `${token.can(repo, `issues:${level}`) ? 'issues' : 'pull-requests'}:${level}`, role)

function listIssues(call) {
  const { world, repo, token } = call
  const { state, labels = '', creator, sort, direction } = call.query
  const since = sinceOf(call.query.since)
  const withPulls = token.can(repo, 'pull-requests:read')
  const wanted = labels.split(',').filter(Boolean)
  const keep = (item) =>
    (state === 'all' || item.state === state) &&
    (!creator || same(item.author, creator)) &&
    item.updatedAt >= since &&
    wanted.every((name) => item.hasLabel(name.trim()))
  const list = world.view([repo.id, 'rest issues', state, labels, creator, since, sort, direction, withPulls], () => {
    const items = [...(repo.hasIssuesEnabled ? repo.issues : []), ...(withPulls ? repo.pulls : [])]
    return sorted(items.filter(keep), SORT_VALUES[sort], direction)
  })
  return cursorPage(call, list, issueShape)
}

function checkLabelName(name: string) {
  if (!name.trim()) throw invalid('Label', { code: 'missing_field', field: 'name' })
  checkLength('Label', 'name', name, 50)
}

export const issueRoutes = {
  'GET /repos/{owner}/{repo}/issues': {
    needs: 'issues:read',
    query: ['state', 'labels', 'creator', 'since', 'sort', 'direction', 'after'],
    answer: listIssues,
  },
  'GET /repos/{owner}/{repo}/issues/{issue_number}': {
    answer: (call) => ({ body: issueShape(itemFor(call, 'read')) }),
  },
  'GET /repos/{owner}/{repo}/labels/{name}': {
    answer(call) {
      requireEither(call, 'read')
      return { body: labelShape(found(call.repo.findLabel(call.params.name))) }
    },
  },
  'POST /repos/{owner}/{repo}/labels': {
    answer(call) {
      const { repo, body } = call
      requireEither(call, 'write')
      checkLabelName(body.name)
      checkLength('Label', 'description', body.description, 100)
      if (!/^[0-9a-f]{6}$/i.test(body.color ?? 'ededed')) throw invalid('Label', { code: 'invalid', field: 'color' })
      if (repo.findLabel(body.name)) throw invalid('Label', { code: 'already_exists', field: 'name' })
      return { status: 201, body: labelShape(repo.addLabel(body.name, body)) }
    },
  },
  'POST /repos/{owner}/{repo}/issues/{issue_number}/labels': {
    answer(call) {
      const item = itemFor(call, 'write', 'triage')
      const names = (call.body.labels ?? []).map((label) => label.name ?? label)
      names.forEach(checkLabelName)
      for (const name of names) item.label(name, { actor: call.token.login })
      return { body: issueShape(item).labels }
    },
  },
}
