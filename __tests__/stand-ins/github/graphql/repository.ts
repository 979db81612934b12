import { notFound } from '../errors.js'
import { needs, nodeId, ownerOf, paged, plain, takes } from './fields.js'
import { findObject, findRef, listRefs } from './git.js'
import { listItems, listRepos, PULL_FILTERS, REPO_ORDERS } from './lists.js'

const cachedItems = (kind: string) => (repo, args) => {
  const { first, last, after, before, ...filters } = args
  const items = kind === 'issues' && !repo.hasIssuesEnabled ? [] : repo[kind]
  return repo.world.view([repo.id, kind, filters], () => listItems(items, filters))
}

const numbered = (name: string, type?: string) =>
  takes('number', (repo, { number }, { token }) => {
    const item = repo.item(number)
    if (!item || (type && item.type !== type))
      throw notFound(`Could not resolve to ${name} with the number of ${number}.`)
    token.require(repo, `${item.scope}:read`)
    return item
  })

export const repositoryTypes = {
  Repository: {
    ...nodeId,
    ...plain('name url description createdAt pushedAt isEmpty'),
    ...plain('hasIssuesEnabled hasPullRequestsEnabled pullRequestCreationPolicy'),
    databaseId: (repo) => repo.id,
    nameWithOwner: (repo) => repo.fullName,
    owner: ownerOf,
    updatedAt: REPO_ORDERS.UPDATED_AT,
    isPrivate: (repo) => repo.private,
    visibility: (repo) => (repo.private ? 'PRIVATE' : 'PUBLIC'),
    isArchived: (repo) => repo.archived,
    isDisabled: (repo) => repo.disabled ?? false,
    isLocked: (repo) => repo.locked ?? false,
    isFork: (repo) => Boolean(repo.parent),
    parent: (repo, _, { token }) => (token.sees(repo.parent) ? repo.parent : null),
    forks: paged('affiliations privacy orderBy', (repo, args, context) => listRepos(repo.forks, args, context)),
    stargazerCount: (repo) => repo.stars,
    repositoryTopics: paged('', (repo) => repo.topics.map((name) => ({ topic: { name } }))),
    viewerPermission: (repo, _, { token }) => (token.isUser ? repo.roleOf(token.login).toUpperCase() : null),
    defaultBranchRef: needs('contents:read', (repo) => findRef(repo, repo.defaultBranch)),
    ref: needs(
      'contents:read',
      takes('qualifiedName', (repo, { qualifiedName }) => findRef(repo, qualifiedName)),
    ),
    refs: needs('contents:read', paged('refPrefix query orderBy', listRefs)),
    object: needs(
      'contents:read',
      takes('expression oid', (repo, { expression, oid }) => findObject(repo, expression ?? oid)),
    ),
    issues: needs('issues:read', paged('states labels filterBy orderBy', cachedItems('issues'))),
    pullRequests: needs('pull-requests:read', paged(PULL_FILTERS, cachedItems('pulls'))),
    issue: numbered('an Issue', 'Issue'),
    pullRequest: numbered('a PullRequest', 'PullRequest'),
    issueOrPullRequest: numbered('an issue or pull request'),
    label: takes('name', (repo, { name }) => repo.findLabel(name) ?? null),
    labels: paged('query', (repo, { query }) =>
      repo.labels.filter(({ name }) => name.toLowerCase().includes(query?.toLowerCase() ?? '')),
    ),
  },
  Label: { ...nodeId, ...plain('name color description') },
}
