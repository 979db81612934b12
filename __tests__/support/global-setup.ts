import { chmodSync, mkdtempSync, rmSync } from 'node:fs'
import { tmpdir } from 'node:os'
import { delimiter, dirname, join } from 'node:path'
import { obtainBubblewrap } from '../../src/workspace/sandbox/bubblewrap.js'

/** On a machine without bubblewrap, fetches it once for all the tests, where each run would fetch its own. */
export default async function setup() {
  const scratch = mkdtempSync(join(tmpdir(), 'feedback-action-tests-'))
  const bwrap = await obtainBubblewrap({
    env: process.env,
    scratch,
    log: console,
    signal: new AbortController().signal,
  })
  if (bwrap.startsWith(scratch)) {
    // Some tests run the action as another user.
    for (let folder = dirname(bwrap); folder.startsWith(scratch); folder = dirname(folder)) chmodSync(folder, 0o755)
    process.env.PATH = `${process.env.PATH}${delimiter}${dirname(bwrap)}`
  }
  return () => rmSync(scratch, { recursive: true, force: true })
}
