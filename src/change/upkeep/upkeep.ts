import { type Failure, failure } from '../../core/errors.js'
import type { Repo } from '../../core/repo.js'
import { readConditions } from '../../github/pulls/condition.js'
import type { History } from '../../github/pulls/history.js'
import type { PullLink } from '../../github/pulls/pull.js'
import type { Attempts } from '../../record/attempts.js'
import { isCapped } from '../admit/history-rules.js'
import { meaningOf } from '../outcome.js'
import { dueFor } from './due.js'
import type { UpkeepServices } from './services.js'
import { Tender, type Tending } from './tend.js'

export interface Upkeep {
  /** `due` is a dry run's word for a pull request that a real run would tend. */
  tended: ({ repo: Repo; pull: PullLink } & (Tending | { job: 'due'; outcome?: undefined }))[]
  errors: Failure[]
}

/** Tends a mode's open pull requests, oldest first. It never throws, and one that fails does not stop the others. */
export async function tendPulls(histories: History[], attempts: Attempts, services: UpkeepServices): Promise<Upkeep> {
  const { github, checkouts, log, dryRun } = services
  const upkeep: Upkeep = { tended: [], errors: [] }
  const open = histories.flatMap((history) =>
    history.pulls
      .filter(({ state, stamp }) => state === 'open' && !stamp.superseded)
      .map((pull) => ({ repo: history.repo.name, number: pull.number, pull, history }))
      .reverse(),
  )
  const conditions = await readConditions(github, open).catch((error) => {
    upkeep.errors.push(failure('upkeep', error))
    return []
  })
  for (const [index, { repo, pull, history }] of open.entries()) {
    const condition = conditions[index]
    if (!condition) break
    if (!condition.newlyRed) upkeep.tended.push({ repo, pull, job: 'checks-unread' })
    const due = dueFor(pull, condition, isCapped(history), attempts)
    if (due && dryRun) upkeep.tended.push({ repo, pull, job: 'due' })
    if (!due || dryRun) continue
    const tender = new Tender(pull, condition, attempts, services)
    log.info(`Tending pull request ${pull.number} in ${repo}.`)
    await tender.tend(due).catch((error) => upkeep.errors.push(failure(`${repo}#${pull.number}`, error)))
    upkeep.tended.push(...tender.done.map((tending) => ({ repo, pull, ...tending })))
    // The mode's own work expects an untouched clone.
    await checkouts.release(repo).catch(() => {})
    if (tender.done.some(({ outcome }) => outcome && meaningOf(outcome).stops === 'run')) break
  }
  return upkeep
}
