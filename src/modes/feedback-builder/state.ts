import { z } from 'zod'
import { citationSchema } from '../../core/citation.js'
import { noAttempts, storedState } from '../../record/state.js'
import { stuckSchema } from '../obstacles.js'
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
  /**
   * Set if the verdict is the builder's or code's, and not the judge's: a hash of the run's options. When those change,
   * the cluster is judged again.
   */
  options: z.string().optional(),
  /** A hash of the `instructions` that it was judged under. */
  instructions: z.string().optional(),
  /** The model gave no verdict that holds, so the note is no question for a reporter. */
  noVerdict: z.boolean().optional(),
  /** Our branch, if GitHub refused its pull request. One that a person opens from it has no marker to find it by. */
  branch: z.string().optional(),
  firstSeen: z.number(),
  members: z.array(memberSchema),
})

/** Reports that the model has grouped, and that still wait for a verdict. */
const groupSchema = z.object({
  repo: z.string(),
  /** The cluster that they join, or the name of the one that they will start. */
  slug: z.string().optional(),
  /** They give the judge nothing to look for, so they go last. */
  vague: z.boolean().optional(),
  keys: z.array(z.string()),
})

export const stateSchema = storedState({
  stuck: stuckSchema,
  /** What earlier versions wrote in place of `stuck`: a hash of each failing source, and of each repo with its cause. */
  failing: z.array(z.string()).optional(),
  clusters: z.array(clusterSchema),
  groups: z.array(groupSchema).optional(),
})

export type ClusterRecord = z.infer<typeof clusterSchema>
export type GroupRecord = z.infer<typeof groupSchema>
export type State = z.infer<typeof stateSchema>

export function emptyState(): State {
  return { ...noAttempts(), clusters: [] }
}
