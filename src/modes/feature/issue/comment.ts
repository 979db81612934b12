import { isHalted, meaningOf, type Outcome } from '../../../change/outcome.js'
import { describeOutcome } from '../../../change/outcome-summary.js'
import type { Failure } from '../../../core/errors.js'
import { failure, TimeUp } from '../../../core/errors.js'
import type { ItemRef } from '../../../core/repo.js'
import * as md from '../../../core/text/markdown.js'
import { withOvertime } from '../../../github/client/overtime.js'
import { keepComment } from '../../../github/issues/comments.js'
import { MODE } from '../names.js'
import { answerMarker, answerName } from '../steer/answers.js'
import { commandFor } from '../steer/command.js'
import type { FeatureContext, Handled } from '../work.js'
import { stateMarkers } from './comment-state.js'

const WENT_WRONG: Partial<Record<Outcome['kind'], string>> = {
  'base-red': "The repo's checks fail before any change.",
  blocked: 'The build could not start.',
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

/**
 * Writes or edits our one comment. A command gets an answer of its own instead, as an edit notifies nobody. A failure is
 * returned, as the work stands without the comment.
 */
export async function tellIssue(
  item: ItemRef,
  { outcome, attempt, brief }: Handled,
  context: FeatureContext,
): Promise<Failure | undefined> {
  const { secrets, github, dryRun, command } = context
  if (dryRun) return undefined
  const question = questionIn(outcome)
  const state = stateMarkers({ attempt, question: question && secrets.redact(question) })
  const place = command
    ? { name: answerName(command), hidden: `${state}\n${answerMarker([command.id], outcome)}`.trim() }
    : { name: MODE, hidden: state, known: brief?.commentState?.comment }
  return keepComment(withOvertime(github), item, {
    ...place,
    markdown: secrets.redact(wordsFor(item, outcome, context)),
  }).then(
    () => undefined,
    (error) => failure(`${item.repo}#${item.number}`, error),
  )
}

function wordsFor(item: ItemRef, outcome: Outcome, { runner, settings, command }: FeatureContext): string {
  const runLink = (label: string): string | false =>
    item.repo === runner.repo && md.link(label, `${runner.serverUrl}/${runner.repo}/actions/runs/${runner.runId}`)
  // Logs and advice on inputs are for the maintainer, and the issue is the reporter's.
  if (meaningOf(outcome).is === 'problem') {
    const isLate = isHalted(outcome) && outcome.error instanceof TimeUp
    const what = WENT_WRONG[outcome.kind] ?? `The build could not be finished${isLate ? ' in time' : ''}.`
    return `**No new pull request.** ${what} ${runLink('The run says why.') || ''}`.trim()
  }
  const question = questionIn(outcome)
  const again = command
    ? `a maintainer can comment ${md.code(commandFor(settings.issueLabel))} again`
    : `a maintainer can remove the ${md.code(settings.issueLabel)} label and add it again`
  const parts = question
    ? ['**One question before this can be built**', `> ${md.prose(question)}`, `Once it is answered here, ${again}.`]
    : [isHalted(outcome) && '**No new pull request**', describeOutcome(outcome)]
  const log = runLink('feedback-action')
  return md.blocks([...parts, log && `<sub>${log}</sub>`])
}
