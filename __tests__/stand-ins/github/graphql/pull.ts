import { needs, ownerOf, paged, plain } from './fields.js'
import { commitAt, findRef } from './git.js'
import { itemFields } from './issue.js'
import { stateOf } from './lists.js'
import { pullCommits, submittedReviews } from './timeline.js'

const MOST_COMMITS = 250

const total = (count: string) => (pull) => pull.changedFiles().reduce((sum, file) => sum + file[count], 0)

export const pullTypes = {
  PullRequest: {
    ...itemFields,
    ...plain('mergedAt'),
    state: stateOf,
    isDraft: (pull) => pull.draft,
    mergeable: (pull) => pull.readMergeable(),
    headRefName: (pull) => pull.head,
    headRefOid: (pull) => pull.headSha,
    headRepository: ({ headRepo }, _, { token }) => (token.sees(headRepo) ? headRepo : null),
    headRepositoryOwner: ({ headRepo }) => headRepo && ownerOf(headRepo),
    baseRefName: (pull) => pull.base,
    baseRef: needs('contents:read', (pull) => findRef(pull.repo, pull.base)),
    files: paged('', (pull) => pull.changedFiles().map(({ filename }) => ({ path: filename }))),
    baseRefOid: (pull) => pull.baseSha,
    isCrossRepository: (pull) => pull.headRepo !== pull.repo,
    additions: total('additions'),
    deletions: total('deletions'),
    commits: paged('', (pull) => pullCommits(pull).slice(-MOST_COMMITS)),
    reviews: paged('', (pull, _, { token }) => submittedReviews(pull, token)),
    reviewThreads: paged('', (pull) => pull.threads),
  },
  PullRequestCommit: { commit: needs('contents:read', ({ repo, logged }) => commitAt(repo, logged.sha, logged)) },
}
