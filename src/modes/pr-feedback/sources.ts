import { formatCitation } from '../../core/citation.js'
import { stripHidden } from '../../core/hidden.js'
import { shortSha } from '../../core/repo.js'
import { oneLine } from '../../core/text.js'
import { type Comment, claimsToBeKept } from '../../github/comments.js'
import type { Review } from '../../github/pull-facts.js'
import type { Thread } from '../../github/review-threads.js'
import { type Facts, MODE, type Repair } from './gather.js'
import type { People, ReplyMark } from './people.js'

/** A thread or review that gets no row. */
export interface Parked {
  where: string
  who: string
  url: string
  reason: string
}

/** Words that may hold claims. Each is judged in one conversation. */
export interface Source {
  /** `t`, `r` or `c` for a thread, review or comment, and the comment's id. */
  key: string
  /** `comeback` is a reviewer's answer to our side. `promise` is the author's last word, which may promise a change. */
  kind: 'thread' | 'comeback' | 'promise' | 'review' | 'comment'
  who: string
  url: string
  /** The comments under judgement, and those that came before them in the thread. */
  subject: Comment[]
  earlier: Comment[]
  thread?: Thread
  /** It came with a request for changes that still stands. */
  blocking: boolean
  /** Where the thread goes if it turns out to hold no claim. */
  otherwise?: { list: 'awaiting' | 'held'; reason: string }
}

/** What an interrupted `respond` left undone in a thread: the resolve, and with `repair` the reply too. */
export interface Unfinished {
  thread: Thread
  repair?: Repair & { whole: boolean }
}

export interface WorkingSet {
  sources: Source[]
  held: Parked[]
  awaiting: Parked[]
  outdated: Parked[]
  unfinished: Unfinished[]
  /** The requests for changes that still stand. */
  blockers: Review[]
}

type Discussed = Pick<Facts, 'threads' | 'reviews' | 'comments' | 'repairs'>

const LEFT_WITH_AUTHOR = 'our reply leaves a decision to the author'

/** Sorts everything that was said by what is owed on it. */
export function workingSet({ threads, reviews, comments, repairs }: Discussed, people: People): WorkingSet {
  const blockers = reviews.filter((review) => review.state === 'CHANGES_REQUESTED' && !withdrawn(review, reviews))
  const set: WorkingSet = { sources: [], held: [], awaiting: [], outdated: [], unfinished: [], blockers }
  for (const thread of threads.filter(({ resolved }) => !resolved)) sortThread(thread, set, repairs, people)

  const speaks = ({ author, body }: Comment): boolean =>
    visible(body) !== '' && (!people.isAuthor(author) || people.isBot(author))
  const whole = (kind: 'review' | 'comment', comment: Comment): Source => {
    const { id, author: who, url } = comment
    const blocking = blockers.some((review) => review === comment)
    return { key: kind[0] + id, kind, who, url, subject: [comment], earlier: [], blocking }
  }
  const bodies = reviews.filter((review) => speaks(review) && !superseded(review, reviews, people))
  const remarks = comments.filter((c) => speaks(c) && !(people.isUs(c.author) && claimsToBeKept(c, MODE)))
  set.sources.push(...bodies.map((body) => whole('review', body)), ...remarks.map((c) => whole('comment', c)))
  return set
}

