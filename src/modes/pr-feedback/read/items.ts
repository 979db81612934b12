import { formatCitation } from '../../../core/citation.js'
import { shortSha } from '../../../core/repo.js'
import { stripHidden } from '../../../core/text/hidden.js'
import { oneLine } from '../../../core/text/text.js'
import { isApp } from '../../../github/client/actors.js'
import type { Comment } from '../../../github/issues/comments.js'
import type { Review } from '../../../github/pulls/read.js'
import type { Thread } from '../../../github/pulls/review-threads.js'
import type { Facts, Repair } from './gather.js'
import type { People, ReplyMark } from './people.js'

/** A thread or review that gets no row. */
export interface Parked {
  where: string
  who: string
  url: string
  reason: string
}

/** A thread, review or comment that may hold claims. Each is judged in one conversation. */
export interface ReviewItem {
  /** `t`, `r` or `c` for a thread, review or comment, and the comment's id. */
  key: string
  /** `follow-up` is a reviewer's answer to our side. `promise` is the author's latest answer, which may promise a change. */
  kind: 'thread' | 'follow-up' | 'promise' | 'review' | 'comment'
  who: string
  url: string
  /** The comments under judgement, and those that came before them in the thread. */
  subject: Comment[]
  earlier: Comment[]
  thread?: Thread
  /** It came with a request for changes that still stands. */
  blocking: boolean
  /** Nobody who belongs to the repo had a part in it. */
  outsider?: boolean
  /** Where the thread goes if it turns out to have no row. */
  otherwise?: { list: 'awaiting' | 'held'; reason: string; who?: string }
}

/** What an interrupted `respond` left undone in a thread: the resolve, and with `repair` the reply too. */
export interface Unfinished {
  thread: Thread
  repair?: Repair & { whole: boolean }
}

export interface WorkingSet {
  items: ReviewItem[]
  held: Parked[]
  awaiting: Parked[]
  outdated: Parked[]
  unfinished: Unfinished[]
  /** The requests for changes that still stand. */
  blockers: Review[]
}

type Discussed = Pick<Facts, 'threads' | 'reviews' | 'comments' | 'repairs'>

const LEFT_WITH_AUTHOR = 'our reply leaves a decision to the author'
const STILL_OPEN = 'answered, but still open'

/** Sorts threads, reviews and comments into those to judge, and those that wait for someone or are settled. */
export function workingSet({ threads, reviews, comments, repairs }: Discussed, people: People): WorkingSet {
  const blockers = reviews
    .filter((review) => review.state === 'CHANGES_REQUESTED' && !withdrawn(review, reviews))
    .filter(({ author, byWriter }) => byWriter || people.mayAnswer(author))
  const set: WorkingSet = { items: [], held: [], awaiting: [], outdated: [], unfinished: [], blockers }
  for (const thread of threads.filter(({ resolved }) => !resolved)) sortThread(thread, set, repairs, people)

  const speaks = ({ author, body, minimized }: Comment): boolean =>
    !minimized && visible(body) !== '' && (!people.isAuthor(author) || people.isBot(author))
  const whole = (kind: 'review' | 'comment', comment: Comment): ReviewItem => {
    const { id, author: who, url } = comment
    const blocking = blockers.some((review) => review === comment)
    return { key: kind[0] + id, kind, who, url, subject: [comment], earlier: [], blocking }
  }
  const bodies = reviews.filter((review) => speaks(review) && !superseded(review, reviews, people))
  const isReport = (c: Comment): boolean =>
    (people.isUs(c.author) || isApp(c.author)) && c.body.startsWith('<!-- aeon-comment:')
  const remarks = comments.filter((c) => speaks(c) && !isReport(c))
  set.items.push(...bodies.map((body) => whole('review', body)), ...remarks.map((c) => whole('comment', c)))

  const writers = new Set(reviews.filter(({ byWriter }) => byWriter).map(({ author }) => author))
  const belongs = ({ author, byMember }: Comment): boolean =>
    byMember || writers.has(author) || isApp(author) || people.mayAnswer(author)
  for (const item of set.items) {
    item.outsider = ![...item.subject, ...(item.kind === 'promise' ? item.earlier : [])].some(belongs)
    item.blocking &&= !item.outsider
  }
  return set
}

