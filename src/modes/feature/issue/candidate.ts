import { coveredBy } from '../../../change/admit/history-rules.js'
import { type Halted, halt } from '../../../change/outcome.js'
import { sameName } from '../../../core/repo.js'
import { imageUrlsIn } from '../../../core/text/image-urls.js'
import { blocks } from '../../../core/text/markdown.js'
import { digest, headAndTail } from '../../../core/text/text.js'
import type { Comment } from '../../../github/issues/comments.js'
import { type ListedIssue, readItemStatus } from '../../../github/issues/issues.js'
import { type IssueStory, readIssueStory } from '../../../github/issues/revisions.js'
import { answeredByFeedback } from '../../answered-issue.js'
import { isAllowedBot } from '../../trigger.js'
import { TASKS } from '../build/prompts.js'
import { partsForCommand } from '../steer/issue.js'
import type { Brief, Candidate, FeatureContext, SurveyedRepo } from '../work.js'
import { asItStands, asItStood, type IssueText } from './approval.js'
import { commentStateOf, isOurs } from './comment-state.js'
import { namedAt } from './event.js'

const ISSUE_CHARS = 30_000

/**
 * How the issue became a candidate: it is `labelled`, `target` or a command `named` it, or the action `picked` it. A
 * labelled issue is built only if a writer added the label. The others need no label, but their text is trusted only if
 * a writer approved it.
 */
type Origin = 'labelled' | 'named' | 'picked'

export function listedIssue(
  surveyed: SurveyedRepo,
  issue: ListedIssue,
  origin: Origin,
  context: FeatureContext,
): Candidate {
  const { number, closedBy, mergedFix } = issue
  return {
    name: `Issue ${number}`,
    // An issue that is open after its fix was merged gets a new key, so that the merged pull request does not cover it.
    keys: [`issue-${number}${mergedFix ? `-after-${mergedFix.number}` : ''}`],
    kind: 'issue',
    issue: number,
    selfPicked: false,
    open: async () => coveredBy(closedBy) ?? briefFor(surveyed, issue, origin, context),
  }
}

/** The issue in `target`, or the one that was just labelled. */
export async function targetIssue(surveyed: SurveyedRepo, number: number, context: FeatureContext): Promise<Candidate> {
  const repo = surveyed.history.repo.name
  const { kind, ...closers } = await readItemStatus(context.github, repo, number)
  const issue = listedIssue(
    surveyed,
    { number, ...closers },
    context.settings.defaulted && !context.command ? 'labelled' : 'named',
    context,
  )
  if (kind === 'issue') return { ...issue, asked: true }
  const reason =
    kind === 'missing'
      ? `${repo} has no issue ${number}. Check the number in target.`
      : `${repo}#${number} is a pull request, not an issue. To change one, use a repair.`
  return { ...issue, open: async () => halt('blocked', reason) }
}

async function briefFor(
  surveyed: SurveyedRepo,
  { number, mergedFix }: ListedIssue,
  origin: Origin,
  context: FeatureContext,
): Promise<Brief | Halted> {
  const { github, secrets, settings, target, runner, command } = context
  const repo = surveyed.history.repo.name
  const isWriter = (login: string): Promise<boolean> => context.isWriter(repo, login)
  const whole = await readIssueStory(github, { repo, number })
  if (!whole.open) return halt('nothing-to-do', 'It is closed.')
  const story = { ...whole, comments: whole.comments.filter((comment) => !isOurs(comment)) }
  const labelledAt = await labelTime(story, isWriter, context)
  if (origin === 'labelled' && labelledAt === undefined) {
    return halt('nothing-to-do', `Nobody known to have write access gave it the label ${settings.issueLabel}.`)
  }
  const approvedAt = (origin === 'named' ? namedAt(runner) : undefined) ?? labelledAt
  if (mergedFix && (approvedAt ?? 0) <= mergedFix.at) {
    const reason = `Pull request ${mergedFix.number} was merged for it. If more is needed, add the label ${settings.issueLabel} again.`
    return halt('covered', reason, { pull: mergedFix })
  }
  const text = approvedAt === undefined ? asItStands(story) : await asItStood(story, approvedAt, isWriter)
  if (!text) {
    const fix = `Check what it says now, then remove the label ${settings.issueLabel} and add it again.`
    return halt('needs-info', `It was edited after it was approved, and the approved text is gone. ${fix}`)
  }
  const clean = approvedAt === undefined ? secrets.clean : secrets.cleanApproved
  const textWith = (comments: Comment[]): string =>
    headAndTail(transcript(number, { ...text, title: secrets.cleanPlain(text.title), comments }, clean), ISSUE_CHARS)
  const issueText = textWith(text.comments)
  const commanded = command && (await partsForCommand(command, text.comments, isWriter, secrets))
  const approvedText = commanded ? blocks([textWith(commanded.byWriters), commanded.instruction]) : issueText
  const commentState = commentStateOf(whole)
  const asked = commentState.question && `An earlier try asked: ${secrets.clean(commentState.question)}`
  const note = origin === 'named' && target.instruction && secrets.clean(target.instruction)
  return {
    instruction: blocks([
      approvedAt === undefined ? TASKS.outsidersIssue : `${TASKS.approvedIssue}\n\n${approvedText}`,
      note,
    ]),
    evidence: blocks([approvedAt === undefined && issueText, commanded?.evidence, asked]),
    report: issueText,
    // Anyone can comment on an issue that nobody approved, and a "+1" must not buy another try.
    fingerprint: approvedAt === undefined ? digest(text.title, text.body) : digest(issueText, String(labelledAt)),
    approved: approvedAt !== undefined,
    pictures: approvedAt === undefined ? undefined : { repo, number, urls: imageUrlsIn(approvedText) },
    selfPicked: origin === 'picked' && approvedAt === undefined,
    lastCheck: () => answeredByFeedback(context, repo, number, approvedAt),
    // We comment only on an issue that was labelled for us, or where we have commented before.
    ...((labelledAt !== undefined || commentState.comment) && { commentState }),
  }
}

/** An issue form adds its labels in the name of whoever fills it in, so who added the label matters. */
async function labelTime(
  { labels, author }: IssueStory,
  isWriter: (login: string) => Promise<boolean>,
  { settings, allowedBots }: FeatureContext,
): Promise<number | undefined> {
  const label = labels.find(({ name }) => sameName(name, settings.issueLabel))
  // A bot labels anyone's issue, so its label counts only if the issue's author has write access.
  return label && (await isWriter(isAllowedBot(allowedBots, label.by) ? author : label.by)) ? label.at : undefined
}

/** Each part is cleaned alone, as an open HTML comment in one would hide all those after it. */
function transcript(number: number, { title, body, comments }: IssueText, clean: (text: string) => string): string {
  return blocks([
    `Issue ${number}: ${title}`,
    clean(body),
    ...comments.map((comment) => `Comment by ${comment.author}:\n${clean(comment.body)}`),
  ])
}
