import { type ItemRef, repoParts, sameName } from '../../core/repo.js'
import * as md from '../../core/text/markdown.js'
import { marker } from '../../record/markers.js'
import { type ActorNode, AUTHOR, loginOf } from '../client/actors.js'
import { type GitHub, PAGE_INFO, type Page, type Params } from '../client/client.js'
import { absentIfNotFound } from '../client/errors.js'

const COMMENT = '/repos/{owner}/{repo}/issues/comments/{comment_id}'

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

/** With `isPull` the query asks for a pull request only, as the token may lack the permission to read issues. */
type Item = ItemRef & { isPull?: boolean }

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
export async function readDiscussion(github: GitHub, { repo, number, isPull }: Item): Promise<Discussion> {
  type Data = { viewer: { login: string }; repository: Record<string, { comments: Page<CommentNode> }> }
  const comments = `comments(first: 100, after: $after) { nodes { ${COMMENT_FIELDS} } ${PAGE_INFO} }`
  const item = isPull
    ? `pullRequest(number: $number) { ${comments} }`
    : `issueOrPullRequest(number: $number) { ... on Issue { ${comments} } ... on PullRequest { ${comments} } }`
  let viewer = ''
  const nodes = await github.allNodes(
    `query Discussion($owner: String!, $repo: String!, $number: Int!, $after: String) {
      viewer { login }
      repository(owner: $owner, name: $repo) { ${item} }
    }`,
    { ...repoParts(repo), number },
    (data: Data) => {
      viewer = data.viewer.login
      return Object.values(data.repository)[0]?.comments as Page<CommentNode>
    },
  )
  return { viewer, comments: nodes.map(toComment) }
}

/** Whether a comment presents itself as the one kept under `name`. Anyone can type that: see `keptComment`. */
export function claimsToBeKept({ body }: Comment, name: string): boolean {
  return body.startsWith(heading(name))
}

/** The comment that we keep under `name`: written by this token's owner, and opening with our marker. */
export function keptComment(discussion: Discussion, name: string): Comment | undefined {
  return keptComments(discussion, name)[0]
}

/** Oldest first. There is more than one only while two runs race. */
export function keptComments({ viewer, comments }: Discussion, name: string): Comment[] {
  return comments.filter((comment) => sameName(comment.author, viewer) && claimsToBeKept(comment, name))
}

/**
 * Creates or edits our one comment named `name`, and returns its URL. If the text is unchanged, nothing is written.
 * `hidden` is a marker for its end, which is kept even if `markdown` is cut to fit. `known` is that comment, if the
 * caller has read it already.
 */
export async function keepComment(
  github: GitHub,
  item: Item,
  { name, markdown, hidden = '', known }: { name: string; markdown: string; hidden?: string; known?: Comment },
): Promise<string> {
  const room = md.BODY_LIMIT - heading(name).length - hidden.length - 4
  const body = `${heading(name)}\n\n${md.fit(markdown, room)}\n\n${hidden}`.trimEnd()
  const look = async (): Promise<Comment[]> => keptComments(await readDiscussion(github, item), name)
  const address = ({ id }: Comment): Params<`DELETE ${typeof COMMENT}`> => ({
    ...repoParts(item.repo),
    comment_id: BigInt(id),
  })
  const keepFirst = async ([first, ...later]: Comment[]): Promise<string | undefined> => {
    if (!first) return undefined
    // Someone may have deleted it since it was read.
    const edit = (): Promise<unknown> =>
      github.repeatable(`PATCH ${COMMENT}`, { ...address(first), body }).catch(absentIfNotFound)
    if (first.body !== body && !(await edit())) return undefined
    for (const extra of later) await github.repeatable(`DELETE ${COMMENT}`, address(extra)).catch(absentIfNotFound)
    return first.url
  }
  const existing = await keepFirst(known ? [known] : await look())
  if (existing) return existing
  const create = async (): Promise<string> => {
    const params = { ...repoParts(item.repo), issue_number: item.number, body }
    const route = 'POST /repos/{owner}/{repo}/issues/{issue_number}/comments'
    return (await github.rest(route, params)).html_url
  }
  const created = await github.writeOnce(create, async () => (await look())[0]?.url)
  // Two racing runs may both have created it. The later one sees both here, and deletes the newer. If this read fails,
  // the next run does that.
  const all = await look().catch(() => [])
  return (all.length > 1 && (await keepFirst(all))) || created
}

function heading(name: string): string {
  return marker('comment', name)
}