function sortThread(thread: Thread, set: WorkingSet, repairs: Repair[], people: People): void {
  // Hiding our reply does not take it back.
  const comments = thread.comments.filter((comment) => !comment.minimized || people.markOf(comment))
  const last = comments.at(-1)
  if (!last) return
  const mark = people.markOf(last)
  const repair = botsOnly(thread, people) ? repairOf(lastOf(thread), repairs) : undefined
  const finishing = repair || (mark && mark.kind !== 'held' && botsOnly(thread, people))
  if (finishing) set.unfinished.push({ thread, repair })
  if (thread.outdated) return void set.outdated.push(park(thread, 'outdated'))
  if (repair) return void set.held.push(park(thread, `changed in ${shortSha(repair.sha)}, but not yet answered`))
  if (mark) return void set.held.push(park(thread, mark.kind === 'held' ? LEFT_WITH_AUTHOR : STILL_OPEN))
  const blocking = comments.some(({ reviewId }) => set.blockers.some(({ id }) => id === reviewId))
  set.items.push(...itemsIn(comments, people).map((item) => ({ ...item, thread, blocking })))
}

/** What to judge in a thread: the finding, or once that is answered, the author's answer and any comment after it. */
function itemsIn(comments: Comment[], people: People): Omit<ReviewItem, 'blocking'>[] {
  // In a thread that the author opened, their comments count as answers only after someone else has written.
  const opening = comments.findIndex(({ author }) => !people.isAuthor(author))
  const isAnswer = (comment: Comment, index: number): boolean =>
    people.markOf(comment) !== undefined || (opening >= 0 && index > opening && people.isAuthor(comment.author))
  const part = (
    kind: ReviewItem['kind'],
    start: number,
    end?: number,
    more?: Partial<ReviewItem>,
  ): Omit<ReviewItem, 'blocking'>[] => {
    const subject = comments.slice(start, end)
    const [first] = subject
    if (!first) return []
    return [
      {
        key: `t${first.id}`,
        kind,
        who: first.author,
        url: first.url,
        subject,
        earlier: comments.slice(0, start),
        ...more,
      },
    ]
  }
  const answered = comments.findLastIndex(isAnswer)
  const answer = comments[answered]
  if (!answer) return part('thread', 0, undefined, { who: comments.at(opening)?.author })

  const mark = people.markOf(answer)
  if (mark) {
    const acknowledged =
      mark.kind !== 'held' && comments.slice(answered + 1).every(({ author }) => people.isBot(author))
    const reason = mark.kind === 'held' ? LEFT_WITH_AUTHOR : STILL_OPEN
    return part('follow-up', answered + 1, undefined, acknowledged ? {} : { otherwise: { list: 'held', reason } })
  }
  // A thread waits only for a person, as a bot does not come back to look.
  const reviewers = comments.filter(
    (comment, index) => index >= opening && index < answered && !isAnswer(comment, index),
  )
  const person = reviewers.findLast(({ author }) => !people.isBot(author))
  const who = (person ?? reviewers.at(-1) ?? answer).author
  const otherwise: ReviewItem['otherwise'] = person
    ? { list: 'awaiting', reason: "a look at the author's answer", who }
    : { list: 'held', reason: 'the author answered a bot and left the thread open', who }
  return [
    ...part('promise', answered, answered + 1, { who, otherwise }),
    ...part('follow-up', answered + 1, undefined, { otherwise }),
  ]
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

export function placeOf({ path, line, oldLine }: Thread): string {
  if (oldLine) return `${path}, old line ${oldLine}`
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

/** A bot's later review mostly covers only new commits, so it replaces an older one only if it repeats it. */
function superseded(review: Review, reviews: Review[], people: People): boolean {
  if (review.state === 'DISMISSED') return true
  if (!people.isBot(review.author)) return review.state === 'CHANGES_REQUESTED' && withdrawn(review, reviews)
  return laterBy(review, reviews).some(
    ({ body, minimized }) => !minimized && visible(body).includes(visible(review.body)),
  )
}

function visible(body: string): string {
  return oneLine(stripHidden(body))
}
