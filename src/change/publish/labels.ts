import { messageOf, Problem } from '../../core/errors.js'
import { type ItemRef, sameName } from '../../core/repo.js'
import { DAY_MS } from '../../core/time.js'
import type { GitHub } from '../../github/client/client.js'
import { isBadToken } from '../../github/client/errors.js'
import type { History } from '../../github/pulls/history.js'
import { readLabelHistory } from '../../github/pulls/label-history.js'
import { addLabels, ensureLabel, requestReviewers } from '../../github/pulls/write.js'
import type { BuildSettings } from '../request.js'

const LABEL_COLOR = '5319e7'
/** Older pull requests are not mended. Otherwise every run would look again at one whose label a person removed. */
const MEND_WITHIN_MS = 30 * DAY_MS

/**
 * The pull request is usable without these, so a failure is only a warning. Failing to add just our own label is only
 * logged. The labels come last, so a later run that sees ours knows that the reviewers were asked too.
 */
export async function addReviewersAndLabels(
  github: GitHub,
  pull: ItemRef,
  label: string,
  { labels, reviewers }: Pick<BuildSettings, 'labels' | 'reviewers'>,
): Promise<Problem[]> {
  const warnings: Problem[] = []
  if (reviewers.length > 0) {
    await requestReviewers(github, pull, reviewers).catch((error) => {
      warnings.push(new Problem(`The reviewers could not be asked. ${messageOf(error)}`, { cause: error }))
    })
  }
  await ensureLabel(github, pull.repo, label, LABEL_COLOR).catch(() => {})
  await addLabels(github, pull, [label, ...labels]).catch((error) => {
    const warning = new Problem(`The pull request could not be labelled. ${messageOf(error)}`, { cause: error })
    if (labels.length > 0 || isBadToken(error)) warnings.push(warning)
    else github.options.log.info(warning.message)
  })
  return warnings
}

/** Finishes the pull requests of a run that was killed as it opened them. What a person has taken off stays off. */
export async function mendLabels(
  github: GitHub,
  { repo, unlabelled }: History,
  { mode, label }: { mode: string; label: string },
  settings: BuildSettings,
): Promise<void> {
  const { log } = github.options
  const mend = async (item: ItemRef): Promise<void> => {
    const { pull, labelsSoFar, reviewersSettled } = await readLabelHistory(github, item)
    const isNew = (name: string): boolean => !labelsSoFar.some((had) => sameName(had, name))
    // An outsider may neither label nor ask for reviews.
    if (pull.stamp?.mode !== mode || pull.fromFork || !isNew(label)) return
    log.info(`Pull request ${item.number} never got its labels and reviewers, and gets them now.`)
    const missing = { labels: settings.labels.filter(isNew), reviewers: reviewersSettled ? [] : settings.reviewers }
    for (const { message } of await addReviewersAndLabels(github, item, label, missing)) log.warning(message)
  }
  for (const { number, createdAt } of settings.dryRun ? [] : unlabelled) {
    if (Date.now() - Date.parse(createdAt) > MEND_WITHIN_MS) continue
    await mend({ repo: repo.name, number }).catch((error) => log.warning(messageOf(error)))
  }
}
