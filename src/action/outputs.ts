import { writeFile } from 'node:fs/promises'
import { join } from 'node:path'
import * as core from '@actions/core'
import { remember } from '../core/collections.js'
import { defuseCommands } from '../core/inert.js'
import type { Log } from '../core/log.js'
import * as md from '../core/markdown.js'
import { MODE_OUTPUTS, type Report } from '../core/report.js'
import type { Secrets } from '../core/secrets.js'
import { clip, count, mapStrings } from '../core/text.js'

/** Linux refuses to start a process with a longer variable, so a later step could not put the output in `env:`. */
const OUTPUT_LIMIT = 120_000
const SUMMARY_LIMIT = 1024 * 1024
const ERRORS_SHOWN = 100

export interface Ending {
  report: Report
  costUsd: number
  /** Lines of Markdown for the foot of the summary. */
  footnotes: string[]
  /** Where files for later steps go. */
  folder: string
}

export async function writeOutputs({ report, costUsd, folder }: Ending, secrets: Secrets, log: Log): Promise<void> {
  const result = redactedJson(report.result, secrets)
  const resultFile = join(folder, 'result.json')
  await writeFile(resultFile, result)
  const tooLong = Buffer.byteLength(result) > OUTPUT_LIMIT
  if (tooLong)
    log.warning(`The result is over ${count(OUTPUT_LIMIT, 'byte')}, so "result" is empty. Read "result-file".`)
  const outputs = {
    status: report.status,
    code: report.code,
    result: tooLong ? '' : result,
    'result-file': resultFile,
    errors: redactedJson(report.errors, secrets),
    notify: report.notify ?? false,
    message: clip(defuseCommands(secrets.redact(report.message ?? '')), OUTPUT_LIMIT / 3),
    'cost-usd': Number(costUsd.toFixed(4)),
    ...Object.fromEntries(MODE_OUTPUTS.map((name) => [name, secrets.scrub(String(report.outputs?.[name] ?? ''))])),
  }
  for (const [name, value] of Object.entries(outputs)) core.setOutput(name, value)
}

export async function writeSummary({ report, footnotes }: Ending, secrets: Secrets): Promise<void> {
  if (!process.env.GITHUB_STEP_SUMMARY) return
  const errors = mapStrings(report.errors, (text) => clip(secrets.redact(text), 1000))
  const problems = errors
    .slice(0, ERRORS_SHOWN)
    .map(({ target, message }) => `${md.code(target)}: ${md.prose(message)}`)
  if (errors.length > ERRORS_SHOWN) problems.push(`${errors.length - ERRORS_SHOWN} more are in the \`errors\` output.`)
  const foot = md.blocks([
    problems.length > 0 && `### Problems\n\n${md.bullets(problems)}`,
    `<sub>${[`Status: ${report.status} (\`${report.code}\`)`, ...footnotes].join(' · ')}</sub>`,
  ])
  // Outside text was redacted as it became Markdown. A second pass could take a backtick or a table cell with it.
  const body = md.fit(secrets.scrub(report.summary), SUMMARY_LIMIT - Buffer.byteLength(foot) - 10)
  await core.summary.addRaw(md.blocks([body, foot]), true).write()
}

/** A result can have tens of thousands of rows, so it is not copied, and a string that repeats is redacted once. */
function redactedJson(data: unknown, secrets: Secrets): string {
  const seen = new Map<string, string>()
  return JSON.stringify(data, (_, value: unknown) =>
    typeof value === 'string' ? remember(seen, value, () => secrets.redact(value)) : value,
  )
}
