import * as core from '@actions/core'
import type { RunReport } from '../core/run-report.js'
import type { Secrets } from '../core/secrets/secrets.js'
import * as md from '../core/text/markdown.js'
import { clip } from '../core/text/text.js'

const SUMMARY_LIMIT = 1024 * 1024
const ERRORS_SHOWN = 100

/** `footnotes` are Markdown, and follow the status in the summary's last line. */
export async function writeSummary(report: RunReport, footnotes: string[], secrets: Secrets): Promise<void> {
  if (!process.env.GITHUB_STEP_SUMMARY) return
  const { errors } = report
  const safe = (text: string): string => clip(secrets.redact(text), 1000)
  const problems = errors
    .slice(0, ERRORS_SHOWN)
    .map(({ target, message }) => `${md.code(safe(target))}: ${md.prose(safe(message))}`)
  if (errors.length > ERRORS_SHOWN) problems.push(`${errors.length - ERRORS_SHOWN} more are in the \`errors\` output.`)
  const foot = md.blocks([
    problems.length > 0 && `### Problems\n\n${md.bullets(problems)}`,
    `<sub>${[`Status: ${report.status} (\`${report.code}\`)`, ...footnotes].join(' · ')}</sub>`,
  ])
  // Only `scrub` here: outside text was redacted as it became Markdown, and redacting again could swallow a backtick or
  // a `|` and so break the layout.
  const body = md.fit(secrets.scrub(report.summary), SUMMARY_LIMIT - Buffer.byteLength(foot) - 10)
  await core.summary.addRaw(md.blocks([body, foot]), true).write()
}
