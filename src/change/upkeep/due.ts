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
  /** Try the pull request on the new base, with no model: does the base alone pass its tests, and does it merge? */
  look: string[] | undefined
  /** Resolve a conflict with the base. This is done only if trying the merge shows one. */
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

  // Someone else's fix for the same bug usually touches the same files, which `overlap` shows. In case it does not, the
  // pull request is also tried once a week, or on every new base while the cap on open pull requests blocks new work.
  const week = Math.floor((Date.now() - Date.parse(pull.createdAt)) / WEEK_MS)
  const mayBeSuperseded = wasRedGreen(condition) && (isCapped || week > 0)
  const onThisBase = nameOf('look', newBase ?? '')
  const lookNames = isCapped ? [onThisBase] : [onThisBase, nameOf('look', `week ${week}`, ...overlap)]
  const mayConflict = overlap.length > 0 || mergeable === 'CONFLICTING'
  const look = newBase && (mayConflict || mayBeSuperseded) && lookNames.every(unlessSpent) ? lookNames : undefined
  // The job's name leaves out the base, so a conflict that could not be resolved is not retried each time the base
  // moves.
  const merge = look || mergeable === 'CONFLICTING' ? unlessSpent(nameOf('merge')) : undefined
  const repair =
    newlyRed.length > 0 && mergeable !== 'CONFLICTING' ? unlessSpent(nameOf('check', ...newlyRed)) : undefined

  const catchUp = isUnannounced(condition) || undescribed(pull.stamp, commits).length > 0
  return catchUp || look || merge || repair ? { catchUp, look, merge, repair } : undefined
}

/** Whether any commit was proven red-green. Only then does the pull request have a test that failed on the base. */
export function wasRedGreen({ commits }: Condition): boolean {
  return commits.some(({ stamp }) => stamp?.proof === 'red-green')
}

/** Whether a scheduled run pushed the last commit, and was killed before it commented on that. */
export function isUnannounced({ sha, commits, comments }: Condition): boolean {
  const head = commits.at(-1)
  if (!head || !(head.stamp?.kind === FOLLOW_UPS.checkRepair || isUnaskedMerge(head))) return false
  // Only the latest comments are read. If all of those are newer than the commit, ours may be among the unread.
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
