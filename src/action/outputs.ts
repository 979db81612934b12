import { writeFile } from 'node:fs/promises'
import { join } from 'node:path'
import * as core from '@actions/core'
import { remember } from '../core/collections.js'
import type { Log } from '../core/log.js'
import { MODE_OUTPUTS, type RunReport } from '../core/run-report.js'
import type { Secrets } from '../core/secrets/secrets.js'
import { defuseCommands } from '../core/text/inert.js'
import { clip, count } from '../core/text/text.js'

/** A later step may put an output in `env:`, and Linux starts no process that has a variable over 128 KiB. */
const OUTPUT_LIMIT = 120_000

/** `folder` is where files for later steps go. */
export async function writeOutputs(
  report: RunReport,
  { costUsd, transcriptFile }: { costUsd: number; transcriptFile: string | undefined },
  folder: string,
  secrets: Secrets,
  log: Log,
): Promise<void> {
  const result = redactedJson(report.result, secrets)
  const resultFile = join(folder, 'result.json')
  await writeFile(resultFile, report.fileResult ? redactedJson(report.fileResult, secrets) : result)
  const fits = (json: string): boolean => Buffer.byteLength(json) <= OUTPUT_LIMIT
  const shown = fits(result) || !report.shortResult ? result : redactedJson(report.shortResult, secrets)
  if (!fits(shown))
    log.warning(`The result is over ${count(OUTPUT_LIMIT, 'byte')}, so "result" is empty. Read "result-file".`)
  const outputs = {
    status: report.status,
    code: report.code,
    result: fits(shown) ? shown : '',
    'result-file': resultFile,
    errors: redactedJson(
      report.errors.map(({ target, message }) => ({ target, message })),
      secrets,
    ),
    notify: report.notify ?? false,
    message: clip(defuseCommands(secrets.redact(report.message ?? '')), OUTPUT_LIMIT / 3),
    'transcript-file': transcriptFile ?? '',
    'cost-usd': Number(costUsd.toFixed(4)),
    ...Object.fromEntries(MODE_OUTPUTS.map((name) => [name, secrets.scrub(String(report.outputs?.[name] ?? ''))])),
  }
  for (const [name, value] of Object.entries(outputs)) core.setOutput(name, value)
}

/** A result can have tens of thousands of rows, so it is not copied, and a string that repeats is redacted once. */
function redactedJson(data: unknown, secrets: Secrets): string {
  const seen = new Map<string, string>()
  return JSON.stringify(data, (_, value: unknown) =>
    typeof value === 'string' ? remember(seen, value, () => secrets.redact(value)) : value,
  )
}
