import { timed } from '../core/stopwatch.js'
import { clip, oneLine } from '../core/text/text.js'
import { duration } from '../core/time.js'
import type { Checkout } from '../workspace/checkout.js'
import type { ShellResult } from '../workspace/sandbox/shell.js'

const COMMAND_CHARS = 300

/** Runs a command, and logs when it starts and how it ended. */
export async function logged(
  { host: { log } }: Checkout,
  activity: 'setup' | 'checks',
  title: string,
  command: string,
  run: () => Promise<ShellResult>,
): Promise<ShellResult> {
  log.info(`${title} (${clip(oneLine(command), COMMAND_CHARS)}): started.`)
  const start = performance.now()
  const result = await timed(activity, run)
  log.info(
    `${title}: ${result.passed ? 'passed' : `failed with ${result.ending}`} in ${duration(performance.now() - start)}.`,
  )
  return result
}
