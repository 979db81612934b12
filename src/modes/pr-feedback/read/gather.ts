import type { Failure } from '../../../core/errors.js'
import { failure, messageOf, Problem } from '../../../core/errors.js'
import type { ItemRef } from '../../../core/repo.js'
import { retry } from '../../../core/retry.js'
import { type Comment, readDiscussion } from '../../../github/issues/comments.js'
import { readChecks } from '../../../github/pulls/checks.js'
import { readPullCommits } from '../../../github/pulls/commits.js'
import { type PullDetails, type Review, readPull, readReviews } from '../../../github/pulls/read.js'
import { readThreads, type Thread } from '../../../github/pulls/review-threads.js'
import { readStack, type Stack } from '../../../github/pulls/stack.js'
import { isAutomaticRepair } from '../../../record/stamp.js'
import type { Context } from '../../mode.js'
import { requireShowable } from '../../privacy.js'
import { triggerRefusal } from '../../trigger.js'
import { type CheckResult, withExcerpts, withoutOwnJobs } from './red-checks.js'

const MERGEABLE_DELAYS_MS = [500, 1500]

export type Part =
  'review threads' | 'reviews' | 'comments' | 'commits' | 'checks' | 'job logs' | 'stack' | 'merge state'

/** A commit that `respond` pushed, or a scheduled run's repair of a check. */
export interface Repair {
  sha: string
  keys: string[]
}

/** All that GitHub says about the pull request. A part that is in `unread` is empty here. */
export interface Facts {
  pull: PullDetails
  threads: Thread[]
  reviews: Review[]
  comments: Comment[]
  checks: CheckResult[]
  stack: Stack
  repairs: Repair[]
  unread: (Failure & { target: Part })[]
  /** Why this run may neither spend nor write. */
  refusal: string | undefined
}

/** Two round trips: the parts side by side, then what depends on them. Each part fails by itself. */
export async function gather(item: ItemRef, context: Context): Promise<Facts> {
  const { github } = context
  const unread: Facts['unread'] = []
  const miss = (target: Part, error: unknown): undefined => {
    if (!unread.some((known) => known.target === target)) unread.push({ ...failure(target, error), target })
  }
  const read = <T>(target: Part, reading: Promise<T>): Promise<T | undefined> =>
    reading.catch((error) => miss(target, error))

  const early = Promise.all([
    read('review threads', readThreads(github, item)),
    read('reviews', readReviews(github, item)),
    read('comments', readDiscussion(github, { ...item, isPull: true })),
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
    repairs: commits.flatMap(({ sha, stamp }) =>
      stamp && isAutomaticRepair(stamp) ? [{ sha, keys: stamp.keys }] : [],
    ),
    unread: unread.toSorted((a, b) => a.target.localeCompare(b.target)),
    refusal,
  }
}

class StillUnknown extends Error {}

/** GitHub starts to work out the merge state when it is first asked, so it is asked again after a while. */
async function settleMergeable(pull: PullDetails, { github, signal }: Context): Promise<PullDetails['mergeable']> {
  let asked = 0
  const ask = async (): Promise<PullDetails['mergeable']> => {
    const { mergeable } = asked++ === 0 ? pull : await readPull(github, pull)
    if (mergeable === 'UNKNOWN' && pull.state === 'open' && asked <= MERGEABLE_DELAYS_MS.length)
      throw new StillUnknown()
    return mergeable
  }
  return retry(ask, { delaysMs: MERGEABLE_DELAYS_MS, when: (error) => error instanceof StillUnknown, signal })
}
