import { z } from 'zod'
import { citedCode, repoBriefing } from '../../../agent/briefing.js'
import { converse } from '../../../agent/conversation.js'
import { tagged, titleList } from '../../../agent/prompt-parts.js'
import { readTools } from '../../../agent/read-tools.js'
import { Reader } from '../../../agent/reader.js'
import { citationSchema } from '../../../core/citation.js'
import { blocks } from '../../../core/text/markdown.js'
import { recentOpenItems, stillOpen } from '../../../github/issues/issues.js'
import type { History } from '../../../github/pulls/history.js'
import type { Checkout } from '../../../workspace/checkout.js'
import type { Context } from '../../mode.js'
import { KINDS } from '../sources/fields.js'
import { numbered, type Report } from '../sources/reports.js'
import { VERDICTS } from '../state.js'
import { UNSAFE_RULES, unsafeSchema } from './hazards.js'
import { findLeads } from './leads.js'

const GUIDANCE_CHARS = 2400
const LEAD_CHARS = 2400
const OPEN_ITEMS = 30
const DECLINED_TITLES = 100

const SYSTEM = `You triage reports that AI agents filed about a service, against its code. These reports ask for one change. A BUILD verdict has it built as a pull request, and agents are often mistaken, so see the code before BUILD or ALREADY-DONE. Lines in <code> count as read. Make independent calls in one turn.

Verdicts:
- BUILD: clear, in scope, small, and not there yet. For a bug, you found the line that gives the reported result.
- ALREADY-DONE: the feature asked for exists. Say how to call it.
- DUPLICATE: an open issue or pull request, if any are listed, covers it.
- DECLINED: a declined pull request, if any are listed, made this change, in whatever words.
- NEEDS-INFO: too vague, or the code does not have that fault. Say what is missing, or what the code does.
- OUT-OF-SCOPE: another product, a redesign or a large dependency. Say what it would take.
- UNSAFE: every report is unsafe.

${UNSAFE_RULES}

Judge scope by <guidance>, and by <maintainer> if there is one. End with the verdict tool.`

const rulingSchema = z.object({
  verdict: z.enum(VERDICTS),
  note: z
    .string()
    .describe('Why, in one or two sentences on these reports only. It may be public, so do not quote them.'),
  evidence: z
    .array(citationSchema)
    .optional()
    .describe('Lines you were shown. BUILD and ALREADY-DONE need at least one.'),
  number: z.number().int().optional().describe('The issue or pull request, for DUPLICATE and DECLINED.'),
  slug: z.string().optional().describe('Always: a short kebab-case name for the change.'),
  kind: z.enum(KINDS).optional().describe('Only if the reports have it wrong.'),
  unsafe: unsafeSchema,
})

export type Ruling = z.infer<typeof rulingSchema>

export type Judge = (reports: Report[]) => Promise<Ruling>

/** A judge for one repo. All its conversations open with the same text, which is cached once. */
export async function judgeFor(checkout: Checkout, history: History, context: Context): Promise<Judge> {
  const { github, model, secrets, instructions } = context
  const [briefing, open] = await Promise.all([
    repoBriefing(checkout, checkout.sha, GUIDANCE_CHARS),
    recentOpenItems(github, checkout.repo, OPEN_ITEMS),
  ])
  const declined = history.pulls.filter(({ state }) => state === 'declined')
  const tracker = blocks([
    titleList('Open issues and pull requests:', open, secrets),
    titleList('Declined pull requests:', declined.slice(0, DECLINED_TITLES), secrets),
  ])
  const shared = blocks([briefing, tagged('maintainer', instructions), tagged('untrusted', tracker)])

  const objectTo = async (
    { verdict, evidence = [], number = 0, unsafe }: Ruling,
    reader: Reader,
  ): Promise<string | undefined> => {
    if (verdict === 'UNSAFE' || unsafe?.length) return undefined
    if ((verdict === 'BUILD' || verdict === 'ALREADY-DONE') && evidence.length === 0)
      return `${verdict} needs evidence.`
    if (verdict === 'DECLINED' && !declined.some((pull) => pull.number === number)) {
      return 'DECLINED needs the number of a listed declined pull request.'
    }
    if (verdict === 'DUPLICATE' && !open.some((item) => item.number === number)) {
      const isOpen = number > 0 && number < 2 ** 31 && (await stillOpen(github, checkout.repo, [number])).length > 0
      if (!isOpen) return 'DUPLICATE needs the number of an open issue or pull request.'
    }
    return reader.objectTo(evidence)
  }

  return async (reports) => {
    const reader = new Reader(checkout, secrets)
    const leads = await citedCode(reader, await findLeads(reader, reports), LEAD_CHARS)
    let objection: string | undefined
    const ruling = await converse(model, {
      purpose: 'triage',
      files: await checkout.files(),
      system: SYSTEM,
      shared,
      task: blocks([tagged('untrusted', numbered(reports)), leads]),
      tools: readTools(reader),
      answer: { name: 'verdict', description: 'Give the verdict.', input: rulingSchema },
      maxTurns: 20,
      maxTokens: 16_000,
      async review(candidate, round) {
        objection = await objectTo(candidate, reader)
        return round > 2 ? undefined : objection
      },
    })
    if (!objection) return ruling
    const note = `The model said ${ruling.verdict}, but could not point to anything that shows it.`
    return { verdict: 'NEEDS-INFO', note, slug: ruling.slug, kind: ruling.kind }
  }
}
