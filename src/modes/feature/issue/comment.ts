import { isHalted, type Outcome } from '../../../change/outcome.js'
import { describeOutcome } from '../../../change/outcome-summary.js'
import type { ItemRef } from '../../../core/repo.js'
import * as md from '../../../core/text/markdown.js'
import { WORKFLOW_BOT } from '../../../github/client/actors.js'
import {
  type Comment,
  claimsToBeKept,
  type Discussion,
  keepComment,
  keptComment,
} from '../../../github/issues/comments.js'
import { marker, readMarker } from '../../../record/markers.js'
import { type Tally, tallySchema } from '../state.js'
import { type Attempt, type FeatureContext, MODE } from '../work.js'

// Our one comment on an issue. It also keeps the tally of tries, because an issue event cannot save the cache.

const TALLY = 'tries'

export function isOurs(comment: Comment): boolean {
  return claimsToBeKept(comment, MODE)
}

/** What our comment on an issue says so far. */
export interface CommentState {
  /** The comment that this token can edit. */
  comment: Comment | undefined
  tally: Tally | undefined
  question: string | undefined
}

export function commentStateOf(discussion: Discussion): CommentState {
  const comment = keptComment(discussion, MODE)
  // The workflow for labels and the one on a schedule may use different tokens.
  const { body = '' } = comment ?? keptComment({ ...discussion, viewer: WORKFLOW_BOT }, MODE) ?? {}
  return { comment, tally: readMarker(body, TALLY, tallySchema), question: /^> (.+)/m.exec(body)?.[1] }
}

export function questionIn(outcome: Outcome): string | undefined {
  if (!isHalted(outcome)) return undefined
  if (outcome.kind === 'needs-info') return outcome.reason
  return outcome.kind === 'not-reproduced'
    ? 'A test written from this issue passes without any fix. Which exact steps or input show the fault?'
    : undefined
}

export async function tellIssue(
  item: ItemRef,
  { outcome, tally, brief }: Attempt,
  context: FeatureContext,
): Promise<void> {
  const { runner, settings, secrets, github, dryRun } = context
  if (dryRun) return
  const question = questionIn(outcome)
  const again = `a maintainer can remove the ${md.code(settings.issueLabel)} label and add it again`
  const parts = question
    ? ['**One question before this can be built**', `> ${md.prose(question)}`, `Once it is answered here, ${again}.`]
    : [isHalted(outcome) && '**No new pull request**', describeOutcome(outcome)]
  const log = md.link('feedback-action', `${runner.serverUrl}/${runner.repo}/actions/runs/${runner.runId}`)
  await keepComment(github, item, {
    name: MODE,
    markdown: secrets.redact(md.blocks([...parts, item.repo === runner.repo && `<sub>${log}</sub>`])),
    hidden: tally?.tries ? marker(TALLY, tally) : '',
    known: brief?.commentState?.comment,
  })
}
