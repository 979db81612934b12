import { z } from 'zod'
import { citationSchema } from '../../core/citation.js'
import { noAttempts, storedState } from '../../record/state.js'
import { KINDS } from './sources/values.js'

// A stored format: later versions must go on reading what this one writes. It never holds a report's text.

export const VERDICTS = [
  'BUILD',
  'ALREADY-DONE',
  'DUPLICATE',
  'NEEDS-INFO',
  'OUT-OF-SCOPE',
  'UNSAFE',
  'DECLINED',
] as const
export type Verdict = (typeof VERDICTS)[number]

const memberSchema = z.object({
  key: z.string(),
  /** A hash of the source's name. */
  source: z.string(),
  count: z.number(),
  /** Its count when the cluster's verdict was given. Absent when it joined later. */
  judgedCount: z.number().optional(),
  /** A hash of the text that the judge read. Only a report that has one reaches the builder. */
  judgedHash: z.string().optional(),
  /** The id of the event whose stack trace the judge read. The builder gets the same one. */
  judgedTrace: z.string().optional(),
  /** Its count when its pull request was first seen merged. */
  countAtMerge: z.number().optional(),
  /** When its source stopped serving it. A "last seen" time would make every idle run save the state. */
  missingSince: z.number().optional(),
})

const clusterSchema = z.object({
  repo: z.string(),
  slug: z.string(),
  kind: z.enum(KINDS),
  verdict: z.enum(VERDICTS),
  note: z.string(),
  evidence: z.array(citationSchema),
  /** The commit that the evidence was read at. */
  sha: z.string().optional(),
  /** The issue or pull request that a `DUPLICATE` or `DECLINED` verdict rests on. */
  restsOn: z.number().optional(),
  /** For a verdict that came of an attempt and not from the judge: a hash of the options, with which it lapses. */
  options: z.string().optional(),
  /** A hash of the `instructions` that it was judged under. */
  instructions: z.string().optional(),
  /** The model gave no verdict that holds, so the note is no question for a reporter. */
  noVerdict: z.boolean().optional(),
  /** The branch of a refused pull request, which a person may open one from, with no marker. */
  branch: z.string().optional(),
  firstSeen: z.number(),
  members: z.array(memberSchema),
})

export const stateSchema = storedState({
  /** Hashes of the sources that failed last time, so that only a new failure notifies. */
  failing: z.array(z.string()),
  clusters: z.array(clusterSchema),
})

export type ClusterRecord = z.infer<typeof clusterSchema>
export type State = z.infer<typeof stateSchema>

export function emptyState(): State {
  return { ...noAttempts(), failing: [], clusters: [] }
}
