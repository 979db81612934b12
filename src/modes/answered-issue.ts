import { haltFor, settlingPull } from '../change/admit/history-rules.js'
import type { Halted } from '../change/outcome.js'
import type { Repo } from '../core/repo.js'
import { labelledHistory } from '../github/pulls/history.js'
import * as feature from './feature/names.js'
import { LABEL, MODE } from './feedback-builder/names.js'
import type { Context } from './mode.js'

// Both modes that build can take up issues, and neither may build what the other has offered.

/**
 * Why an issue must not be built, if a pull request of feedback-builder answers it. GitHub's own link is not enough:
 * there is none for a base other than the default branch, and a declined pull request counts for nothing there.
 * An approval given after that pull request was opened asks for another try, once it is no longer open.
 */
export async function answeredByFeedback(
  { pipeline }: Context,
  repo: Repo,
  issue: number,
  approvedAt = 0,
): Promise<Halted | undefined> {
  const { pulls } = await pipeline.history(repo, MODE, LABEL)
  const closes = new RegExp(`^Closes #${issue}\\r?$`, 'm')
  const answers = pulls.filter(({ stamp, body }) => stamp.issue === issue || closes.test(body))
  return haltFor(
    settlingPull(answers.filter(({ state, createdAt }) => state === 'open' || Date.parse(createdAt) >= approvedAt)),
  )
}

/** The issues for which feature has a pull request that is open or was declined. */
export async function answeredByFeature({ github }: Context, repo: Repo): Promise<Set<number>> {
  const pulls = await labelledHistory(github, repo, feature.MODE, feature.LABEL)
  return new Set(
    pulls.flatMap(({ state, stamp }) => (state === 'open' || state === 'declined' ? (stamp.issue ?? []) : [])),
  )
}
