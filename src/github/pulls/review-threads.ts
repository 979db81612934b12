import { type ItemRef, repoParts } from '../../core/repo.js'
import { type GitHub, PAGE_INFO, type Page } from '../client/client.js'
import { absentIfNotFound } from '../client/errors.js'
import { COMMENT_FIELDS, type Comment, type CommentNode, toComment } from '../issues/comments.js'
import { pullConnection } from './read.js'

interface ThreadComment extends Comment {
  /** The review that it was submitted with. */
  reviewId: string | undefined
}

export interface Thread {
  id: string
  resolved: boolean
  outdated: boolean
  path: string
  /** In the new file. Undefined for a comment on a whole file, or on the old side of the diff. */
  line: number | undefined
  /** Where a comment on several lines of the new file starts. */
  firstLine?: number
  /** In the old file, for a comment on the old side of the diff, as on a removed line. */
  oldLine?: number
  /** Oldest first. */
  comments: [ThreadComment, ...ThreadComment[]]
}

type ThreadCommentNode = CommentNode & { state: string; pullRequestReview: { fullDatabaseId: string } | null }

interface ThreadNode {
  id: string
  isResolved: boolean
  isOutdated: boolean
  path: string
  line: number | null
  originalLine: number | null
  startLine: number | null
  diffSide: 'LEFT' | 'RIGHT'
  startDiffSide: 'LEFT' | 'RIGHT' | null
  comments: Page<ThreadCommentNode>
}

const COMMENTS = `nodes { ${COMMENT_FIELDS} state pullRequestReview { fullDatabaseId } } ${PAGE_INFO}`

/** Every review thread with every comment, less the drafts of a review that the token's user has not submitted. */
export async function readThreads(github: GitHub, pull: ItemRef): Promise<Thread[]> {
  const fields = `id isResolved isOutdated path line originalLine startLine diffSide startDiffSide
    comments(first: 30) { ${COMMENTS} }`
  const nodes = await pullConnection<ThreadNode>(github, pull, 'reviewThreads', fields)
  const threads = await Promise.all(
    nodes.map(async (node): Promise<Thread[]> => {
      const all = node.comments.pageInfo.hasNextPage ? await allComments(github, node.id) : node.comments.nodes
      const [first, ...rest] = all.flatMap((comment) =>
        comment.state !== 'PENDING'
          ? [{ ...toComment(comment), reviewId: comment.pullRequestReview?.fullDatabaseId.toString() }]
          : [],
      )
      const { id, isResolved: resolved, isOutdated: outdated, path } = node
      const line = node.line ?? node.originalLine ?? undefined
      const firstLine = (node.startDiffSide === 'RIGHT' && node.startLine) || undefined
      const place = node.diffSide === 'LEFT' ? { line: undefined, oldLine: line } : { line, firstLine }
      return first ? [{ id, resolved, outdated, path, ...place, comments: [first, ...rest] }] : []
    }),
  )
  return threads.flat()
}

function allComments(github: GitHub, id: string): Promise<ThreadCommentNode[]> {
  return github.allNodes(
    `query ThreadComments($id: ID!, $after: String) {
      node(id: $id) { ... on PullRequestReviewThread { comments(first: 100, after: $after) { ${COMMENTS} } } }
    }`,
    { id },
    (data: { node: { comments: Page<ThreadCommentNode> } }) => data.node.comments,
  )
}

/** Posts once, and returns the reply's URL. */
export function replyInThread(github: GitHub, pull: ItemRef, thread: Thread, body: string): Promise<string> {
  const route = 'POST /repos/{owner}/{repo}/pulls/{pull_number}/comments/{comment_id}/replies'
  const params = { ...repoParts(pull.repo), pull_number: pull.number, comment_id: BigInt(thread.comments[0].id), body }
  return github.writeOnce(
    async () => (await github.rest(route, params)).html_url,
    async () => (await allComments(github, thread.id)).find((comment) => comment.body === body)?.url,
  )
}

export async function deleteReply(github: GitHub, { repo }: ItemRef, { id }: Comment): Promise<void> {
  const params = { ...repoParts(repo), comment_id: BigInt(id) }
  await github.repeatable('DELETE /repos/{owner}/{repo}/pulls/comments/{comment_id}', params).catch(absentIfNotFound)
}

export async function resolveThread(github: GitHub, { id }: Thread): Promise<void> {
  const mutation = 'mutation Resolve($id: ID!) { resolveReviewThread(input: { threadId: $id }) { thread { id } } }'
  // Resolving twice does no harm, so there is nothing to look for before a retry.
  await github.writeOnce(
    () => github.graphql(mutation, { id }),
    async () => undefined,
  )
}
