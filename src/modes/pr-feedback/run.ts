import type { Failure } from '../../core/errors.js'
import { failure, Problem } from '../../core/errors.js'
import { type RunReport, skippedReport } from '../../core/run-report.js'
import { type Comment, claimsToBeKept, keepComment, keptComments } from '../../github/issues/comments.js'
import { Attempts } from '../../record/attempts.js'
import type { Context, Mode } from '../mode.js'
import { prFeedbackInputs, type Settings } from './inputs.js'
import { Judging } from './judge/judge-all.js'
import { MODE } from './names.js'
import { codeOf } from './rank/readiness.js'
import { classify } from './rank/rows.js'
import { select } from './rank/select.js'
import { gather } from './read/gather.js'
import { workingSet } from './read/items.js'
import { locatePull } from './read/locate.js'
import { People } from './read/people.js'
import type { FinishedRun } from './report/finished-run.js'
import { annotations, EMPTY_RESULT, toRunReport } from './report/result.js'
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
  isGate: ({ failOn }) => failOn !== 'never',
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
  if (pull.state !== 'open')
    return skipped(`Pull request ${pull.number} is ${pull.state === 'merged' ? 'merged' : 'closed'}.`)
  const kept = keptComments({ viewer: pull.home.viewer, comments: facts.comments }, MODE)
  // More than one was left by a race, and only a fresh look clears that up.
  const ours = kept.length === 1 ? kept[0] : undefined
  const people = new People(pull.author, pull.home.viewer, context.allowedBots)
  const attempts = new Attempts(state, context.options)
  for (const report of facts.comments.filter((c) => people.isUs(c.author) && claimsToBeKept(c, MODE))) {
    mergeCommentState(state, attempts, report)
  }

  const set = workingSet(facts, people)
  const judging = new Judging(facts, people, state, attempts, settings.dataCommand, context)
  await log.group('Judge the claims', () => judging.run(set.items))
  const { judgements, interrupted } = judging

  const ranking = classify(facts, set, judgements, people, secrets)
  ranking.rows = select(ranking.rows, settings.selection, people)
  const situation = { facts, people, state, attempts, judgements, interrupted, unfinished: set.unfinished }
  const responder = settings.respond ? new Responder(ranking.rows, situation, context) : undefined
  await responder?.run()

  const failures: Failure[] = [...facts.unread, ...judging.failures, ...(responder?.failures ?? [])]
  const code = codeOf(facts, ranking, set.items.length - judgements.size)
  const finished = { facts, people, settings, ranking, code, responder, failures, judged: judgements.size > 0, dryRun }
  if (settings.comment && !dryRun) {
    const tookTime = judging.sentToModel > 0 || responder?.attempted === true
    await comment(finished, state, ours, tookTime, context).catch((error) => failures.push(failure('comment', error)))
  }
  for (const annotation of annotations(ranking.rows)) log.annotate(annotation)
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
  await keepComment(
    context.github,
    { ...facts.pull, isPull: true },
    { name: MODE, markdown, hidden: stateMarker(state), known },
  )
}

function skipped(reason: string): RunReport {
  return skippedReport(MODE, 'ERROR', EMPTY_RESULT, reason)
}
