import { z } from 'zod'
import { citationSchema } from '../../../core/citation.js'
import { countSchema, probeSchema } from './data.js'

/** Claims of these kinds assert a fact, and so get a verdict. */
const FACTS = ['bug', 'security', 'missing-test', 'data-shape', 'unused', 'flaw', 'cosmetic', 'promise'] as const
const OPINIONS = ['design', 'question', 'taste'] as const

const note = (description: string): z.ZodOptional<z.ZodString> => z.string().max(600).optional().describe(description)
const flag = (description: string): z.ZodOptional<z.ZodBoolean> => z.boolean().optional().describe(description)

/** What the model says about one claim. */
export const claimSchema = z.object({
  at: z.number().int().min(1).describe('The line of the comment where the claim starts. For an other_fault, 1.'),
  claim: z.string().min(1).max(300).describe('In your own words. Aim for under 80 characters.'),
  kind: z.enum([...FACTS, ...OPINIONS]),
  other_fault: flag('You found it, and the comment does not make this claim.'),
  same_as: note('The id of the listed thread or refutation that already covers it. Then stop here.'),
  verdict: z.enum(['confirmed', 'latent', 'refuted', 'unclear']).optional(),
  evidence: z.array(citationSchema).max(5).optional().describe('Lines you were shown, the decisive one first.'),
  answer: z
    .string()
    .max(1500)
    .optional()
    .describe(
      'Needed unless same_as. One to three plain sentences, fit to post to the reviewer. Do not say that anything was changed.',
    ),
  fixed_since: flag('Refuted only because a later commit fixed it.'),
  fix: note('The smallest change, in one clause, such as "call assertUser". Leave out if no code should change.'),
  fix_lines: z.number().int().min(0).optional().describe('About how many lines the fix adds: 0 for an edit in place.'),
  reuses: citationSchema.optional().describe('Existing code that the fix should call.'),
  large: flag('The fix needs a new abstraction, flag, interface or file, other than a test.'),
  patches_a_fix: flag('The faulty line was written to answer an earlier review comment.'),
  deliberate: note('The commit, test or document that shows it was meant.'),
  ask_author: note('A question that only the author can answer, and must before the code can be right.'),
  pass: z.enum(['decline', 'defer']).optional().describe('Not worth doing, or work for another pull request.'),
  close_call: note('Why it may be more serious than its kind suggests.'),
  data: probeSchema.optional().describe('For a confirmed data-shape claim: the rows that would show it.'),
})

/** A claim once code has checked it and added what only code can know. */
export const checkedClaimSchema = claimSchema.extend({
  count: countSchema.optional(),
  /** The parent pull request that wrote the faulty line. */
  parent: z.number().optional(),
  /** `same_as` names a refutation, not a thread. */
  refuted_before: z.boolean().optional(),
})

export type Claim = z.infer<typeof claimSchema>
export type CheckedClaim = z.infer<typeof checkedClaimSchema>

export function assertsFact({ kind }: Pick<Claim, 'kind'>): boolean {
  return FACTS.some((fact) => fact === kind)
}

/** All that is left of a verdict that could not be backed. */
export function unclear({ at, claim, kind, evidence }: CheckedClaim, answer: string): CheckedClaim {
  return { at, claim, kind, evidence, verdict: 'unclear', answer }
}
