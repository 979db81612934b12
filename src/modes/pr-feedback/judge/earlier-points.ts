import { uniqueBy } from '../../../core/collections.js'
import { type Comment, claimsToBeKept } from '../../../github/issues/comments.js'
import { type Facts, MODE } from '../read/gather.js'
import { placeOf, type Source } from '../read/items.js'
import type { People } from '../read/people.js'
import type { Judgement } from '../state.js'
import type { Cover } from './prompt.js'

/** A summary recaps findings that each got a thread, and stays as it was when they are answered. */
export function recapCovers({ threads }: Facts): Cover[] {
  return threads.flatMap((thread) => {
    const [{ id, body, minimized }] = thread.comments
    return minimized ? [] : { id: `t${id}`, text: `${placeOf(thread)} ${body}`, refutation: false }
  })
}

/** What the author has said in the conversation since a review body or comment. "Will fix" covers nothing. */
export function laterAnswers({ subject, thread }: Source, comments: Comment[], people: People): Comment[] {
  if (thread) return []
  const since = subject[0]?.createdAt ?? ''
  return comments
    .filter(({ author, createdAt }) => people.isAuthor(author) && !people.isBot(author) && createdAt >= since)
    .filter((comment) => !comment.minimized && !claimsToBeKept(comment, MODE))
}

/** Only a bot's new finding is dropped for having lost before. A person who raises it again gets a row. */
export function mayRepeat({ kind, subject }: Source, people: People): boolean {
  return kind === 'thread' && subject.every(({ author }) => people.isBot(author))
}

/** The registry: what was refuted on the same lines in other threads, from the state and from our own replies. */
export function refutationsAt(
  anchor: string,
  source: Source,
  judgements: Judgement[],
  { threads }: Facts,
  people: People,
): Cover[] {
  const remembered = judgements
    .filter((judgement) => judgement.anchor === anchor && judgement.key !== source.key)
    .flatMap(({ key, claims }) =>
      claims
        .filter(({ verdict }) => verdict === 'refuted')
        .map(({ claim, answer }) => ({ id: key, text: `${claim} Refuted: ${answer}`, refutation: true })),
    )
  const posted = threads.flatMap(({ comments }) =>
    comments
      .filter((comment) => people.markOf(comment)?.refutes === anchor)
      .map(({ body }) => ({
        id: `t${comments[0].id}`,
        text: `${comments[0].body.slice(0, 140)} Refuted: ${body}`,
        refutation: true,
      })),
  )
  const known = new Set(remembered.map(({ id }) => id))
  return uniqueBy([...remembered, ...posted.filter(({ id }) => !known.has(id))], ({ text }) => text)
}
