import { sameName } from '../../../../core/repo.js'
import { isApp } from '../../../../github/client/actors.js'
import { type Comment, claimsToBeKept, keptComment } from '../../../../github/issues/comments.js'
import { type OpenIssue, openIssuePages } from '../../../../github/issues/open-issues.js'
import type { History } from '../../../../github/pulls/history.js'
import { answeredByFeature } from '../../../answered-issue.js'
import { requireShowable } from '../../../privacy.js'
import { LABEL, MODE } from '../../names.js'
import { Allowance } from '../limits.js'
import type { Item, SourceReader } from '../source.js'
import { byIssueRules } from './listed.js'

/** A shorter comment from a bystander is taken as a "+1". It adds weight, but does not have the issue judged again. */
const MIN_COMMENT_CHARS = 30

/** The target repo's own open issues. */
export const issues: SourceReader = {
  // Issues are quoted only in their own repo, whose readers can see them already.
  isPrivate: () => false,
  async *read({ repo, label }, context) {
    const [history, answered] = await Promise.all([
      context.pipeline.history(repo, MODE, LABEL),
      answeredByFeature(context, repo),
    ])
    await requireShowable(context, history.repo)
    const allowance = new Allowance()
    for await (const page of openIssuePages(context.github, history.repo.name, label)) {
      allowance.take('item', page.length)
      yield { status: 'github', items: page.map((issue) => toItem(issue, history, answered)) }
    }
  },
}

function toItem(issue: OpenIssue, { repo, pulls }: History, answered: Set<number>): Item {
  const { number, title, body, author, comments, mergedFix } = issue
  const byPeople = comments.filter(
    (comment) => !isApp(comment.author) && !comment.minimized && !claimsToBeKept(comment, MODE),
  )
  const tells = (comment: Comment): boolean =>
    sameName(comment.author, author) || comment.byMember || comment.body.length >= MIN_COMMENT_CHARS
  const role = (comment: Comment): string =>
    comment.byMember ? 'A maintainer' : sameName(comment.author, author) ? 'The reporter' : 'Someone else'
  const taken = issue.closedBy.some((closer) => !pulls.some((pull) => pull.url === closer.url))
  const thread = { ours: keptComment({ viewer: repo.viewer, comments }, MODE), more: issue.hasOlderComments }
  return {
    ...byIssueRules(issue),
    ...(answered.has(number) && { skipped: 'had a pull request from feature mode' }),
    ...(taken && { skipped: 'had an open pull request already' }),
    id: String(number),
    // An issue that is open after its fix was merged gets a new identity, and so is triaged afresh.
    identity: mergedFix ? `${number}-after-${mergedFix.number}` : String(number),
    reporters: [...new Set([author, ...byPeople.map((comment) => comment.author)])],
    createdAt: issue.createdAt,
    text: { title, body },
    comments: byPeople.filter(tells).map((comment) => `${role(comment)}:\n${comment.body}`),
    issue: { number, thread: issue.locked ? undefined : thread },
  }
}
