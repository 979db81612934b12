// These hold more than is read, so that the benchmark's lists are not unfairly light.
import { isBot } from '../state/values.js'

const ids = ({ id, nodeId }) => ({ id, node_id: nodeId })
const apiUrl = (repo, path = '') => `${repo.world.apiUrl}/repos/${repo.fullName}${path}`

export const userShape = (login: string | null) => ({ login: login ?? 'ghost', type: isBot(login) ? 'Bot' : 'User' })

export const labelShape = (label) => ({
  ...ids(label),
  name: label.name,
  color: label.color,
  description: label.description,
})

export const repoShape = (repo) => ({
  ...ids(repo),
  name: repo.name,
  full_name: repo.fullName,
  owner: { login: repo.owner, type: repo.world.isOrganization(repo.owner) ? 'Organization' : 'User' },
  private: repo.private,
  visibility: repo.private ? 'private' : 'public',
  archived: repo.archived,
  disabled: false,
  fork: Boolean(repo.parent),
  description: repo.description,
  topics: repo.topics,
  default_branch: repo.defaultBranch,
  stargazers_count: repo.stars,
  has_issues: repo.hasIssuesEnabled,
  has_pull_requests: repo.hasPullRequestsEnabled,
  pull_request_creation_policy: repo.pullRequestCreationPolicy.toLowerCase(),
  created_at: repo.createdAt,
  pushed_at: repo.pushedAt,
  url: apiUrl(repo),
  html_url: repo.url,
  clone_url: `${repo.url}.git`,
})

export const writingShape = (writing) => ({
  ...ids(writing),
  body: writing.body,
  user: userShape(writing.author),
  author_association: writing.repo.associationOf(writing.author),
  created_at: writing.createdAt,
  updated_at: writing.updatedAt,
  html_url: writing.url,
})

const itemShape = (item) => ({
  ...writingShape(item),
  number: item.number,
  title: item.title,
  body: item.body || null,
  state: item.state,
  locked: item.locked,
  labels: item.labels.map((name) => labelShape(item.repo.addLabel(name))),
  assignees: item.assignees.map(userShape),
  closed_at: item.closedAt,
})

export const issueShape = (item) => ({
  ...itemShape(item),
  url: apiUrl(item.repo, `/issues/${item.number}`),
  repository_url: apiUrl(item.repo),
  state_reason: item.stateReason,
  comments: item.comments.length,
  ...(item.isPull && {
    draft: item.draft,
    pull_request: { url: apiUrl(item.repo, `/pulls/${item.number}`), html_url: item.url, merged_at: item.mergedAt },
  }),
})

const sideShape = (repo, ref: string, sha: string) => ({
  label: `${repo?.owner ?? 'unknown'}:${ref}`,
  ref,
  sha,
  user: repo && userShape(repo.owner),
  repo: repo && repoShape(repo),
})

export const pullShape = (pull) => ({
  ...itemShape(pull),
  url: apiUrl(pull.repo, `/pulls/${pull.number}`),
  draft: pull.draft,
  merged_at: pull.mergedAt,
  head: sideShape(pull.headRepo, pull.head, pull.headSha),
  base: sideShape(pull.repo, pull.base, pull.baseSha),
  requested_reviewers: pull.reviewers.map(userShape),
  requested_teams: pull.teamReviewers.map((slug) => ({ slug })),
})
