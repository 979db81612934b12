import { z } from 'zod'
import type { Secrets } from '../core/secrets/secrets.js'
import { blocks } from '../core/text/markdown.js'
import { headAndTail } from '../core/text/text.js'
import type { Pull } from '../github/pulls/pull.js'
import type { ChangedFile } from '../github/pulls/read.js'
import { isCode, isTestFile } from '../proof/test-files.js'
import { readPart } from '../record/body-parts.js'
import type { WriteUp } from './proposal.js'
import { answersIn } from './publish/answers.js'
import { visiblePart, withPartsMarked } from './publish/read-body.js'
import type { ChangeRequest } from './request.js'

// The body of a pull request that we opened must stay true, so whoever adds a commit also describes the whole anew.

const DESCRIPTION_CHARS = 5000
const DIFF_CHARS = 12_000
const HUNKS_CITED = 8

const wholeSchema = z
  .object({
    summary: z.string().min(1).describe('What it changes and why, in one to three sentences. Tell no history.'),
    title: z.string().optional().describe('Only if its title is no longer true.'),
    caution: z
      .string()
      .optional()
      .describe('Only if the warning under its summary is no longer all true: what still is, or "" if nothing is.'),
    changes: z
      .array(z.object({ path: z.string(), change: z.string() }))
      .optional()
      .describe('Only the files whose line in its description is no longer true. New files are listed for you.'),
    answers: z
      .array(z.object({ heading: z.string(), text: z.string() }))
      .optional()
      .describe('Only those of its answers to the template that are no longer true, each written anew.'),
  })
  .describe(
    'Needed with done: the whole pull request as it stands after your change, for its description. The fields outside this one describe only your commit.',
  )

export type WholePull = z.infer<typeof wholeSchema>

/** Shows the builder what a pull request changes so far, and the code around that. */
export function aboutDiff(files: ChangedFile[], secrets: Secrets): Pick<ChangeRequest, 'evidence' | 'cited'> {
  const diff = headAndTail(files.map(({ path, patch }) => `${path}\n${patch}`).join('\n'), DIFF_CHARS)
  // Test files are not cited, as `aim` finds them from the code that is.
  const cited = files
    .filter(({ path }) => isCode(path) && !isTestFile(path))
    .flatMap(({ path, patch }) => firstChangedLines(patch).map((line) => ({ path, line })))
  return {
    evidence: diff && `The pull request's diff so far:\n${secrets.cleanPlain(diff)}`,
    cited: cited.slice(0, HUNKS_CITED),
  }
}

/**
 * For a pull request of ours: shows the builder the parts of the description that a model wrote, and asks for them anew.
 * The proof is left out, as it is of earlier commits and the second look must not lean on it.
 */
export function aboutPull(
  { title, body, stamp }: Pull,
  { extra }: ChangeRequest,
  secrets: Secrets,
): Pick<ChangeRequest, 'evidence' | 'extra'> {
  if (!stamp) return {}
  const marked = withPartsMarked(visiblePart(body))
  const description = blocks([
    readPart(marked, 'summary'),
    readPart(marked, 'changes'),
    ...answersIn(marked).map(({ heading, text }) => `Its answer to the template's "${heading}":\n${text}`),
  ])
  return {
    evidence: blocks([
      'The pull request says:',
      secrets.cleanPlain(title),
      headAndTail(secrets.clean(description), DESCRIPTION_CHARS),
    ]),
    extra: (extra ?? z.object({})).extend({ pull: wholeSchema }),
  }
}

export function wholePullIn(writeUp: WriteUp | undefined): WholePull | undefined {
  return z.object({ pull: wholeSchema }).safeParse(writeUp?.extra).data?.pull
}

/** The number of each hunk's first changed line in the new file. A deleted file has none. */
function firstChangedLines(patch: string): number[] {
  return [...patch.matchAll(/^@@ \S+ \+([1-9]\d*)[^\n]*\n((?: [^\n]*\n)*)/gm)].map(
    ([, from, context = '']) => Number(from) + context.split('\n').length - 1,
  )
}
