import { checkLength, forbidden, invalid, notFound, unprocessable } from '../errors.js'
import { sorted } from '../keyset.js'
import { same } from '../state/values.js'
import { numberedPage } from './paging.js'
import { pullShape } from './shapes.js'

const MOST_FILES = 3000
const refuse = (message: string) => invalid('PullRequest', { message })
const invalidField = (field: string) => invalid('PullRequest', { field, code: 'invalid' })

function pullFor({ repo, params }) {
  const pull = repo.item(params.pull_number)
  if (!pull?.isPull) throw notFound()
  return pull
}

function listPulls(call) {
  const { world, repo, query } = call
  const { state, head } = query
  // GitHub ignores a head that names no owner.
  const [owner, branch] = head?.split(':') ?? []
  const keep = (pull) =>
    (state === 'all' || pull.state === state) &&
    (!branch || (pull.head === branch && same(pull.headRepo?.owner, owner)))
  const newestFirst = () => sorted(repo.pulls.filter(keep), (pull) => pull.createdAt, 'desc')
  const { items } = world.view([repo.id, 'rest pulls', state, head], newestFirst)
  return numberedPage(call, items, pullShape)
}

function findHead(repo, { head }) {
  const [branch, owner = repo.owner] = head.split(':').reverse()
  const headRepo = [repo, ...repo.forks].find((candidate) => same(candidate.owner, owner))
  if (!headRepo?.tip(branch)) throw invalidField('head')
  return { headRepo, head: branch }
}

function checkMayOpen(repo, token) {
  if (!repo.hasPullRequestsEnabled) throw notFound()
  if (token.kind === 'workflow' && !repo.allowActionsPrs) {
    throw forbidden('GitHub Actions is not permitted to create or approve pull requests.')
  }
  if (repo.pullRequestCreationPolicy === 'COLLABORATORS_ONLY' && !token.hasRole(repo, 'write')) {
    throw refuse('Pull request creation is restricted to collaborators')
  }
  if (!token.can(repo, 'contents:read')) throw refuse('not all refs are readable')
}

function createPull({ repo, token, body: fields }) {
  const { title, body, base, draft } = fields
  checkMayOpen(repo, token)
  if (!title?.trim()) throw invalid('PullRequest', { field: 'title', code: 'missing_field' })
  checkLength('Issue', 'title', title, 256)
  checkLength('Issue', 'body', body)
  if (!repo.tip(base)) throw invalidField('base')
  const { headRepo, head } = findHead(repo, fields)
  if (!token.hasRole(headRepo, 'write') && !token.hasRole(repo, 'write')) throw refuse('must be a collaborator')
  if (draft && !repo.allowDrafts) throw refuse('Draft pull requests are not supported in this repository.')
  if (
    headRepo.headOf.some(
      (pull) => pull.state === 'open' && pull.repo === repo && pull.head === head && pull.base === base,
    )
  ) {
    throw refuse(`A pull request already exists for ${headRepo.owner}:${head}.`)
  }
  const tips = [repo.tip(base), headRepo.tip(head)]
  const common = repo.store.ask('merge-base', ...tips)
  if (!common) throw refuse(`The ${head} branch has no history in common with ${base}`)
  if (common === tips[1]) throw refuse(`No commits between ${base} and ${head}`)
  const pull = repo.addPull({ title, body, base, head, headRepo, draft, author: token.login })
  if (token.kind === 'workflow' && repo.store.resolve(`${pull.headSha}:.github/workflows`)) pull.awaitApproval()
  return { status: 201, body: pullShape(pull) }
}

function editPull(call) {
  const { token, body } = call
  const pull = pullFor(call)
  if (!same(pull.author, token.login) && !token.hasRole(pull.repo, 'write')) throw notFound()
  checkLength('Issue', 'title', body.title, 256)
  checkLength('Issue', 'body', body.body)
  return { body: pullShape(pull.edit(body, { actor: token.login })) }
}

function requestReviewers(call) {
  const { repo, token, body } = call
  const { reviewers = [], team_reviewers: teams = [] } = body
  const pull = pullFor(call)
  if (reviewers.some((login) => same(login, pull.author))) {
    throw unprocessable('Review cannot be requested from pull request author.')
  }
  const unknownTeam = (slug) => token.kind === 'workflow' || !repo.teams.includes(slug)
  if (reviewers.some((login) => !repo.grantOf(login)) || teams.some(unknownTeam)) {
    throw unprocessable(
      `Reviews may only be requested from collaborators. One or more of the users or teams you specified is not a collaborator of the ${repo.fullName} repository.`,
    )
  }
  pull.reviewers = [...new Set([...pull.reviewers, ...reviewers])]
  pull.teamReviewers = [...new Set([...pull.teamReviewers, ...teams])]
  return { status: 201, body: pullShape(pull) }
}

const [read, write] = [{ needs: 'pull-requests:read' }, { needs: 'pull-requests:write', role: 'read' }]

export const pullRoutes = {
  'GET /repos/{owner}/{repo}/pulls': { ...read, query: ['state', 'head'], answer: listPulls },
  'GET /repos/{owner}/{repo}/pulls/{pull_number}/files': {
    ...read,
    answer: (call) => numberedPage(call, pullFor(call).changedFiles().slice(0, MOST_FILES)),
  },
  'POST /repos/{owner}/{repo}/pulls': {
    ...write,
    body: ['title', 'body', 'head', 'base', 'draft'],
    answer: createPull,
  },
  'PATCH /repos/{owner}/{repo}/pulls/{pull_number}': { ...write, body: ['title', 'body'], answer: editPull },
  'POST /repos/{owner}/{repo}/pulls/{pull_number}/requested_reviewers': {
    ...write,
    role: 'triage',
    answer: requestReviewers,
  },
}
