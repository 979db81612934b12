import { documentTool } from '../../../change/propose/document-tool.js'
import type { ChangeRequest, NewPullDestination, Section } from '../../../change/request.js'
import * as md from '../../../core/text/markdown.js'
import { sharesKey } from '../../../record/stamp.js'
import {
  BRANCH_FOLDERS,
  type Brief,
  type Candidate,
  type FeatureContext,
  LABEL,
  MODE,
  type SurveyedRepo,
} from '../work.js'
import { type Announcement, announcementSchema, pastPulls, revivalSchemaFor, TASKS } from './prompts.js'

/** What to ask the pipeline for. */
export async function changeFor(
  surveyed: SurveyedRepo,
  candidate: Candidate,
  brief: Brief,
  context: FeatureContext,
): Promise<[ChangeRequest, NewPullDestination]> {
  const { github, pipeline, secrets, target } = context
  const { repo } = surveyed.history
  const { keys, kind, issue } = candidate
  const left = surveyed.stranded.find(({ stamp }) => sharesKey(stamp.keys, keys))
  // A maintainer who approves a new issue may well have changed their mind about a declined change.
  const past = brief.approved ? '' : pastPulls(await pipeline.history(repo.name, MODE, LABEL), secrets)
  const leads = left ? undefined : await brief.findLeads?.()
  const request: ChangeRequest = {
    work: { mode: MODE, name: keys[0], kind, keys, issue: left ? left.stamp.issue : issue },
    instruction: md.blocks([
      brief.instruction,
      surveyed.note && `The maintainer's note on this repo: ${surveyed.note}`,
      past && TASKS.pastPulls,
    ]),
    evidence: md.blocks([brief.evidence, leads?.evidence, past]),
    cited: leads?.cited,
    selfPicked: brief.selfPicked || candidate.selfPicked,
    openEnded: brief.openEnded,
    extra: target.branch === 'dormant' ? revivalSchemaFor(repo.url) : announcementSchema,
    tools: (write) => [documentTool(github, write)],
  }
  const destination: NewPullDestination = {
    kind: 'new-pull',
    repo: repo.name,
    branch: left?.name ?? BRANCH_FOLDERS[target.branch] + keys[0],
    finishOnly: left !== undefined,
    label: LABEL,
    summaryHeading: 'What',
    sections: (extra) => (extra ? sectionsFor(brief, extra as Announcement) : []),
  }
  return [request, destination]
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
