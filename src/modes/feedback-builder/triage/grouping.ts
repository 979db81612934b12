import { z } from 'zod'
import { converse } from '../../../agent/conversation.js'
import type { Model } from '../../../agent/model.js'
import { tagged } from '../../../agent/prompt-parts.js'
import { remember } from '../../../core/collections.js'
import { blocks } from '../../../core/text/markdown.js'
import { digest, slugify } from '../../../core/text/text.js'
import { numbered, type Report } from '../sources/reports.js'
import { type Hazard, UNSAFE_RULES, unsafeSchema } from './hazards.js'

const FIELD_CHARS = 300

const SYSTEM = `You sort reports about a software project, from people, agents or error trackers. Long fields are shortened here. Each cluster may become one pull request, so reports belong together only when one change would satisfy them all: one likely fault, whatever its symptoms, or one missing capability, however differently they put it. Sharing an endpoint or a feature is not enough.

Name each cluster with a short kebab-case slug in your own words. If a report asks for the same change as a known cluster, use that cluster's slug.

Set vague on a cluster whose reports give a developer nothing to look for or to build: spam, noise, praise, or a bare "it is broken". Those are judged after the rest. A short report that names a behaviour or an error is not vague.

${UNSAFE_RULES}

Answer with the group tool, with every report in exactly one cluster or under unsafe.`

const answerSchema = z.object({
  clusters: z.array(z.object({ slug: z.string(), reports: z.array(z.number().int()), vague: z.boolean().optional() })),
  unsafe: unsafeSchema,
})

interface Grouping {
  /** By slug. */
  groups: Map<string, { reports: Report[]; vague: boolean }>
  unsafe: Map<Report, Hazard>
  /** Those that the model left out, even when told so. */
  unplaced: Report[]
}

/** One call, with no repo: which reports ask for the same change? `known` maps slugs to a line about each. */
export async function groupReports(model: Model, reports: Report[], known: Map<string, string>): Promise<Grouping> {
  const placements = ({ clusters, unsafe = [] }: z.infer<typeof answerSchema>): number[] => [
    ...clusters.flatMap((cluster) => cluster.reports),
    ...unsafe.map(({ report }) => report),
  ]
  const answer = await converse(model, {
    purpose: 'grouping',
    files: [],
    system: SYSTEM,
    shared: '',
    task: tagged(
      'untrusted',
      blocks([
        `Known clusters:\n${[...known].map(([slug, about]) => `${slug}: ${about}`).join('\n') || 'none'}`,
        `Reports:\n${numbered(reports, FIELD_CHARS)}`,
      ]),
    ),
    tools: [],
    answer: { name: 'group', description: 'Place every report.', input: answerSchema },
    maxTurns: 5,
    maxTokens: 32_000,
    async review(candidate, round) {
      const placed = Map.groupBy(placements(candidate), (number) => number)
      const wrong = reports.flatMap((_, index) => (placed.get(index + 1)?.length === 1 ? [] : [index + 1]))
      if (wrong.length === 0 || round > 2) return undefined
      return `These reports are missing or placed twice: ${wrong.join(', ')}. Send the whole answer again.`
    },
  })
  const hazards = new Map(answer.unsafe?.map(({ report, reason }) => [report, reason]))
  const clusters = new Map(answer.clusters.flatMap((cluster) => cluster.reports.map((number) => [number, cluster])))
  const grouping: Grouping = { groups: new Map(), unsafe: new Map(), unplaced: [] }
  for (const [index, report] of reports.entries()) {
    const hazard = hazards.get(index + 1)
    const cluster = clusters.get(index + 1)
    if (hazard) grouping.unsafe.set(report, hazard)
    else if (!cluster) grouping.unplaced.push(report)
    else {
      const { slug: named, vague = false } = cluster
      const slug = known.has(named) ? named : slugify(named) || `feedback-${digest(named)}`
      remember(grouping.groups, slug, () => ({ reports: [], vague })).reports.push(report)
    }
  }
  return grouping
}
