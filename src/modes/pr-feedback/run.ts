import { Problem } from '../../core/errors.js'
import { type RunReport, skippedReport } from '../../core/run-report.js'
import { type Comment, claimsToBeKept, keepComment, keptComment } from '../../github/issues/comments.js'
import type { Context, Mode } from '../mode.js'
import { prFeedbackInputs, type Settings } from './inputs.js'
import { Adjudication } from './judge/judge-all.js'
import { codeOf } from './rank/readiness.js'
import { classify } from './rank/rows.js'
import { select } from './rank/select.js'
import { gather, MODE } from './read/gather.js'
import { workingSet } from './read/items.js'
import { locatePull } from './read/locate.js'
import { People } from './read/people.js'
import { annotations, EMPTY_RESULT, type FinishedRun, toRunReport } from './report/result.js'
import { summary } from './report/wording.js'
import { Responder, requireHead } from './respond/respond.js'
import { emptyState, mergeCommentState, type State, stateMarker, stateSchema } from './state.js'

export const prFeedback: Mode<Settings> = {
  inputs: prFeedbackInputs,
  needsModel: () => false,
  permissions: ({ respond, comment }) => ({
    contents: respond ? 'write' : 'read',
    'pull-requests': respond || comment ? 'write' : 'read',
    checks: 'read',
    statuses: 'read',
    actions: 'read',
  }),
  emptyResult: EMPTY_RESULT,
  run,
}

async function run(settings: Settings, context: Context): Promise<RunReport> {
  const { log, secrets, dryRun } = context
  const item = settings.pull ?? (await locatePull(context))
  if (typeof item === 'string') return skipped(item)
  const [facts, state] = await log.group(`Fetch ${item.repo}#${item.number}`, () =>
    Promise.all([
      gather(item, context),
      context.state.open(MODE, [`${item.repo}#${item.number}`], stateSchema, emptyState()),
    ]),
  )
  const { pull } = facts
  log.info(`#${pull.number} — ${pull.url}`)
  if (pull.state !== 'OPEN') return skipped(`Pull request ${pull.number} is ${pull.state.toLowerCase()}.`)
  const ours = keptComment({ viewer: pull.home.viewer, comments: facts.comments }, MODE)
  const people = new People(pull.author, pull.home.viewer, context.allowedBots)
  for (const report of facts.comments.filter((c) => people.isUs(c.author) && claimsToBeKept(c, MODE))) {
    mergeCommentState(state, report)
  }

  const set = workingSet(facts, people)
  const adjudication = new Adjudication(facts, people, state, settings.dataCommand, context)
  await log.group('Judge the claims', () => adjudication.run(set.sources))
  const { judgements, interrupted } = adjudication

  const triage = classify(facts, set, judgements, people, secrets)
  triage.rows = select(triage.rows, settings.selection, people)
  const situation = { facts, people, state, judgements, interrupted, unfinished: set.unfinished }
  const responder = settings.respond ? new Responder(triage.rows, situation, context) : undefined
  await responder?.run()

  const troubles = [...facts.unread, ...adjudication.troubles, ...(responder?.troubles ?? [])]
  const code = codeOf(facts, triage, set.sources.length - judgements.size)
  const finished = { facts, people, settings, triage, code, responder, troubles, judged: judgements.size > 0, dryRun }
  if (settings.comment && !dryRun) {
    const tookTime = adjudication.sentToModel > 0 || responder?.attempted === true
    await comment(finished, state, ours, tookTime, context).catch((error) =>
      troubles.push({ target: 'comment', error }),
    )
  }
  for (const annotation of annotations(triage.rows)) log.annotate(annotation)
  return toRunReport(finished)
}

async function comment(
  finished: FinishedRun,
  state: State,
  known: Comment | undefined,
  tookTime: boolean,
  context: Context,
): Promise<void> {
  const { facts, responder } = finished
  if (facts.refusal) throw new Problem(`The comment was not written. ${facts.refusal}`)
  if (tookTime) await requireHead(facts, responder?.fixed.sha, context)
  const markdown = context.secrets.redact(summary(finished))
  await keepComment(context.github, facts.pull, { name: MODE, markdown, hidden: stateMarker(state), known })
}

function skipped(reason: string): RunReport {
  return skippedReport(MODE, 'ERROR', EMPTY_RESULT, reason)
}
