import { shortSha } from '../../core/repo.js'
import * as md from '../../core/text/markdown.js'
import { clip } from '../../core/text/text.js'
import type { GitHub } from '../../github/client/client.js'
import type { Comparison } from '../../github/git/compare.js'
import type { OurPull } from '../../github/pulls/history.js'
import type { PullDetails } from '../../github/pulls/read.js'
import { editPull } from '../../github/pulls/write.js'
import { type PartName, readPart, withPart } from '../../record/body-parts.js'
import { conventionalTitle, parseCommitMessage } from '../../record/commit-message.js'
import { FOLLOW_UPS, type Proof, type Stamp, stampMarker, stampOfCommit, weakerProof } from '../../record/stamp.js'
import { retitled } from '../house-rules/titles.js'
import type { Body, Proposal, WriteUp } from '../proposal.js'
import { wholePullIn } from '../whole-pull.js'
import { withAnswers } from './answers.js'
import { splitCautions, withCautions } from './cautions.js'
import { changeLine, withMarkers } from './pull-body.js'
import { CLOSING_MARKER, visiblePart, withPartsMarked } from './read-body.js'
import { changedExpectations, verification } from './verification.js'

const CAUTION_CHARS = 1000
const OVERALL_PROOF = /^\*\*Proof: \S+\*\* That is the weakest.*\n*/

/** A commit of ours that the body does not describe yet. */
interface News {
  sha: string
  stamp: Stamp
  body: Body
  /** Known only to the run that made the commit. */
  writeUp?: WriteUp
}

/** What a pull request says, less the hidden lines at its end. */
interface Text {
  visible: string
  proof: Proof
}

/**
 * Updates the body of a pull request of ours to describe the last commit in `comparison`. `latest` is that commit, if
 * this run made it. Any other commit of ours that the body lacks, as after a killed run, is described from its message.
 */
export async function describeHead(
  github: GitHub,
  pull: PullDetails,
  { commits, paths }: Comparison,
  latest?: Proposal,
): Promise<void> {
  const { stamp } = pull
  const head = commits.at(-1)?.sha
  const news = stamp
    ? undescribed(stamp, commits).map((one) =>
        one.sha === head && latest ? { ...one, body: latest.body, writeUp: latest.change?.writeUp } : one,
      )
    : []
  if (!stamp || !head || news.length === 0) return
  let text: Text = { visible: withPartsMarked(visiblePart(pull.body)), proof: stamp.proof }
  for (const one of news) text = withCommit(text, one, commits, paths)
  const title = wholePullIn(latest?.change?.writeUp)?.title?.trim()
  await editPull(github, pull, {
    body: restamped(pull.body, text.visible, { ...stamp, proof: text.proof, head, superseded: undefined }),
    ...(title && { title: retitled(pull.title, conventionalTitle({ type: 'fix', title })) }),
  })
}

/** Records in the body that the base passes the pull request's tests without it. */
export function markSuperseded(github: GitHub, pull: PullDetails & OurPull): Promise<void> {
  return editPull(github, pull, {
    body: restamped(pull.body, visiblePart(pull.body), { ...pull.stamp, superseded: true }),
  })
}

/** Our commits after the last one that the body describes. */
export function undescribed({ head }: Stamp, commits: Comparison['commits']): News[] {
  const described = Math.max(
    commits.findIndex(({ sha }) => sha === head),
    0,
  )
  return commits.slice(described + 1).flatMap(({ sha, message }) => {
    const stamp = stampOfCommit(message)
    return stamp ? [{ sha, stamp, body: parseCommitMessage(message) }] : []
  })
}

function withCommit(old: Text, news: News, commits: Comparison['commits'], paths: string[]): Text {
  const { stamp, body, writeUp } = news
  // A merge proves the whole pull request again. Any other commit proves only itself.
  const isMerge = stamp.kind === FOLLOW_UPS.merge
  const proof = isMerge ? stamp.proof : weakerProof(old.proof, stamp.proof)
  const was = (name: PartName): string => readPart(old.visible, name) ?? ''
  const whole = wholePullIn(writeUp)
  const parts: Record<PartName, string> = {
    warnings: md.blocks([
      !isMerge && was('warnings'),
      changedExpectations(body.changedOnBase ?? body.evidence?.changedExpectations),
    ]),
    summary: revisedSummary(was('summary'), news),
    changes: changeList(paths, was('changes'), writeUp),
    proof: isMerge ? verification(proof, body) : proofByCommit(was('proof'), proof, news, commits),
  }
  let visible = withAnswers(old.visible, whole?.answers ?? [])
  for (const [name, markdown] of Object.entries(parts)) visible = withPart(visible, name as PartName, markdown)
  return { visible, proof }
}

/** The old cautions stay unless the model has corrected them, and the commit's own joins them. */
function revisedSummary(markdown: string, { stamp, body, writeUp }: News): string {
  const old = splitCautions(markdown)
  const whole = wholePullIn(writeUp)
  const summary = whole
    ? md.paragraphs(whole.summary)
    : md.blocks([old.summary, stamp.kind !== FOLLOW_UPS.merge && `Since then: ${md.prose(body.summary)}`])
  const standing = whole?.caution === undefined ? old.cautions : [md.prose(clip(whole.caution, CAUTION_CHARS))]
  return withCautions(summary, [...standing, md.prose(body.caution ?? '')])
}

/** One line for each file that the pull request changes now. An old line stays unless the model has replaced it. */
function changeList(paths: string[], old: string, writeUp: WriteUp | undefined): string {
  const kept = old.split('\n').map((line) => line.slice('- '.length))
  const replaced = wholePullIn(writeUp)?.changes ?? []
  const lines = [...replaced.map(changeLine), ...kept, ...(writeUp?.changes ?? []).map(changeLine)]
  return md.bullets(paths.map((path) => lines.find((line) => line.startsWith(`${md.code(path)}: `)) ?? md.code(path)))
}

function proofByCommit(old: string, overall: Proof, news: News, commits: Comparison['commits']): string {
  const before = commits.slice(
    0,
    commits.findIndex(({ sha }) => sha === news.sha),
  )
  const lastMerge = before.findLastIndex(({ message }) => stampOfCommit(message)?.kind === FOLLOW_UPS.merge)
  const [first, ...later] = before.slice(Math.max(lastMerge, 0))
  const untested = later.filter(({ message }) => !stampOfCommit(message)).map(({ sha }) => shortSha(sha))
  const ofCommit = (sha: string, markdown: string): string =>
    markdown
      .replace(/^\*\*Proof: /, `**Commit ${shortSha(sha)}: `)
      .replace('check out this branch', 'check out that commit')
  return md.blocks([
    `**Proof: ${overall}.** That is the weakest proof among the action's commits, which follow.${untested.length > 0 ? ` It did not make or prove ${untested.join(', ')}.` : ''}`,
    ofCommit(first?.sha ?? '', old.replace(OVERALL_PROOF, '')),
    ofCommit(
      news.sha,
      verification(news.stamp.proof, { ...news.body, check: old.includes('Checks: ') ? undefined : news.body.check }),
    ),
  ])
}

function restamped(body: string, visible: string, stamp: Stamp): string {
  const others = (body.match(CLOSING_MARKER) ?? []).filter((line) => !line.startsWith('<!-- aeon-work:'))
  return withMarkers(visible, [...others, stampMarker(stamp)])
}
