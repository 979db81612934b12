import { commitNote, noteFromMessage } from '../../../change/commit-note.js'
import { type Halted, halt, haltOnError, isHalted, isPublished, type Outcome } from '../../../change/outcome.js'
import { describeHead, undescribed } from '../../../change/publish/revise-body.js'
import { failure } from '../../../core/errors.js'
import { compare } from '../../../github/git/compare.js'
import { readDiscussion } from '../../../github/issues/comments.js'
import { type PullCommit, readPullCommits } from '../../../github/pulls/commits.js'
import { type PullDetails, readPull, readReviews } from '../../../github/pulls/read.js'
import { readThreads } from '../../../github/pulls/review-threads.js'
import { parseCommitMessage } from '../../../record/commit-message.js'
import type { Context } from '../../mode.js'
import type { Handled } from '../work.js'
import { ANSWERED, answerMarker, answersIn, react } from './answers.js'
import { type Ask, askedIn, asksIn, dueAsks, type PullStory } from './asks.js'
import { commandFor } from './command.js'
import type { SteeringEvent } from './event.js'
import { proposeFor } from './propose.js'
import { haltNote, reply } from './reply.js'
import { taskFrom } from './task.js'

interface SteeringContext extends Context {
  issueLabel: string
  isWriter(login: string): Promise<boolean>
}

/** What came of the requests with these `ids`. `note` describes the commit, if one was pushed. */
interface Result {
  outcome: Outcome
  ids: string[]
  note?: string
}

/** Does what a writer has asked for on a pull request, and answers once. A string says why there is nothing to do. */
export async function steerPull(event: SteeringEvent, context: SteeringContext): Promise<Handled | string> {
  const { github, issueLabel } = context
  const [pull, story] = await readStory(event, context)
  const asks = asksIn(story, issueLabel)
  const trigger = asks.find(({ id }) => id === event.id)
  if (!trigger) {
    return event.words === undefined && !story.isOurs
      ? `The action did not open this pull request, so a review asks nothing of it unless it starts with ${commandFor(issueLabel)}.`
      : 'The request has been withdrawn.'
  }
  // If an earlier run was stopped right after its push, the description does not mention that commit yet.
  if (story.isOurs && pull.stamp && !context.dryRun && undescribed(pull.stamp, story.commits).length > 0) {
    await describeHead(github, pull, await compare(github, pull.repo, pull.base, pull.sha))
  }
  if (story.answers.some(({ to }) => to.includes(event.id))) return ANSWERED

  await react(event, context)
  const pushed = story.commits.find((commit) => askedIn(commit).includes(event.id))
  const { outcome, ids, note } = pushed
    ? resultOfCommit(pull, pushed)
    : await build(pull, story, asks, event, context).catch(
        (error): Result => ({ outcome: haltOnError(error), ids: [] }),
      )
  const handled = { name: `Pull request ${pull.number}`, asked: true, outcome }
  const markdown = isHalted(outcome) ? haltNote(outcome, commandFor(issueLabel)) : note
  if (context.dryRun || !markdown) return handled
  return reply(event, { pull, thread: trigger.thread }, { markdown, hidden: answerMarker(ids, outcome) }, context).then(
    () => handled,
    (error) => ({ ...handled, commentFailure: failure(`${pull.repo}#${pull.number}`, error) }),
  )
}

async function readStory(event: SteeringEvent, { github }: Context): Promise<[PullDetails, PullStory]> {
  const [pull, { comments, viewer }, reviews, threads, commits] = await Promise.all([
    readPull(github, event),
    readDiscussion(github, event),
    readReviews(github, event),
    readThreads(github, event),
    readPullCommits(github, event),
  ])
  const answers = answersIn([...comments, ...threads.flatMap((thread) => thread.comments)], viewer)
  // Anyone can type a stamp into a body, but only a writer can put one in a commit on a branch of the repo.
  const isOurs = Boolean(pull.stamp && !pull.fromFork && commits[0]?.stamp)
  return [pull, { comments, reviews, threads, commits, answers, isOurs }]
}

async function build(
  pull: PullDetails,
  story: PullStory,
  asks: Ask[],
  event: SteeringEvent,
  context: SteeringContext,
): Promise<Result> {
  const refusal = refusalFor(pull)
  if (refusal) return { outcome: refusal, ids: [event.id] }
  const waiting = dueAsks(asks, event.id, story)
  const byWriter = await Promise.all(waiting.map(({ comment }) => context.isWriter(comment.author)))
  const due = waiting.filter((_, index) => byWriter[index])
  const ids = due.map(({ id }) => id)
  const proposal = await proposeFor(pull, taskFrom(due, story, event, context.secrets), ids, context)
  if (isHalted(proposal)) return { outcome: proposal, ids }
  const outcome = await context.pipeline.publish(proposal)
  const sha = isPublished(outcome) ? outcome.sha : undefined
  return { outcome, ids, note: sha && commitNote(sha, proposal.stamp.proof, proposal) }
}

function refusalFor({ fromFork, state }: PullDetails): Halted | undefined {
  if (state !== 'open') return halt('nothing-to-do', 'This pull request is no longer open.')
  if (!fromFork) return undefined
  return halt(
    'nothing-to-do',
    "This pull request comes from a fork, and the action never runs a fork's code or pushes to one. To use it here, push the branch to this repo and open a pull request from there.",
  )
}

/** An earlier run pushed the commit, and was stopped before it could answer. */
function resultOfCommit(pull: PullDetails, commit: PullCommit): Result {
  const { sha, message, stamp } = commit
  const proof = stamp?.proof ?? 'checks'
  const { title } = parseCommitMessage(message)
  return {
    outcome: { kind: 'updated', pull, sha, title, proof, tests: [], writeUp: undefined, warnings: [] },
    ids: askedIn(commit),
    note: noteFromMessage(sha, proof, message),
  }
}
