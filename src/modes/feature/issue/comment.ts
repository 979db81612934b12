import { isHalted, type Outcome } from '../../../change/outcome.js'
import { describeOutcome } from '../../../change/outcome-summary.js'
import type { Failure } from '../../../core/errors.js'
import { failure } from '../../../core/errors.js'
import type { ItemRef } from '../../../core/repo.js'
import * as md from '../../../core/text/markdown.js'
import { keepComment } from '../../../github/issues/comments.js'
import { MODE } from '../names.js'
import type { FeatureContext, Handled } from '../work.js'
import { stateMarkers } from './comment-state.js'

export function questionIn(outcome: Outcome): string | undefined {
  if (!isHalted(outcome)) return undefined
  if (outcome.kind === 'needs-info') return outcome.reason
  return outcome.kind === 'not-reproduced'
    ? 'A test written from this issue passes without any fix. Which exact steps or input show the fault?'
    : undefined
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
  const log = md.link('feedback-action', `${runner.serverUrl}/${runner.repo}/actions/runs/${runner.runId}`)
  return keepComment(github, item, {
    name: MODE,
    markdown: secrets.redact(md.blocks([...parts, item.repo === runner.repo && `<sub>${log}</sub>`])),
    hidden: stateMarkers({ attempt, question: question && secrets.redact(question) }),
    known: brief?.commentState?.comment,
  }).then(
    () => undefined,
    (error) => failure(`${item.repo}#${item.number}`, error),
  )
}
