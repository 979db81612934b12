import { notFound, unimplemented } from '../errors.js'
import type { World } from '../state/world.js'
import { actionRoutes } from './actions.js'
import { commentRoutes } from './comments.js'
import { gitObjectRoutes } from './git-objects.js'
import { gitRefRoutes } from './git-refs.js'
import { issueRoutes } from './issues.js'
import { checkRequest } from './openapi.js'
import { pullRoutes } from './pulls.js'
import { repoRoutes } from './repos.js'
import { templateRoutes } from './templates.js'

/**
 * A route has `answer(call)`, which returns `{ status?, headers?, body }`, and optionally: `needs`, a permission;
 * `role`, what a user needs in order to write; `query` and `body`, the parameters and fields that it honours.
 */
const routes = Object.entries({
  ...repoRoutes,
  ...issueRoutes,
  ...commentRoutes,
  ...pullRoutes,
  ...gitObjectRoutes,
  ...gitRefRoutes,
  ...actionRoutes,
  ...templateRoutes,
}).map(([name, route]) => ({ name, route, pattern: new RegExp(`^${name.replace(/\{(\w+)\}/g, parameterPattern)}$`) }))

function parameterPattern(_, name: string) {
  if (name === 'ref') return `(?<${name}>.*)`
  return `(?<${name}>${/_(id|number)$/.test(name) ? '\\d+' : '[^/]+'})`
}

export function matchRoute(world: World, method: string, path: string) {
  const byName = (_, id) => `/repos/${world.repos.find((repo) => repo.id === Number(id))?.fullName}`
  const line = `${method} ${path.replace(/^\/repositories\/(\d+)/, byName)}`
  const match = routes.find(({ pattern }) => pattern.test(line))
  return match && { ...match, encoded: match.pattern.exec(line).groups ?? {} }
}

export function answerRest(context, request, path: string) {
  const { world, token } = context
  const match = matchRoute(world, request.method, path)
  if (!match) throw unimplemented('this route')
  const { route, encoded } = match
  const params = Object.fromEntries(Object.entries(encoded).map(([key, value]) => [key, decodeURIComponent(value)]))
  const body = request.body ?? {}
  const query = checkRequest(match, context.enterprise, { params, search: request.query, body })
  const repo = params.repo && world.repo(`${params.owner}/${params.repo}`)
  if (params.repo && !token.sees(repo)) throw notFound()
  if (route.needs) token.require(repo, route.needs, route.role)
  const answer = route.answer({ world, token, request, path, repo, params, query, body })
  if (Array.isArray(answer.body)) context.items += answer.body.length
  return { status: 200, ...answer }
}
