import { digest } from '../../core/text/text.js'
import { DAY_MS } from '../../core/time.js'
import type { Condition } from '../../github/pulls/condition.js'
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
  const { repo, number, sha, commits, comments, newBase, overlap, newlyRed = [], mergeable } = condition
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
  const merge = look || mergeable === 'CONFLICTING' ? unlessSpent(nameOf('merge', ...overlap)) : undefined
  const repair =
    newlyRed.length > 0 && mergeable !== 'CONFLICTING' ? unlessSpent(nameOf('check', ...newlyRed)) : undefined

  const isUnannounced = isUpkeepCommit(condition) && !comments.some(({ body }) => body.includes(pushedName(sha)))
  const catchUp = isUnannounced || undescribed(pull.stamp, commits).length > 0
  return catchUp || look || merge || repair ? { catchUp, look, merge, repair } : undefined
}

/** Only then has it a test that the base was seen to fail. */
export function wasRedGreen({ commits }: Condition): boolean {
  return commits.some(({ stamp }) => stamp?.proof === 'red-green')
}

/** Whether a scheduled run made the head. A merge that a writer asked for has their request's id as its key. */
export function isUpkeepCommit({ commits }: Condition): boolean {
  const { kind, keys = [] } = commits.at(-1)?.stamp ?? {}
  return kind === FOLLOW_UPS.checkRepair || (kind === FOLLOW_UPS.merge && keys.length === 0)
}
