import { z } from 'zod'
import { digest } from '../core/text/text.js'
import { readMarker } from './markers.js'
import type { RunOptions } from './run-options.js'

// Readers of what version 1 stored and later versions no longer write. It kept attempts in five ways.

const tallySchema = z.object({ print: z.string(), tries: z.number() })
const list = <T extends z.ZodType>(item: T): z.ZodDefault<z.ZodArray<T>> => z.array(item).default([])

/** The fields that have changed, in the state of any mode. The others pass through. */
const stateSchema = z.looseObject({
  version: z.literal(1),
  // feedback-builder
  clusters: list(
    z.looseObject({
      repo: z.string(),
      slug: z.string(),
      failures: z.array(z.string()),
      triedWith: z.string().optional(),
      members: z.array(z.looseObject({})),
    }),
  ),
  setbacks: list(z.string()),
  // feature
  tallies: list(tallySchema.extend({ id: z.string() })),
  // pr-feedback
  judgements: list(z.looseObject({})),
  unanswered: list(z.object({ attempt: z.string(), reason: z.string() })),
  fruitless: z
    .object({ attempt: z.string(), reason: z.string(), failed: z.boolean(), terms: z.string().default('') })
    .optional(),
})

/**
 * Turns a state of version 1 into version 2, and returns anything else as it is. Each `work` name made here must match
 * the name that its mode gives that work today.
 */
export function upgradeVersion1(stored: unknown): unknown {
  const old = stateSchema.safeParse(stored).data
  if (!old) return stored
  const { clusters, setbacks, tallies, judgements, unanswered, fruitless } = old
  const failedBuilds = clusters.filter(({ failures }) => failures.length > 0)
  return {
    ...old,
    version: 2,
    attempts: [
      ...failedBuilds.map(({ repo, slug, failures, triedWith }) => ({
        work: `build-${digest(repo, slug)}`,
        options: triedWith,
        count: failures.length,
        reason: failures.at(-1),
      })),
      ...setbacks.map((key) => ({ work: `triage-${key}`, count: 1 })),
      ...tallies.map(({ id, print, tries }) => ({ work: `${id}-${print}`, count: tries })),
      ...unanswered.map(({ attempt, reason }) => ({ work: attempt, count: 1, reason })),
      ...(fruitless ? [fruitless] : []).map(({ attempt, terms, reason, failed }) => ({
        work: `${attempt}-${terms}`,
        count: 1,
        answered: !failed,
        reason,
      })),
    ],
    clusters: clusters.map((cluster) => ({
      ...cluster,
      members: cluster.members.map((member) => ({ ...member, judgedHash: member.vetted })),
    })),
    judgements: judgements.map((judgement) => ({
      ...judgement,
      commentHash: judgement.words,
      contextHash: judgement.setting,
      codeHash: judgement.code,
    })),
  }
}

/** Reads our comment on an issue. Version 1 had no marker for the question, so it is taken from the `> ` quotation. */
export function readIssueCommentOfVersion1(
  body: string,
): { attempt: { work: string; count: number }; question: string | undefined } | undefined {
  const tally = readMarker(body, 'tries', tallySchema)
  return tally && { attempt: { work: tally.print, count: tally.tries }, question: /^> (.+)/m.exec(body)?.[1] }
}

const BUILD_OPTIONS = ['setupCommand', 'checkCommand', 'allowedPaths', 'protectedPaths', 'sandbox', 'baseBranch']

/** The hash of the options that feedback-builder stored with a failed build, as `triedWith`. */
export function optionsHashOfVersion1(options: RunOptions): string {
  return digest(JSON.stringify([...BUILD_OPTIONS, 'instructions'].map((name) => options[name])))
}

/** How pr-feedback named a review item that got no verdict. */
export function itemNameOfVersion1(parts: string[], options: RunOptions): string {
  return digest(...parts, modelHash(options))
}

/** How pr-feedback named a repair, with and without a hash of the reviewers' comments. */
export function repairNamesOfVersion1(parts: string[], commentHashes: string[], options: RunOptions): string[] {
  const names = [...BUILD_OPTIONS, 'draft', 'labels', 'reviewers', 'correlationId', 'instructions', 'dryRun']
  const repair = digest(...parts, JSON.stringify(Object.fromEntries(names.map((name) => [name, options[name]]))))
  return [`${repair}-${digest(modelHash(options), ...commentHashes)}`, `${repair}-`]
}

function modelHash({ model, effort = '', maxCostUsd }: RunOptions): string {
  return digest(...[model, effort, maxCostUsd].map(String))
}