function sortThread(thread: Thread, set: WorkingSet, repairs: Repair[], people: People): void {
  const { comments } = thread
  const last = lastOf(thread)
  const mark = people.markOf(last)
  const repair = botsOnly(thread, people) ? repairOf(last, repairs) : undefined
  const finishing = repair || (mark && mark.kind !== 'held' && botsOnly(thread, people))
  if (finishing) set.unfinished.push({ thread, repair })
  if (thread.outdated) return void set.outdated.push(park(thread, 'outdated'))
  if (repair) return void set.held.push(park(thread, `changed in ${shortSha(repair.sha)}, but not yet answered`))
  if (mark)
    return void set.held.push(park(thread, mark.kind === 'held' ? LEFT_WITH_AUTHOR : 'answered, but still open'))

  // The author's comment is an answer only once there is somebody else to answer.
  const opening = comments.findIndex(({ author }) => !people.isAuthor(author))
  const isAnswer = (comment: Comment, index: number): boolean =>
    people.markOf(comment) !== undefined || (opening >= 0 && index > opening && people.isAuthor(comment.author))
  const answered = comments.findLastIndex(isAnswer)
  const reviewers = comments.filter((comment, index) => index >= opening && !isAnswer(comment, index))
  const blocking = comments.some(({ reviewId }) => set.blockers.some(({ id }) => id === reviewId))
  const from = (index: number): Pick<Source, 'key' | 'who' | 'url' | 'subject' | 'earlier' | 'thread' | 'blocking'> => {
    const { id, author: who, url } = comments[index] ?? last
    return {
      key: `t${id}`,
      who,
      url,
      subject: comments.slice(index),
      earlier: comments.slice(0, index),
      thread,
      blocking,
    }
  }
  if (answered < 0)
    return void set.sources.push({ ...from(0), who: reviewers[0]?.author ?? last.author, kind: 'thread' })
  if (answered < comments.length - 1) {
    const asked = ourReplies(thread, people).at(-1)?.kind === 'held'
    const otherwise = asked ? { list: 'held' as const, reason: LEFT_WITH_AUTHOR } : undefined
    return void set.sources.push({ ...from(answered + 1), kind: 'comeback', otherwise })
  }
  // No bot ever takes the ball back.
  const person = reviewers.findLast(({ author }) => !people.isBot(author))
  const otherwise = person
    ? { list: 'awaiting' as const, reason: "a look at the author's answer" }
    : { list: 'held' as const, reason: 'the author answered a bot and left the thread open' }
  const who = (person ?? reviewers.at(-1) ?? last).author
  set.sources.push({ ...from(answered), who, kind: 'promise', otherwise })
}

/** The key in a repair's stamp that says it fixed all, or some, of what this comment raised. */
export function repairKey(comment: Comment, whole: boolean): string {
  return `${whole ? 'fixed' : 'partly'}-${comment.id}`
}

function repairOf(comment: Comment, repairs: Repair[]): Unfinished['repair'] {
  const found = repairs.flatMap((repair) =>
    [true, false]
      .filter((whole) => repair.keys.includes(repairKey(comment, whole)))
      .map((whole) => ({ ...repair, whole })),
  )
  return found.at(-1)
}

export function lastOf({ comments }: Thread): Comment {
  return comments.at(-1) ?? comments[0]
}

export function ourReplies({ comments }: Thread, people: People): ReplyMark[] {
  return comments.flatMap((comment) => people.markOf(comment) ?? [])
}

/** Whether only we and allowed bots have written in it. */
export function botsOnly({ comments }: Thread, people: People): boolean {
  return comments.every((comment) => people.markOf(comment) || people.mayAnswer(comment.author))
}

export function placeOf({ path, line }: Thread): string {
  return line ? formatCitation({ path, line }) : path
}

export function park(thread: Thread, reason: string, who = thread.comments[0].author): Parked {
  return { where: placeOf(thread), who, url: thread.comments[0].url, reason }
}

function laterBy(review: Review, reviews: Review[]): Review[] {
  return reviews.slice(reviews.indexOf(review) + 1).filter(({ author }) => author === review.author)
}

function withdrawn(review: Review, reviews: Review[]): boolean {
  return laterBy(review, reviews).some(({ state }) => state === 'APPROVED' || state === 'DISMISSED')
}

/** A bot's later passes mostly cover only new commits, so being older is not enough. */
function superseded(review: Review, reviews: Review[], people: People): boolean {
  if (review.state === 'DISMISSED' || review.minimized) return true
  if (!people.isBot(review.author)) return review.state === 'CHANGES_REQUESTED' && withdrawn(review, reviews)
  return laterBy(review, reviews).some(({ body }) => visible(body).includes(visible(review.body)))
}

function visible(body: string): string {
  return oneLine(stripHidden(body))
}
