import { writing } from './issue.js'
import type { Pull } from './pull.js'
import { asFields, hide, type Time } from './values.js'

/** Review comment ids have outgrown 32 bits. */
const FIRST_COMMENT_ID = 3_000_000_000

interface Said {
  author?: string | null
  body?: string
  at?: Time
}

export interface ReviewOptions extends Said {
  state?: 'COMMENTED' | 'APPROVED' | 'CHANGES_REQUESTED' | 'DISMISSED' | 'PENDING'
}

export interface ThreadOptions extends Said {
  path: string
  /** Null for a comment on the whole file. */
  line?: number | null
  startLine?: number
  /** On the left, lines are numbered as in the old file. */
  side?: 'LEFT' | 'RIGHT'
  isResolved?: boolean
  isOutdated?: boolean
  /** The review that the first comment belongs to. */
  review?: object
  replies?: Said[]
}

export function addReview(pull: Pull, options: ReviewOptions) {
  const fields = { state: 'COMMENTED', ...asFields(options) }
  const review = writing(pull, 'PullRequestReview', 'pullrequestreview-', fields)
  pull.reviews.push(review)
  return review
}

export function addThread(pull: Pull, { author, body, at, review, replies = [], ...place }: ThreadOptions) {
  const defaults = { line: 1, isResolved: false, isOutdated: false }
  const fields = { ...defaults, ...asFields(place), comments: [] }
  const thread = pull.repo.world.register('PullRequestReviewThread', fields)

  /** On GitHub, a comment made outside a review gets an empty review of its own. */
  function reply(body: string, said: Said & { review?: object } = {}) {
    const { author = said.review?.author, at, review = addReview(pull, { author, at }) } = said
    const fields = { author, at, body }
    const comment = writing(pull, 'PullRequestReviewComment', 'discussion_r', fields, FIRST_COMMENT_ID)
    hide(comment, { thread, review })
    thread.comments.push(comment)
    return comment
  }
  const resolve = () => Object.assign(thread, { isResolved: true })

  hide(thread, { item: pull, repo: pull.repo, reply, resolve })
  reply(body, { author, at, review })
  for (const said of replies) reply(said.body, said)
  pull.threads.push(thread)
  return thread
}
