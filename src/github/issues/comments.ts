import { type ItemRef, repoParts, sameName } from '../../core/repo.js'
import * as md from '../../core/text/markdown.js'
import { marker } from '../../record/markers.js'
import { type ActorNode, AUTHOR, loginOf } from '../client/actors.js'
import { type GitHub, PAGE_INFO, type Page } from '../client/client.js'
import { absentIfNotFound } from '../client/errors.js'

export interface Comment {
  /** The REST id, as text because it may pass 2^53. */
  id: string
  url: string
  /** An App's login ends in `[bot]`. A deleted account is `ghost`. */
  author: string
  /** As written: clean it before use. */
  body: string
  createdAt: string
  /** Undefined if it was never edited. */
  editedAt: string | undefined
  /** Folded away by its author or a maintainer. */
  minimized: boolean
  /** By an owner, member or collaborator. Most tokens cannot see a private membership, so false proves nothing. */
  byMember: boolean
}

export interface Discussion {
  /** Who the token is. */
  viewer: string
  /** Oldest first. */
  comments: Comment[]
}

export interface CommentNode {
  fullDatabaseId: string
  url: string
  author: ActorNode
  body: string
  createdAt: string
  lastEditedAt: string | null
  isMinimized: boolean
  authorAssociation: string
}

/** Issue comments, reviews and review comments all have these. */
export const COMMENT_FIELDS = `fullDatabaseId url ${AUTHOR} body createdAt lastEditedAt isMinimized authorAssociation`

export function toComment(node: CommentNode): Comment {
  const { fullDatabaseId, url, author, body, createdAt, lastEditedAt } = node
  return {
    id: String(fullDatabaseId),
    url,
    author: loginOf(author),
    body,
    createdAt,
    editedAt: lastEditedAt ?? undefined,
    minimized: node.isMinimized,
    byMember: ['OWNER', 'MEMBER', 'COLLABORATOR'].includes(node.authorAssociation),
  }
}

/** Every comment in the conversation of an issue or pull request. */
export async function readDiscussion(github: GitHub, { repo, number }: ItemRef): Promise<Discussion> {
  type Data = { viewer: { login: string }; repository: { issueOrPullRequest: { comments: Page<CommentNode> } } }
  const comments = `comments(first: 100, after: $after) { nodes { ${COMMENT_FIELDS} } ${PAGE_INFO} }`
  let viewer = ''
  const nodes = await github.allNodes(
    `query Discussion($owner: String!, $repo: String!, $number: Int!, $after: String) {
      viewer { login }
      repository(owner: $owner, name: $repo) {
        issueOrPullRequest(number: $number) { ... on Issue { ${comments} } ... on PullRequest { ${comments} } }
      }
    }`,
    { ...repoParts(repo), number },
    (data: Data) => {
      viewer = data.viewer.login
      return data.repository.issueOrPullRequest.comments
    },
  )
  return { viewer, comments: nodes.map(toComment) }
}

/** Whether a comment presents itself as the one kept under `name`. Anyone can type that: see `keptComment`. */
export function claimsToBeKept({ body }: Comment, name: string): boolean {
  return body.startsWith(heading(name))
}

/** The comment that we keep under `name`: written by this token's owner, and opening with our marker. */
export function keptComment({ viewer, comments }: Discussion, name: string): Comment | undefined {
  return comments.find((comment) => sameName(comment.author, viewer) && claimsToBeKept(comment, name))
}

/**
 * Makes our one comment under `name` say `markdown`, and returns its URL. It writes nothing if it says so already.
 * `hidden` is a marker to end it with, which survives a cut. `known` saves a read when that comment exists.
 */
export async function keepComment(
  github: GitHub,
  item: ItemRef,
  { name, markdown, hidden = '', known }: { name: string; markdown: string; hidden?: string; known?: Comment },
): Promise<string> {
  const room = md.BODY_LIMIT - heading(name).length - hidden.length - 4
  const body = `${heading(name)}\n\n${md.fit(markdown, room)}\n\n${hidden}`.trimEnd()
  const look = async (): Promise<Comment | undefined> => keptComment(await readDiscussion(github, item), name)
  const existing = known ?? (await look())
  if (existing?.body === body) return existing.url
  if (existing) {
    const params = { ...repoParts(item.repo), comment_id: BigInt(existing.id), body }
    const route = 'PATCH /repos/{owner}/{repo}/issues/comments/{comment_id}'
    // Someone may have deleted it since it was read.
    if (await github.repeatable(route, params).catch(absentIfNotFound)) return existing.url
  }
  const create = async (): Promise<string> => {
    const params = { ...repoParts(item.repo), issue_number: item.number, body }
    const route = 'POST /repos/{owner}/{repo}/issues/{issue_number}/comments'
    return (await github.rest(route, params)).html_url
  }
  return github.writeOnce(create, async () => (await look())?.url)
}

function heading(name: string): string {
  return marker('comment', name)
}
