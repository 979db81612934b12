import { checkLength, found, invalid, unimplemented, Violation } from '../errors.js'
import { sorted } from '../keyset.js'
import { iso, same } from '../state/values.js'
import { cursorPage } from './paging.js'
import { issueShape, labelShape } from './shapes.js'

const SORT_VALUES = { created: (item) => item.createdAt, updated: (item) => item.updatedAt }

function sinceOf(since?: string) {
  if (since && !/^\d{4}-\d\d-\d\d/.test(since))
    throw new Violation(422, 'The since parameter needs to be in ISO 8601 format')
  return since ? iso(since) : ''
}

/** Issue routes serve pull requests too, under the permission for pull requests. */
export function itemToWrite({ repo, token, params }, role: string) {
  const item = found(repo.item(params.issue_number))
  token.require(repo, `${item.scope}:write`, role)
  return item
}

function listIssues(call) {
  const { world, repo, token } = call
  const { state, creator, sort, direction } = call.query
  if (!SORT_VALUES[sort]) throw unimplemented(`sort=${sort}`)
  const since = sinceOf(call.query.since)
  const withPulls = token.can(repo, 'pull-requests:read')
  const keep = (item) =>
    (state === 'all' || item.state === state) && (!creator || same(item.author, creator)) && item.updatedAt >= since
  const list = world.view([repo.id, 'rest issues', state, creator, since, sort, direction, withPulls], () => {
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
    query: ['state', 'creator', 'since', 'sort', 'direction', 'after'],
    answer: listIssues,
  },
  'POST /repos/{owner}/{repo}/labels': {
    body: ['name', 'color'],
    answer({ repo, token, body }) {
      token.require(repo, token.can(repo, 'issues:write') ? 'issues:write' : 'pull-requests:write')
      checkLabelName(body.name)
      if (!/^[0-9a-f]{6}$/i.test(body.color ?? 'ededed')) throw invalid('Label', { code: 'invalid', field: 'color' })
      if (repo.findLabel(body.name)) throw invalid('Label', { code: 'already_exists', field: 'name' })
      return { status: 201, body: labelShape(repo.addLabel(body.name, body)) }
    },
  },
  'POST /repos/{owner}/{repo}/issues/{issue_number}/labels': {
    answer(call) {
      const item = itemToWrite(call, 'triage')
      const names = (call.body.labels ?? []).map((label) => label.name ?? label)
      names.forEach(checkLabelName)
      for (const name of names) item.label(name, { actor: call.token.login })
      return { body: issueShape(item).labels }
    },
  },
}
