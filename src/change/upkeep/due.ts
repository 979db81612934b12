import { digest } from '../../core/text/text.js'
import { DAY_MS } from '../../core/time.js'
import type { PullCommit } from '../../github/pulls/commits.js'
import { COMMENTS_READ, type Condition } from '../../github/pulls/condition.js'
import type { OurPull } from '../../github/pulls/history.js'
import type { Attempts } from '../../record/attempts.js'
import { FOLLOW_UPS } from '../../record/stamp.js'
import { undescribed } from '../publish/revise-body.js'

const WEEK_MS = 7 * DAY_MS

/** What a pull request needs. A string is that job's name in the record of attempts. */
export interface Due {
  /** A killed run left a commit that the body or our comments do not speak of. */
  catchUp: boolean
  /** Try it on the new base, with no model: does the base pass its tests, and does it merge? */
  look: string[] | undefined
  /** It is due only if there proves to be a conflict. */
  merge: string | undefined
  repair: string | undefined
}

/** Each commit that upkeep pushes gets a comment of its own, kept under this name. */
export function pushedName(sha: string): string {
  return `pushed-${sha}`
}

/** Undefined if there is nothing to do. It makes no request. */
export function dueFor(pull: OurPull, condition: Condition, isCapped: boolean, attempts: Attempts): Due | undefined {
  const { repo, number, sha, commits, newBase, overlap, newlyRed = [], mergeable } = condition
  if (!commits[0]?.stamp || commits.some(({ byPerson }) => byPerson)) return undefined
  const nameOf = (job: string, ...state: string[]): string =>
    `${job}-${digest(repo.toLowerCase(), `${number}`, sha, ...state)}`
  const unlessSpent = (name: string): string | undefined => (attempts.isSpent(name) ? undefined : name)

  // A fix mostly lands in the same files. For one that lands elsewhere it is tried each week, or on each new base while
  // the cap holds work back.
  const week = Math.floor((Date.now() - Date.parse(pull.createdAt)) / WEEK_MS)
  const mayBeSuperseded = wasRedGreen(condition) && (isCapped || week > 0)
  const onThisBase = nameOf('look', newBase ?? '')
  const lookNames = isCapped ? [onThisBase] : [onThisBase, nameOf('look', `week ${week}`, ...overlap)]
  const mayConflict = overlap.length > 0 || mergeable === 'CONFLICTING'
  const look = newBase && (mayConflict || mayBeSuperseded) && lookNames.every(unlessSpent) ? lookNames : undefined
  // A conflict that could not be mended is not new because the base has changed those files again.
  const merge = look || mergeable === 'CONFLICTING' ? unlessSpent(nameOf('merge')) : undefined
  const repair =
    newlyRed.length > 0 && mergeable !== 'CONFLICTING' ? unlessSpent(nameOf('check', ...newlyRed)) : undefined

  const catchUp = isUnannounced(condition) || undescribed(pull.stamp, commits).length > 0
  return catchUp || look || merge || repair ? { catchUp, look, merge, repair } : undefined
}

/** Only then has it a test that the base was seen to fail. */
export function wasRedGreen({ commits }: Condition): boolean {
  return commits.some(({ stamp }) => stamp?.proof === 'red-green')
}

/** Whether a scheduled run made the head, and was killed before it could say so. */
export function isUnannounced({ sha, commits, comments }: Condition): boolean {
  const head = commits.at(-1)
  if (!head || !(head.stamp?.kind === FOLLOW_UPS.checkRepair || isUnaskedMerge(head))) return false
  // Only the latest comments are read, so ours may lie before them.
  const since = comments.filter(({ createdAt }) => Date.parse(createdAt) >= Date.parse(head.committedAt))
  return since.length < COMMENTS_READ && !comments.some(({ body }) => body.includes(pushedName(sha)))
}

/** How many merges scheduled runs have made since a writer last asked for something. */
export function mergesUnasked({ commits }: Condition): number {
  const isAsked = (commit: PullCommit): boolean =>
    commit.stamp?.kind === FOLLOW_UPS.request || (commit.stamp?.kind === FOLLOW_UPS.merge && !isUnaskedMerge(commit))
  return commits.slice(commits.findLastIndex(isAsked) + 1).filter(isUnaskedMerge).length
}

/** A merge that a writer asked for has their request's id as its key. */
function isUnaskedMerge({ stamp }: PullCommit): boolean {
  return stamp?.kind === FOLLOW_UPS.merge && stamp.keys.length === 0
}
