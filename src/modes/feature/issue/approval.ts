import type { Comment } from '../../../github/issues/comments.js'
import type { IssueStory, Revision } from '../../../github/issues/revisions.js'

/**
 * Only this many comments from after the approval are considered, as each needs a request to check its author's access.
 */
const LATER_COMMENTS = 30

export interface IssueText {
  title: string
  body: string
  comments: Comment[]
}

type IsWriter = (login: string) => Promise<boolean>

/**
 * The issue as it stood at `time`, with what people with write access have added since. Times have whole seconds, so
 * what happened in that same second counts as later. Undefined if the text of that time is gone.
 */
export async function asItStood(story: IssueStory, time: number, isWriter: IsWriter): Promise<IssueText | undefined> {
  const isEarlier = ({ createdAt, editedAt }: Comment): boolean => Date.parse(editedAt ?? createdAt) < time
  const later = story.comments.filter((comment) => !isEarlier(comment)).slice(-LATER_COMMENTS)
  const [title, body, byWriters] = await Promise.all([
    revisionAt(story.titles, time, isWriter),
    revisionAt(story.bodies, time, isWriter),
    Promise.all(later.map(({ author }) => isWriter(author))),
  ])
  if (title === undefined || body === undefined) return undefined
  const comments = story.comments.filter((comment) => isEarlier(comment) || byWriters[later.indexOf(comment)])
  return { title, body, comments }
}

export function asItStands({ titles, bodies, comments }: IssueStory): IssueText {
  return { title: titles.at(-1)?.text ?? '', body: bodies.at(-1)?.text ?? '', comments }
}

/**
 * The text at `time`, with writers' later edits up to the first edit by anyone else. A writer's edit after that, even
 * to tick a box, would bring in the outsider's words.
 */
async function revisionAt(revisions: Revision[], time: number, isWriter: IsWriter): Promise<string | undefined> {
  const start = Math.max(
    revisions.findLastIndex(({ at }) => at < time),
    0,
  )
  let text = revisions[start]?.text
  for (const revision of revisions.slice(start + 1)) {
    if (text === undefined || !(await isWriter(revision.by))) break
    text = revision.text
  }
  return text
}
