import { MOST_FILES } from '../rest/pulls.js'
import { total } from '../rest/shapes.js'
import { closingIssues } from '../state/closing.js'
import { same } from '../state/values.js'
import { rollup } from './checks.js'
import { needs, nodeId, ownerOf, paged, plain } from './fields.js'
import { commitAt, findRef } from './git.js'
import { itemFields, readable } from './issue.js'
import { pullCommits, submittedReviews } from './timeline.js'

const MOST_COMMITS = 250

const fileNode = ({ filename, additions, deletions, status }) => ({
  path: filename,
  additions,
  deletions,
  changeType: status === 'removed' ? 'DELETED' : status.toUpperCase(),
})

const stackEntry = (pull) => ({ position: pull.stack.pulls.indexOf(pull) + 1, pullRequest: pull, stack: pull.stack })

export const pullTypes = {
  PullRequest: {
    ...itemFields,
    ...plain('merged mergedAt maintainerCanModify reviewDecision stack'),
    isDraft: (pull) => pull.draft,
    mergeable: (pull) => pull.readMergeable(),
    headRefName: (pull) => pull.head,
    headRefOid: (pull) => pull.headSha,
    headRef: needs('contents:read', ({ headRepo, head }) => headRepo && findRef(headRepo, `refs/heads/${head}`)),
    headRepository: ({ headRepo }, _, { token }) => (token.sees(headRepo) ? headRepo : null),
    headRepositoryOwner: ({ headRepo }) => headRepo && ownerOf(headRepo),
    baseRefName: (pull) => pull.base,
    baseRefOid: (pull) => pull.baseSha,
    baseRef: needs('contents:read', ({ repo, base }) => findRef(repo, `refs/heads/${base}`)),
    baseRepository: (pull) => pull.repo,
    isCrossRepository: (pull) => pull.headRepo !== pull.repo,
    additions: (pull) => total(pull.changedFiles(), 'additions'),
    deletions: (pull) => total(pull.changedFiles(), 'deletions'),
    changedFiles: (pull) => pull.changedFiles().length,
    files: paged('', (pull) => pull.changedFiles().slice(0, MOST_FILES), fileNode),
    commits: paged('', (pull) => pullCommits(pull).slice(-MOST_COMMITS)),
    statusCheckRollup: ({ repo, headSha }, _, context) => rollup(commitAt(repo, headSha), context),
    reviews: paged('states author', (pull, { states, author }, { token }) =>
      submittedReviews(pull, token).filter(
        (review) => (!states || states.includes(review.state)) && (!author || same(review.author, author)),
      ),
    ),
    reviewThreads: paged('', (pull) => pull.threads),
    closingIssuesReferences: paged('', (pull, _, { token }) => readable(closingIssues(pull), token)),
    stackEntry: (pull) => (pull.stack ? stackEntry(pull) : null),
  },
  PullRequestCommit: { commit: needs('contents:read', ({ repo, logged }) => commitAt(repo, logged.sha, logged)) },
  PullRequestStack: {
    ...nodeId,
    ...plain('number'),
    size: ({ pulls }) => pulls.length,
    baseRefName: ({ pulls }) => pulls[0].base,
    entries: paged('', ({ pulls }) => pulls, stackEntry),
  },
}
