import { isHalted, meaningOf, type Outcome } from '../../../change/outcome.js'
import { describeOutcome } from '../../../change/outcome-summary.js'
import type { Failure } from '../../../core/errors.js'
import { failure } from '../../../core/errors.js'
import type { ItemRef } from '../../../core/repo.js'
import * as md from '../../../core/text/markdown.js'
import { keepComment } from '../../../github/issues/comments.js'
import { MODE } from '../names.js'
import type { FeatureContext, Handled } from '../work.js'
import { stateMarkers } from './comment-state.js'

const WENT_WRONG: Partial<Record<Outcome['kind'], string>> = {
  'base-red': "The repo's setup or checks fail before any change.",
  'checks-failed': "The change did not pass the repo's checks.",
  refused: 'The change broke the rules for what may be changed.',
  'pull-refused': 'The change is on a branch, but GitHub refused its pull request.',
}

export function questionIn(outcome: Outcome): string | undefined {
  if (!isHalted(outcome)) return undefined
  if (outcome.kind === 'needs-info') return outcome.reason
  return outcome.kind === 'not-reproduced'
    ? 'A test written from this issue passes without any fix. Which exact steps or input show the fault?'
    : undefined
}

function oneLineAbout({ kind }: Outcome, runUrl: string): string {
  return `**No new pull request.** ${WENT_WRONG[kind] ?? 'The build could not be finished.'} ${md.link('The run says why.', runUrl)}`
}

/** Writes or edits our one comment. A failure is returned, as the work stands without the comment. */
export async function tellIssue(
  item: ItemRef,
  { outcome, attempt, brief }: Handled,
  context: FeatureContext,
): Promise<Failure | undefined> {
  const { runner, settings, secrets, github, dryRun } = context
  if (dryRun) return undefined
  const question = questionIn(outcome)
  const again = `a maintainer can remove the ${md.code(settings.issueLabel)} label and add it again`
  const parts = question
    ? ['**One question before this can be built**', `> ${md.prose(question)}`, `Once it is answered here, ${again}.`]
    : [isHalted(outcome) && '**No new pull request**', describeOutcome(outcome)]
  const runUrl = `${runner.serverUrl}/${runner.repo}/actions/runs/${runner.runId}`
  // Logs and advice on inputs are for the maintainer, and the issue is the reporter's.
  const forReporter =
    meaningOf(outcome).is === 'problem'
      ? [oneLineAbout(outcome, runUrl)]
      : [...parts, item.repo === runner.repo && `<sub>${md.link('feedback-action', runUrl)}</sub>`]
  return keepComment(github, item, {
    name: MODE,
    markdown: secrets.redact(md.blocks(forReporter)),
    hidden: stateMarkers({ attempt, question: question && secrets.redact(question) }),
    known: brief?.commentState?.comment,
  }).then(
    () => undefined,
    (error) => failure(`${item.repo}#${item.number}`, error),
  )
}
