import { notFound } from '../errors.js'
import { needs, nodeId, paged, plain, takes } from './fields.js'
import { findCommit, findRef, listRefs } from './git.js'
import { listItems, listRepos } from './lists.js'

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
    ...plain('url description pushedAt'),
    ...plain('hasIssuesEnabled hasPullRequestsEnabled pullRequestCreationPolicy'),
    nameWithOwner: (repo) => repo.fullName,
    isPrivate: (repo) => repo.private,
    isArchived: (repo) => repo.archived,
    forks: paged('affiliations', (repo, args, context) => listRepos(repo.forks, args, context)),
    stargazerCount: (repo) => repo.stars,
    repositoryTopics: paged('', (repo) => repo.topics.map((name) => ({ topic: { name } }))),
    viewerPermission: (repo, _, { token }) => (token.isUser ? repo.roleOf(token.login).toUpperCase() : null),
    defaultBranchRef: needs('contents:read', (repo) => findRef(repo, repo.defaultBranch)),
    ref: needs(
      'contents:read',
      takes('qualifiedName', (repo, { qualifiedName }) => findRef(repo, qualifiedName)),
    ),
    refs: needs('contents:read', paged('refPrefix', listRefs)),
    object: needs('contents:read', takes('oid expression', findCommit)),
    issues: needs('issues:read', paged('states labels filterBy orderBy', cachedItems('issues'))),
    pullRequests: needs(
      'pull-requests:read',
      paged('states labels headRefName baseRefName orderBy', cachedItems('pulls')),
    ),
    issue: numbered('an Issue', 'Issue'),
    pullRequest: numbered('a PullRequest', 'PullRequest'),
    issueOrPullRequest: numbered('an issue or pull request'),
  },
  Label: { ...nodeId, ...plain('name color description') },
}
