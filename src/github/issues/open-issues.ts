import { type Repo, repoParts } from '../../core/repo.js'
import { type ActorNode, AUTHOR, loginOf } from '../client/actors.js'
import { type GitHub, PAGE_INFO, type Page } from '../client/client.js'
import { explainGraphql, mayBeTooHeavy } from '../client/errors.js'
import { COMMENT_FIELDS, type Comment, type CommentNode, toComment } from './comments.js'
import { CLOSERS, type ClosersNode, closersOf, type ListedIssue } from './issues.js'

const LATEST_COMMENTS = 20
const SMALLEST_PAGE = 25

export interface OpenIssue extends ListedIssue {
  title: string
  body: string
  author: string
  createdAt: number
  locked: boolean
  assigned: boolean
  type: string | undefined
  labels: string[]
  /** Every reaction but a thumbs down. */
  upvotes: number
  /** The latest, oldest first. */
  comments: Comment[]
  hasOlderComments: boolean
}

interface IssueNode extends ClosersNode {
  number: number
  title: string
  body: string
  author: ActorNode
  createdAt: string
  locked: boolean
  issueType?: { name: string } | null
  labels: { nodes: { name: string }[] } | null
  assignees: { totalCount: number }
  reactions: { totalCount: number }
  against: { totalCount: number }
  comments: { totalCount: number; nodes: CommentNode[] }
}

const query = (withTypes: boolean): string => `
  query OpenIssues($owner: String!, $repo: String!, $labels: [String!], $size: Int!, $after: String) {
    repository(owner: $owner, name: $repo) {
      issues(states: OPEN, labels: $labels, first: $size, after: $after) {
        nodes {
          number title body ${AUTHOR} createdAt locked ${withTypes ? 'issueType { name }' : ''}
          labels(first: 30) { nodes { name } }
          assignees(first: 1) { totalCount }
          reactions(first: 1) { totalCount }
          against: reactions(first: 1, content: THUMBS_DOWN) { totalCount }
          comments(last: ${LATEST_COMMENTS}) { totalCount nodes { ${COMMENT_FIELDS} } }
          ${CLOSERS}
        }
        ${PAGE_INFO}
      }
    }
  }`

/** A repo's open issues, or those with a label, a hundred to a request. */
export async function* openIssuePages(github: GitHub, repo: Repo, label?: string): AsyncGenerator<OpenIssue[]> {
  let [size, withTypes] = [100, true]
  const read = async (after: string | null): Promise<Page<IssueNode>> => {
    const variables = { ...repoParts(repo), labels: label && [label], size, after }
    try {
      type Data = { repository: { issues: Page<IssueNode> } }
      const { data, errors } = await github.partialGraphql<Data>(query(withTypes), variables)
      if (data && !errors[0]) return data.repository.issues
      // Older Enterprise Servers have no issue types, and a token may be barred from an organisation's.
      const aboutTypes = errors.some(({ message, path }) => `${message} ${path}`.includes('issueType'))
      if (!withTypes || !aboutTypes) throw explainGraphql(errors[0] ?? { message: 'the reply held no data' })
      withTypes = false
    } catch (error) {
      if (!mayBeTooHeavy(error) || size === SMALLEST_PAGE) throw error
      size = SMALLEST_PAGE
    }
    return read(after)
  }
  for (let page = await read(null); ; page = await read(page.pageInfo.endCursor)) {
    yield page.nodes.map(toOpenIssue)
    if (!page.pageInfo.hasNextPage) return
  }
}

function toOpenIssue(node: IssueNode): OpenIssue {
  const { number, title, body, locked, comments } = node
  return {
    ...{ number, title, body, locked },
    ...closersOf(node),
    author: loginOf(node.author),
    createdAt: Date.parse(node.createdAt),
    assigned: node.assignees.totalCount > 0,
    type: node.issueType?.name,
    labels: node.labels?.nodes.map(({ name }) => name) ?? [],
    upvotes: node.reactions.totalCount - node.against.totalCount,
    comments: comments.nodes.map(toComment),
    hasOlderComments: comments.totalCount > comments.nodes.length,
  }
}
