import { uniqueBy } from '../../../core/collections.js'
import { type Comment, claimsToBeKept } from '../../../github/issues/comments.js'
import type { Thread } from '../../../github/pulls/review-threads.js'
import { MODE } from '../names.js'
import type { Facts } from '../read/gather.js'
import { placeOf, type ReviewItem } from '../read/items.js'
import type { People } from '../read/people.js'
import type { Judgement } from '../state.js'
import type { EarlierPoint } from './prompt.js'

const NEAR_LINES = 10
const MAX_NEAR = 5

/** A review's summary repeats findings that have threads of their own, so its judge is told which those are. */
export function pointsInThreads({ threads }: Facts): EarlierPoint[] {
  return threads.flatMap((thread) => {
    const [{ id, body, minimized }] = thread.comments
    return minimized ? [] : { id: `t${id}`, text: `${placeOf(thread)} ${body}`, refutation: false }
  })
}

/** The other open threads on or near a thread's lines, the nearest first. */
export function threadsNear({ thread }: ReviewItem, { threads }: Pick<Facts, 'threads'>): Thread[] {
  if (!thread) return []
  const end = ({ line, oldLine }: Thread): number => line ?? oldLine ?? 1
  const start = (one: Thread): number => one.firstLine ?? end(one)
  const gap = (other: Thread): number => Math.max(start(other) - end(thread), start(thread) - end(other), 0)
  return threads
    .filter(({ id, path }) => id !== thread.id && path === thread.path)
    .filter((other) => !other.resolved && !other.outdated && !other.comments[0].minimized && gap(other) <= NEAR_LINES)
    .toSorted((a, b) => gap(a) - gap(b))
    .slice(0, MAX_NEAR)
}

/** What the author has said in the conversation since a review body or comment. */
export function laterAnswers({ subject, thread }: ReviewItem, comments: Comment[], people: People): Comment[] {
  if (thread) return []
  const since = subject[0]?.createdAt ?? ''
  return comments
    .filter(({ author, createdAt }) => people.isAuthor(author) && !people.isBot(author) && createdAt >= since)
    .filter((comment) => !comment.minimized && !claimsToBeKept(comment, MODE))
}

/** Only a bot's finding is dropped for having been refuted before. A person who raises it again gets a row. */
export function mayRepeat({ kind, subject }: ReviewItem, people: People): boolean {
  return kind === 'thread' && subject.every(({ author }) => people.isBot(author))
}

/** What was refuted on the same lines in other threads, from the state and from our own replies. */
export function refutationsAt(
  anchor: string,
  item: ReviewItem,
  judgements: Judgement[],
  { threads }: Facts,
  people: People,
): EarlierPoint[] {
  const remembered = judgements
    .filter((judgement) => judgement.anchor === anchor && judgement.key !== item.key)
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
