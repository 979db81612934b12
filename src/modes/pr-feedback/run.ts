import { Problem } from '../../core/errors.js'
import type { Report } from '../../core/report.js'
import { skippedReport } from '../../core/report.js'
import { type Comment, keepComment, keptComment } from '../../github/comments.js'
import type { Context, Mode } from '../mode.js'
import { Adjudication } from './adjudicate.js'
import { annotations, EMPTY_RESULT, type Findings, toReport } from './findings.js'
import { gather, MODE } from './gather.js'
import { codeOf } from './health.js'
import { prFeedbackInputs, type Settings } from './inputs.js'
import { locatePull } from './locate.js'
import { People } from './people.js'
import { Response, requireHead } from './respond.js'
import { classify } from './rows.js'
import { select } from './select.js'
import { workingSet } from './sources.js'
import { emptyState, mergeCommentState, type State, stateMarker, stateSchema } from './state.js'
import { summary } from './wording.js'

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

async function run(settings: Settings, context: Context): Promise<Report> {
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
  mergeCommentState(state, ours)

  const people = new People(pull.author, pull.home.viewer, context.allowedBots)
  const set = workingSet(facts, people)
  const adjudication = new Adjudication(facts, people, state, settings.dataCommand, context)
  await log.group('Judge the claims', () => adjudication.run(set.sources))
  const { judgements, interrupted } = adjudication

  const triage = classify(facts, set, judgements, people, secrets)
  triage.rows = select(triage.rows, settings.selection, people)
  const given = { facts, people, state, judgements, interrupted, unfinished: set.unfinished }
  const response = settings.respond ? new Response(triage.rows, given, context) : undefined
  await response?.run()

  const troubles = [...facts.unread, ...adjudication.troubles, ...(response?.troubles ?? [])]
  const code = codeOf(facts, triage, set.sources.length - judgements.size)
  const findings = { facts, people, settings, triage, code, response, troubles, judged: judgements.size > 0, dryRun }
  if (settings.comment && !dryRun) {
    const tookTime = adjudication.heard > 0 || response?.attempted === true
    await comment(findings, state, ours, tookTime, context).catch((error) =>
      troubles.push({ target: 'comment', error }),
    )
  }
  for (const annotation of annotations(triage.rows)) log.annotate(annotation)
  return toReport(findings)
}

async function comment(
  findings: Findings,
  state: State,
  known: Comment | undefined,
  tookTime: boolean,
  context: Context,
): Promise<void> {
  const { facts, response } = findings
  if (facts.refusal) throw new Problem(`The comment was not written. ${facts.refusal}`)
  if (tookTime) await requireHead(facts, response?.fixed.sha, context)
  const markdown = context.secrets.redact(summary(findings))
  await keepComment(context.github, facts.pull, { name: MODE, markdown, hidden: stateMarker(state), known })
}

function skipped(reason: string): Report {
  return skippedReport(MODE, 'ERROR', EMPTY_RESULT, reason)
}
