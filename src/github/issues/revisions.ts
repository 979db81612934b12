import { type ItemRef, repoParts } from '../../core/repo.js'
import { ACTOR, type Action, type ActorNode, AUTHOR, actionOf, loginOf } from '../client/actors.js'
import { type GitHub, PAGE_INFO, type Page } from '../client/client.js'
import { COMMENT_FIELDS, type CommentNode, type Discussion, toComment } from './comments.js'

/** GitHub keeps this many revisions of a text, and then drops the older ones. */
const MOST = 100

/** The title or the body at one time. `text` is undefined if the revision was deleted or may have been dropped. */
export interface Revision extends Action {
  text: string | undefined
}

/** An issue with all that happened to it, so that it can be read as it stood at an earlier time. Lists are oldest first. */
export interface IssueStory extends Discussion {
  open: boolean
  author: string
  titles: Revision[]
  bodies: Revision[]
  /** The labels that it has now, each with who last added it and when. */
  labels: (Action & { name: string })[]
}

interface EventNode {
  actor: ActorNode
  createdAt: string
  label?: { name: string }
  previousTitle?: string
  currentTitle?: string
}

interface IssueNode {
  title: string
  body: string
  closed: boolean
  createdAt: string
  lastEditedAt: string | null
  author: ActorNode
  editor: ActorNode
  labels: { nodes: { name: string }[] }
  userContentEdits: { nodes: { diff: string | null; editedAt: string; deletedAt: string | null; editor: ActorNode }[] }
  timelineItems: { nodes: EventNode[] }
  comments: Page<CommentNode>
}

const QUERY = `query IssueStory($owner: String!, $repo: String!, $number: Int!, $after: String) {
  viewer { login }
  repository(owner: $owner, name: $repo) {
    issue(number: $number) {
      title body closed createdAt lastEditedAt ${AUTHOR} editor ${ACTOR}
      labels(first: 100) { nodes { name } }
      userContentEdits(first: ${MOST}) { nodes { diff editedAt deletedAt editor ${ACTOR} } }
      timelineItems(itemTypes: [LABELED_EVENT, RENAMED_TITLE_EVENT], last: ${MOST}) {
        nodes {
          ... on LabeledEvent { createdAt actor ${ACTOR} label { name } }
          ... on RenamedTitleEvent { createdAt actor ${ACTOR} previousTitle currentTitle }
        }
      }
      comments(first: 100, after: $after) { nodes { ${COMMENT_FIELDS} } ${PAGE_INFO} }
    }
  }
}`

/** Comments that were hidden are left out. */
export async function readIssueStory(github: GitHub, { repo, number }: ItemRef): Promise<IssueStory> {
  type Data = { viewer: { login: string }; repository: { issue: IssueNode } }
  let last!: Data
  const comments = await github.allNodes(QUERY, { ...repoParts(repo), number }, (data: Data) => {
    last = data
    return data.repository.issue.comments
  })
  const { issue } = last.repository
  return {
    viewer: last.viewer.login,
    comments: comments.filter(({ isMinimized }) => !isMinimized).map(toComment),
    open: !issue.closed,
    author: loginOf(issue.author),
    titles: titlesOf(issue),
    bodies: bodiesOf(issue),
    labels: issue.labels.nodes.flatMap(({ name }) => {
      const event = issue.timelineItems.nodes.findLast(({ label }) => label?.name === name)
      return event ? [{ name, ...actionOf(event.actor, event.createdAt) }] : []
    }),
  }
}

function titlesOf({ title, author, createdAt, timelineItems: { nodes: events } }: IssueNode): Revision[] {
  const renames = events.filter(({ currentTitle }) => currentTitle !== undefined)
  const created = actionOf(author, createdAt)
  const text = renames[0]?.previousTitle ?? title
  const later = renames.map((event) => ({ ...actionOf(event.actor, event.createdAt), text: event.currentTitle }))
  const [earliest] = events
  if (events.length < MOST || !earliest) return [{ ...created, text }, ...later]
  return [{ ...created, text: undefined }, { ...actionOf(null, earliest.createdAt), text }, ...later]
}

/** Despite its name, an edit's `diff` is the whole text. Edits come newest first, down to the text as it was posted. */
function bodiesOf({ body, author, editor, createdAt, lastEditedAt, userContentEdits }: IssueNode): Revision[] {
  const created = actionOf(author, createdAt)
  if (!lastEditedAt) return [{ ...created, text: body }]
  const edits = userContentEdits.nodes
  const earlier = edits
    .slice(1, MOST - 1)
    .reverse()
    .map((edit) => ({ ...actionOf(edit.editor, edit.editedAt), text: edit.deletedAt ? undefined : (edit.diff ?? '') }))
  const startsAtCreation = earlier[0]?.at === created.at && edits.length < MOST
  const unknown = startsAtCreation ? [] : [{ ...created, text: undefined }]
  return [...unknown, ...earlier, { ...actionOf(editor, lastEditedAt), text: body }]
}
