import { z } from 'zod'
import type { Secrets } from '../core/secrets/secrets.js'
import { headAndTail } from '../core/text/text.js'
import type { Pull } from '../github/pulls/pull.js'
import type { WriteUp } from './proposal.js'
import type { ChangeRequest } from './request.js'

// The body of a pull request that we opened must stay true, so whoever adds a commit also describes the whole anew.

const DESCRIPTION_CHARS = 5000

const wholeSchema = z
  .object({
    summary: z.string().min(1).describe('What it changes and why, in one to three sentences. Tell no history.'),
    title: z.string().optional().describe('Only if its title is no longer true.'),
    changes: z
      .array(z.object({ path: z.string(), change: z.string() }))
      .optional()
      .describe('Only the files whose line in its description is no longer true.'),
  })
  .describe('Needed with done: the whole pull request as it stands after your change, for its description.')

export type WholePull = z.infer<typeof wholeSchema>

/** For a pull request of ours: shows the builder what it says, and asks for its new description. */
export function aboutPull(
  { title, body, stamp }: Pull,
  { extra }: ChangeRequest,
  secrets: Secrets,
): Pick<ChangeRequest, 'evidence' | 'extra'> {
  if (!stamp) return {}
  const description = headAndTail(
    secrets
      .clean(body)
      .replace(/\n{3,}/g, '\n\n')
      .trim(),
    DESCRIPTION_CHARS,
  )
  return {
    evidence: `The pull request says:\n\n${secrets.cleanPlain(title)}\n\n${description}`,
    extra: (extra ?? z.object({})).extend({ pull: wholeSchema }),
  }
}

export function wholePullIn(writeUp: WriteUp | undefined): WholePull | undefined {
  return z.object({ pull: wholeSchema }).safeParse(writeUp?.extra).data?.pull
}
