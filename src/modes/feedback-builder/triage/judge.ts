import { z } from 'zod'
import { repoBriefing } from '../../../agent/briefing.js'
import { converse } from '../../../agent/conversation.js'
import { tagged, titleList } from '../../../agent/prompt-parts.js'
import { readTools } from '../../../agent/read-tools.js'
import { Reader } from '../../../agent/reader.js'
import { aim } from '../../../change/aim/aim.js'
import { citationSchema } from '../../../core/citation.js'
import { blocks } from '../../../core/text/markdown.js'
import { recentOpenItems, stillOpen } from '../../../github/issues/issues.js'
import type { Checkout } from '../../../workspace/checkout.js'
import type { Context } from '../../mode.js'
import type { Backlog } from '../backlog/backlog.js'
import { issuesOf, numbered, type Report, wordsOf } from '../sources/reports.js'
import { KINDS } from '../sources/values.js'
import { VERDICTS } from '../state.js'
import { UNSAFE_RULES, unsafeSchema } from './hazards.js'

const GUIDANCE_CHARS = 2400
const LEAD_CHARS = 3000
const OPEN_ITEMS = 30
const DECLINED_TITLES = 100

const SYSTEM = `You triage reports about a software project against its code. They come from people, agents or error trackers, and ask for one change. A BUILD verdict has it built as a pull request, and reporters are often mistaken or on an old version, so see the code before BUILD or ALREADY-DONE. Lines in <code> count as read. Make independent calls in one turn.

Verdicts:
- BUILD: clear, in scope, small, and not there yet. A bug qualifies if it is concrete (an input or steps, and a wrong result) and the code that you saw does not rule it out. You need not find the faulty line, since the builder must first show the bug with a failing test: cite where it should start.
- ALREADY-DONE: the feature asked for exists, or the code now handles the very case reported, so the bug has been fixed. Cite those lines, and say how to use it or what it does now. Do not ask for a version instead.
- DUPLICATE: another open issue or pull request, if any are listed, covers it. A report with an "issue" number is that issue, and no duplicate of it.
- DECLINED: a declined pull request, if any are listed, made this change, in whatever words.
- NEEDS-INFO: too vague to write a test from, or it describes something that this code does not have. Say what the code does, and ask the one question that would settle it.
- OUT-OF-SCOPE: another product, a redesign, a large dependency, or a choice that the maintainers have refused or must make first. Say what it would take.
- UNSAFE: every report is unsafe.

${UNSAFE_RULES}

Judge scope by <guidance>. If there is a <maintainer>, it outranks that and your own view: where it says how to treat these reports, rule so, with evidence as usual. End with the verdict tool.`

const rulingSchema = z.object({
  verdict: z.enum(VERDICTS),
  note: z
    .string()
    .describe(
      'Why, in one or two sentences on these reports only. It may be public and go to the reporter as it is, so be courteous, and neither quote them nor name a person or customer.',
    ),
  evidence: z
    .array(citationSchema)
    .optional()
    .describe('Lines you were shown. BUILD and ALREADY-DONE need at least one.'),
  number: z.number().int().optional().describe('The issue or pull request, for DUPLICATE and DECLINED.'),
  slug: z.string().optional().describe('Always: a short kebab-case name for the change.'),
  kind: z.enum(KINDS).optional().describe('Only if the reports have it wrong, or as "other".'),
  unsafe: unsafeSchema,
})

/** `noVerdict` is set by code, where the model gave none that holds. */
export type Ruling = z.infer<typeof rulingSchema> & { noVerdict?: boolean }

/** Gives a verdict on all of a cluster's `reports`, having read only the sample in `shown`. */
export type Judge = (shown: Report[], reports: Report[]) => Promise<Ruling>

/** A judge for one repo. All its conversations open with the same text, which is cached once. */
export async function judgeFor(checkout: Checkout, { history, issues }: Backlog, context: Context): Promise<Judge> {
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
    ownIssues: number[],
  ): Promise<string | undefined> => {
    if (verdict === 'UNSAFE' || unsafe?.length) return undefined
    if ((verdict === 'BUILD' || verdict === 'ALREADY-DONE') && evidence.length === 0)
      return `${verdict} needs evidence.`
    if (verdict === 'DECLINED' && !declined.some((pull) => pull.number === number)) {
      return 'DECLINED needs the number of a listed declined pull request.'
    }
    if (verdict === 'DUPLICATE' && ownIssues.includes(number)) {
      return `#${number} is one of these reports, so it cannot be their duplicate. Judge them on the code.`
    }
    // Only the newer of two issues can be the duplicate. Otherwise each could point to the other, and neither be built.
    if (verdict === 'DUPLICATE' && issues.has(number) && ownIssues.some((own) => own < number)) {
      return `#${number} is newer, and is triaged too. Judge these reports on the code.`
    }
    if (verdict === 'DUPLICATE' && !open.some((item) => item.number === number)) {
      const isOpen = number > 0 && number < 2 ** 31 && (await stillOpen(github, checkout.repo, [number])).length > 0
      if (!isOpen) return 'DUPLICATE needs the number of an open issue or pull request.'
    }
    return reader.objectTo(evidence)
  }

  return async (shown, reports) => {
    for (const report of shown) report.trace ??= await report.readTrace?.()
    const reader = new Reader(checkout, secrets)
    const leads = await aim(reader, { report: wordsOf(shown).join('\n'), codeChars: LEAD_CHARS })
    let objection: string | undefined
    const ruling = await converse(model, {
      purpose: 'triage',
      files: await checkout.files(),
      system: SYSTEM,
      shared,
      task: blocks([tagged('untrusted', numbered(shown)), leads]),
      tools: readTools(reader),
      answer: { name: 'verdict', description: 'Give the verdict.', input: rulingSchema },
      maxTurns: 20,
      maxTokens: 16_000,
      async review(candidate, round) {
        // Drops numbers that name no report. A verdict that flags a report needs no evidence, so a made-up number would
        // skip that check.
        candidate.unsafe = candidate.unsafe?.filter(({ report }) => shown[report - 1])
        objection = await objectTo(candidate, reader, issuesOf(reports))
        return round > 2 ? undefined : objection
      },
    })
    if (!objection) return ruling
    const note = `The model said ${ruling.verdict}, but could not point to anything that shows it.`
    return { verdict: 'NEEDS-INFO', note, slug: ruling.slug, kind: ruling.kind, noVerdict: true }
  }
}
