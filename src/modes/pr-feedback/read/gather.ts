import { messageOf, Problem } from '../../../core/errors.js'
import type { ItemRef } from '../../../core/repo.js'
import { pause } from '../../../core/time.js'
import { type Comment, readDiscussion } from '../../../github/issues/comments.js'
import { readChecks } from '../../../github/pulls/checks.js'
import { type Pull, type Review, readPull, readPullCommits, readReviews } from '../../../github/pulls/read.js'
import { readThreads, type Thread } from '../../../github/pulls/review-threads.js'
import { readStack, type Stack } from '../../../github/pulls/stack.js'
import { stampOfCommit } from '../../../record/stamp.js'
import type { Context } from '../../mode.js'
import { requireShowable } from '../../privacy.js'
import { triggerRefusal } from '../../trigger.js'
import { type CheckResult, withExcerpts, withoutOwnJobs } from './red-checks.js'

export const MODE = 'pr-feedback'
const MERGEABLE_DELAYS_MS = [500, 1500]

/** Something that went wrong, under the name that the report gives it. */
export interface Trouble {
  target: string
  error: unknown
}

/** A commit that `respond` pushed. */
export interface Repair {
  sha: string
  keys: string[]
}

/** All that GitHub says about the pull request. A source in `unread` is empty here. */
export interface Facts {
  pull: Pull
  threads: Thread[]
  reviews: Review[]
  comments: Comment[]
  checks: CheckResult[]
  stack: Stack
  repairs: Repair[]
  unread: Trouble[]
  /** Why this run may neither spend nor write. */
  refusal: string | undefined
}

/** Two round trips: the sources side by side, then what depends on them. Each source fails by itself. */
export async function gather(item: ItemRef, context: Context): Promise<Facts> {
  const { github } = context
  const unread: Trouble[] = []
  const miss = (target: string, error: unknown): undefined => {
    if (!unread.some((trouble) => trouble.target === target)) unread.push({ target, error })
  }
  const read = <T>(target: string, reading: Promise<T>): Promise<T | undefined> =>
    reading.catch((error) => miss(target, error))

  const early = Promise.all([
    read('review threads', readThreads(github, item)),
    read('reviews', readReviews(github, item)),
    read('comments', readDiscussion(github, item)),
    read('commits', readPullCommits(github, item)),
  ])
  const rollup = read('checks', readChecks(github, item))
  const pull = await readPull(github, item)
  await requireShowable(context, pull.home)

  const checksAtHead = async (): Promise<CheckResult[]> => {
    const found = await rollup
    if (!found) return []
    if (found.sha && found.sha !== pull.sha) throw new Problem('The head moved while the checks were being read.')
    return withExcerpts(await withoutOwnJobs(found.checks, context), pull, context, (error) => miss('job logs', error))
  }
  const [[threads = [], reviews = [], discussion, commits = []], checks = [], stack, refusal, mergeable] =
    await Promise.all([
      early,
      read('checks', checksAtHead()),
      read('stack', readStack(github, pull)),
      triggerRefusal(context, pull.author).catch((error) => `The actor's access is unknown. ${messageOf(error)}`),
      read('merge state', settleMergeable(pull, context)),
    ])
  return {
    pull: { ...pull, mergeable: mergeable ?? 'UNKNOWN' },
    threads,
    reviews,
    comments: discussion?.comments ?? [],
    checks,
    stack: stack ?? { parent: undefined, children: [] },
    repairs: commits.flatMap(({ sha, message }) => {
      const stamp = stampOfCommit(message)
      return stamp?.mode === MODE ? [{ sha, keys: stamp.keys }] : []
    }),
    unread: unread.toSorted((a, b) => a.target.localeCompare(b.target)),
    refusal,
  }
}

/** The first request is what sets GitHub working it out. */
async function settleMergeable(pull: Pull, { github, signal }: Context): Promise<Pull['mergeable']> {
  let { mergeable } = pull
  for (const delay of MERGEABLE_DELAYS_MS) {
    if (mergeable !== 'UNKNOWN' || pull.state !== 'OPEN') break
    await pause(delay, signal)
    mergeable = (await readPull(github, pull)).mergeable
  }
  return mergeable
}
