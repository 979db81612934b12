import type { Proposal, Section } from '../../../change/proposal.js'
import type { ChangeRequest } from '../../../change/request.js'
import * as md from '../../../core/text/markdown.js'
import { sharesKey } from '../../../record/stamp.js'
import { BRANCH_FOLDERS, LABEL, MODE } from '../names.js'
import type { Brief, Candidate, FeatureContext, SurveyedRepo } from '../work.js'
import { type Announcement, announcementSchema, pastPulls, revivalSchemaFor, TASKS } from './prompts.js'

/** What to ask the pipeline for. */
export async function requestFor(
  surveyed: SurveyedRepo,
  candidate: Candidate,
  brief: Brief,
  context: FeatureContext,
): Promise<ChangeRequest> {
  const { pipeline, secrets, target } = context
  const { repo } = surveyed.history
  const { keys, kind, issue } = candidate
  const left = surveyed.stranded.find(({ stamp }) => sharesKey(stamp.keys, keys))
  // An approved issue is not shown our past pull requests, as the maintainer may now want a change that they once
  // declined.
  const past = brief.approved ? '' : pastPulls(await pipeline.history(repo.name, MODE, LABEL), secrets)
  const leads = left ? undefined : await brief.findLeads?.()
  return {
    work: { mode: MODE, name: keys[0], kind, keys, issue: left ? left.stamp.issue : issue },
    instruction: md.blocks([
      brief.instruction,
      surveyed.note && `The maintainer's note on this repo: ${surveyed.note}`,
      past && TASKS.pastPulls,
    ]),
    evidence: md.blocks([brief.evidence, leads?.evidence, past]),
    report: brief.report,
    cited: leads?.cited,
    selfPicked: brief.selfPicked || candidate.selfPicked,
    openEnded: brief.openEnded,
    extra: target.strategy === 'dormant' ? revivalSchemaFor(repo.url) : announcementSchema,
    standardDocuments: true,
    destination: {
      kind: 'new-pull',
      repo: repo.name,
      branch: left?.name ?? BRANCH_FOLDERS[target.strategy] + keys[0],
      finishOnly: left !== undefined,
      label: LABEL,
    },
  }
}

/**
 * Adds the "Why" section to the pull request. A branch that an earlier run built has no announcement, and so gets none.
 */
export function withReasons(proposal: Proposal, brief: Brief): Proposal {
  const announcement = proposal.change?.writeUp.extra as Announcement | undefined
  const sections = announcement ? sectionsFor(brief, announcement) : []
  return { ...proposal, body: { ...proposal.body, heading: 'What', sections } }
}

function sectionsFor({ why }: Brief, announcement: Announcement): Section[] {
  return [
    { heading: 'Why', body: md.blocks([why, md.paragraphs(announcement.why)]) },
    { heading: 'Suggested settings', body: suggestions(announcement) },
  ].filter(({ body }) => body)
}

export function suggestions({ description, topics = [] }: Announcement): string {
  return md.bullets([
    ...(description ? [`Description: ${md.text(description)}`] : []),
    ...(topics.length > 0 ? [`Topics: ${topics.map(md.code).join(', ')}`] : []),
  ])
}
