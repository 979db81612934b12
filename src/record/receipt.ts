import { z } from 'zod'
import { Problem } from '../core/errors.js'
import { type Repo, sameName } from '../core/repo.js'
import { stripInvisible } from '../core/text/hidden.js'
import { defuseCommands, defuseMarkers } from '../core/text/inert.js'
import { oneLine } from '../core/text/text.js'
import { marker, readMarker } from './markers.js'

// The text of the `review` output and input: a line for each finding, such as `- [ISSUE] …`, and then the receipt. That
// is a marker which counts the findings, and names the pull request and the commit that were reviewed.

export interface Finding {
  severity: 'critical' | 'issue'
  text: string
  /** What a failed check printed. */
  log?: string
}

/** The pull request and the head commit that a review is about. */
export interface Reviewed {
  repo: Repo
  number: number
  sha: string
}

const FINDING = /^[ \t]*- \[(CRITICAL|ISSUE)\] +(\S.*(?:\n[ \t]+(?!- \[|<!--)\S.*)*)/gm
const LOG_LABEL = ' Log excerpt: '
const RECEIPT_OPENING = /<!--\s*aeon-review:/g

const receiptSchema = z.object({
  schema: z.literal(1),
  target: z.string(),
  sha: z.string().regex(/^[\da-f]{40}$/),
  verdict: z.enum(['blocked', 'discussion-needed', 'approve-ready']),
  critical: z.number().int().min(0),
  issues: z.number().int().min(0),
})

type Receipt = z.infer<typeof receiptSchema>

/** A finding may hold outside text, so each is flattened to one line in which no receipt can be forged. */
export function writeReview(reviewed: Reviewed, findings: Finding[]): string {
  return [...findings.map(findingLine), marker('review', receiptFor(reviewed, findings))].join('\n')
}

export function findingLine({ severity, text, log }: Finding): string {
  const safe = defuseCommands(defuseMarkers(oneLine(stripInvisible(log ? text + LOG_LABEL + log : text))))
  return `- [${severity.toUpperCase()}] ${safe || '(no text)'}`
}

/** The findings of a review. Throws a `Problem` unless its receipt matches both those findings and `expected`. */
export function readReview(review: string, expected: Reviewed): Finding[] {
  const text = review.replace(/\r\n?/g, '\n')
  const receipts = text.match(RECEIPT_OPENING)?.length ?? 0
  if (receipts !== 1) throw new Problem(`The review has ${receipts || 'no'} receipts, and needs exactly one.`)
  const given = readMarker(text.replace(/^[ \t]+/gm, ''), 'review', receiptSchema)
  if (!given) {
    throw new Problem(
      "The review's receipt cannot be read. It has to fill one line, and hold schema 1, target, sha, verdict, critical and issues.",
    )
  }
  const findings = [...text.matchAll(FINDING)].map(([, severity, line = '']): Finding => {
    const [finding = '', ...log] = oneLine(line).split(LOG_LABEL)
    return {
      severity: severity === 'CRITICAL' ? 'critical' : 'issue',
      text: finding,
      ...(log.length > 0 && { log: log.join(LOG_LABEL) }),
    }
  })
  const mismatch = disagreement(given, receiptFor(expected, findings))
  if (mismatch) throw new Problem(`The review's receipt ${mismatch}.`)
  return findings
}

function receiptFor({ repo, number, sha }: Reviewed, findings: Finding[]): Receipt {
  const critical = findings.filter(({ severity }) => severity === 'critical').length
  const issues = findings.length - critical
  const verdict = critical > 0 ? 'blocked' : issues > 0 ? 'discussion-needed' : 'approve-ready'
  return { schema: 1, target: `${repo}#${number}`, sha, verdict, critical, issues }
}

function disagreement(given: Receipt, due: Receipt): string | undefined {
  const counts = ({ critical, issues }: Receipt): string => `${critical} CRITICAL and ${issues} ISSUE`
  if (!sameName(given.target, due.target)) return `is for ${given.target}, not ${due.target}`
  if (given.sha !== due.sha) return `is for commit ${given.sha}, not ${due.sha}`
  if (counts(given) !== counts(due)) return `counts ${counts(given)} findings, but the review lists ${counts(due)}`
  if (given.verdict !== due.verdict) return `says ${given.verdict}, but its findings mean ${due.verdict}`
  return undefined
}
