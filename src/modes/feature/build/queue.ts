import { ruledOut } from '../../../change/admit/history-rules.js'
import type { Halted, Outcome } from '../../../change/outcome.js'
import { halt, haltOnError, isHalted, meaningOf, noteAttempt } from '../../../change/outcome.js'
import type { QueuedWork } from '../../../change/queue.js'
import { workThrough } from '../../../change/queue.js'
import { chunks } from '../../../core/collections.js'
import type { Failure } from '../../../core/errors.js'
import type { Repo } from '../../../core/repo.js'
import { sameName } from '../../../core/repo.js'
import { hasStatus } from '../../../github/client/errors.js'
import { questionIn, tellIssue } from '../issue/comment.js'
import { issueEventOf } from '../issue/event.js'
import { workName } from '../state.js'
import type { Brief, Candidate, FeatureContext, Handled, SurveyedRepo } from '../work.js'
import { proposeWithImages } from './images.js'
import { requestFor, withReasons } from './request.js'

const MAX_PAID_BUILDS_A_REPO = 3
const SCREENED_AT_ONCE = 10

export interface Job extends QueuedWork {
  surveyed: SurveyedRepo
  candidate: Candidate
}

export function jobsFor(surveyed: SurveyedRepo, candidates: Candidate[]): Job[] {
  const repo = surveyed.history.repo.name
  return candidates.map((candidate) => ({ repo, selfPicked: candidate.selfPicked, surveyed, candidate }))
}

/** Drops the leading jobs that need no build. It only reads, so that many repos can be screened side by side. */
export async function screen(jobs: Job[], context: FeatureContext): Promise<{ passed: Handled[]; rest: Job[] }> {
  const passed: Handled[] = []
  for (const batch of chunks(jobs, SCREENED_AT_ONCE)) {
    const looks = await Promise.all(batch.map(async (job) => ({ job, brief: await briefIfDue(job, context) })))
    for (const { job, brief } of looks) {
      if (!isHalted(brief)) return { passed, rest: jobs.slice(passed.length) }
      passed.push(handled(job, brief))
    }
  }
  return { passed, rest: [] }
}

/** Works down each repo's jobs until one becomes a pull request. Nothing is built in place of work that was asked for. */
export function buildAll(jobs: Job[], context: FeatureContext): Promise<{ done: Map<Job, Handled>; unreached: Job[] }> {
  const enoughForRepo = (done: Handled[]): boolean =>
    done.some(({ outcome, asked }) => meaningOf(outcome).delivers || (asked && outcome.spent)) ||
    done.filter(({ outcome }) => outcome.spent).length >= MAX_PAID_BUILDS_A_REPO
  const buildOne = (job: Job): Promise<Handled> =>
    build(job, context).catch((error) => handled(job, haltOnError(error)))
  return workThrough({ jobs, build: buildOne, enoughForRepo }, context.checkouts)
}

async function briefIfDue(job: Job, context: FeatureContext): Promise<Brief | Halted> {
  const { surveyed, candidate } = job
  const brief = ruledOut(surveyed.history, candidate.keys, candidate.selfPicked) ?? (await candidate.open())
  if (isHalted(brief)) return brief
  const { attempts } = await context.memory
  const work = nameOf(job, brief.fingerprint)
  const kept = brief.commentState?.attempt
  if (kept) attempts.merge({ ...kept, work: nameOf(job, kept.work) })
  // When a person asks for work, its earlier attempts are forgotten. A schedule that repeats the same `target` is not a
  // new request.
  if (candidate.asked && context.runner.event.name !== 'schedule') attempts.forget(work)
  if (!attempts.isSpent(work)) return (await brief.lastCheck?.()) ?? brief
  const last = brief.commentState?.question ? 'asked a question on it' : 'ended without a pull request'
  return halt('nothing-to-do', `An earlier try ${last}, and nothing has changed since.`)
}

async function build(job: Job, context: FeatureContext): Promise<Handled> {
  const { pipeline } = context
  const { attempts } = await context.memory
  const brief = await briefIfDue(job, context)
  if (isHalted(brief)) return handled(job, brief)
  const request = await requestFor(job.surveyed, job.candidate, brief, context)
  const proposal = await proposeWithImages(request, brief.pictures, context)
  const outcome = isHalted(proposal) ? proposal : await pipeline.publish(withReasons(proposal, brief))
  const work = nameOf(job, brief.fingerprint)
  noteAttempt(attempts, work, outcome)
  const attempt = attempts.last(work)
  const result = { ...handled(job, outcome), brief, attempt: attempt && { ...attempt, work: brief.fingerprint } }
  const commentFailure = await tellIfNews(job.repo, result, context)
  // If our question could not be posted, forget the attempt so that the next run asks again, unless GitHub will always
  // refuse it.
  if (commentFailure && questionIn(outcome) && !hasStatus(commentFailure.error, 403, 404, 410)) attempts.forget(work)
  return { ...result, commentFailure }
}

/** The issue that triggered the run gets its comment at the end. Other issues get only a question, or its follow-up. */
async function tellIfNews(repo: Repo, result: Handled, context: FeatureContext): Promise<Failure | undefined> {
  const { issue: number, brief, outcome } = result
  const event = issueEventOf(context.runner)
  if (!number || !brief?.commentState || (event?.number === number && sameName(event.repo, repo))) return undefined
  const followsUp = brief.commentState.comment && (outcome.spent || !isHalted(outcome))
  return questionIn(outcome) || followsUp ? tellIssue({ repo, number }, result, context) : undefined
}

function handled({ candidate: { name, issue, asked } }: Job, outcome: Outcome): Handled {
  return { name, issue, asked, outcome }
}

function nameOf({ repo, candidate: { keys } }: Job, fingerprint: string): string {
  return workName(repo, keys.at(-1) ?? keys[0], fingerprint)
}
