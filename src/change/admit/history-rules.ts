import { sameName } from '../../core/repo.js'
import type { ItemStatus } from '../../github/issues/issues.js'
import type { History } from '../../github/pulls/history.js'
import type { Pull } from '../../github/pulls/pull.js'
import { RETRY_LABEL } from '../../github/pulls/pull.js'
import { splitTitle } from '../../record/commit-message.js'
import { sharesKey } from '../../record/stamp.js'
import type { Halted } from '../outcome.js'
import { halt } from '../outcome.js'

const MAX_OPEN_PULLS = 3

/** The pull request that settles some work: an open one before a merged one before a declined one. */
export function settlingPull<T extends Pull>(pulls: T[]): T | undefined {
  return ['open', 'merged', 'declined'].flatMap((state) => pulls.filter((pull) => pull.state === state))[0]
}

/** Whether our own earlier pull requests rule this work out. It needs no request. */
function settledByHistory({ pulls }: History, keys: string[]): Halted | undefined {
  return haltFor(settlingPull(pulls.filter(({ stamp }) => sharesKey(stamp.keys, keys))))
}

/** Work that the model chooses has no key that says what it is, so a repeat is recognised by its title. */
export function settledByTitle({ pulls }: History, title: string): Halted | undefined {
  const subject = (text: string): string => splitTitle(text).subject.replaceAll('`', '')
  const twins = pulls.filter((pull) => pull.state !== 'merged' && sameName(subject(pull.title), subject(title)))
  const settled = haltFor(settlingPull(twins))
  return settled && { ...settled, repeated: true }
}

export function isCapped({ pulls }: History): boolean {
  return pulls.filter(({ state, stamp }) => state === 'open' && !stamp.superseded).length >= MAX_OPEN_PULLS
}

/** The checks that need no request to GitHub. A partial history will do, as `Admitter.admit` checks again later. */
export function ruledOut(history: History, keys: string[], selfPicked: boolean): Halted | undefined {
  const settled = settledByHistory(history, keys)
  if (settled || !selfPicked || !isCapped(history)) return settled
  return halt('capped', `${MAX_OPEN_PULLS} pull requests of this mode already wait for review in ${history.repo.name}.`)
}

/** Anyone's open pull request that closes an issue covers it. */
export function coveredBy([closer]: ItemStatus['closedBy']): Halted | undefined {
  return closer && halt('covered', `Pull request ${closer.number} already closes it.`, { pull: closer })
}

export function haltFor(pull: Pull | undefined): Halted | undefined {
  if (!pull) return undefined
  if (pull.state !== 'declined') return halt('covered', `Pull request ${pull.number} is ${pull.state}.`, { pull })
  const lift = `Reopen it, or label it ${RETRY_LABEL}, for another try.`
  return halt('declined', `Pull request ${pull.number} was closed without merging. ${lift}`, { pull })
}
