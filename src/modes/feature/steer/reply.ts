import { type Halted, meaningOf } from '../../../change/outcome.js'
import { describeOutcome } from '../../../change/outcome-summary.js'
import * as md from '../../../core/text/markdown.js'
import { withOvertime } from '../../../github/client/overtime.js'
import { keepComment } from '../../../github/issues/comments.js'
import type { PullDetails } from '../../../github/pulls/read.js'
import { deleteReply, replyInThread, type Thread } from '../../../github/pulls/review-threads.js'
import { marker } from '../../../record/markers.js'
import type { Context } from '../../mode.js'
import { answerName, isByUs } from './answers.js'
import type { SteeringEvent } from './event.js'

/** The answer when nothing was pushed. */
export function haltNote(halted: Halted, command: string): string {
  if (meaningOf(halted).is !== 'question') return md.blocks(['**Nothing was pushed.**', describeOutcome(halted)])
  const question =
    halted.kind === 'not-reproduced'
      ? 'A test written from this request passes without any change. Which exact input shows the fault?'
      : halted.reason
  return md.blocks(['**One question first**', `> ${md.prose(question)}`, `Start your answer with ${md.code(command)}.`])
}

/** Answers where the request was made. An answer that an earlier run of the same event left is replaced. */
export async function reply(
  event: SteeringEvent,
  { pull, thread }: { pull: PullDetails; thread: Thread | undefined },
  { markdown, hidden }: { markdown: string; hidden: string },
  context: Context,
): Promise<void> {
  const { secrets, runner } = context
  const github = withOvertime(context.github)
  const name = answerName(event)
  const log = md.link('feedback-action', `${runner.serverUrl}/${runner.repo}/actions/runs/${runner.runId}`)
  const text = secrets.redact(md.blocks([markdown, `<sub>${log}</sub>`]))
  if (!thread) return void (await keepComment(github, event, { name, markdown: text, hidden }))
  const heading = marker('comment', name)
  const body = md.blocks([heading, md.fit(text, md.BODY_LIMIT - heading.length - hidden.length - 4), hidden])
  const earlier = thread.comments.filter((old) => isByUs(old, pull.home.viewer) && old.body.startsWith(heading))
  for (const old of earlier) await deleteReply(github, pull, old)
  await replyInThread(github, pull, thread, body)
}
