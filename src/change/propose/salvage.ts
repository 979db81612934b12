import { clip } from '../../core/text/text.js'
import type { FileChange } from '../../workspace/diff.js'
import { ABSENT, snapshot } from '../../workspace/diff.js'
import type { Halted } from '../outcome.js'
import { haltOnError, isHalted } from '../outcome.js'
import { MAX_FILES } from '../policy/inspect.js'
import { inspectHandIn } from './hand-in.js'
import type { BuildJob } from './job.js'
import { haltIfBlind } from './job.js'
import type { HandIn } from './prompt.js'
import type { ProvenHandIn } from './proving.js'
import { proveHandIn, publishable } from './proving.js'
import { secondLook } from './second-look.js'

/**
 * For a build that was cut short, as by the cost cap. The model never said that it was done, so the work tree is
 * published only if it earns `red-green`. Otherwise the halt stands, with the work as a patch if the rules allow it.
 */
export async function salvage(job: BuildJob, cutShort: Halted): Promise<ProvenHandIn | Halted> {
  const { request, bench } = job
  const blind = haltIfBlind(request, bench)
  if (blind) return blind
  const diff = await snapshot(bench.checkout, MAX_FILES).catch(() => undefined)
  if (!diff?.files.length) return cutShort
  const verbOf = ({ mode, oldMode }: FileChange): string =>
    mode === ABSENT ? 'Deleted' : oldMode === ABSENT ? 'Added' : 'Changed'
  const handIn: HandIn = {
    outcome: 'done',
    // Proof is strictest for a fix.
    type: 'fix',
    title: 'Untitled',
    summary: 'The model was stopped before it could describe this change.',
    changes: diff.files.map((file) => ({ path: file.path, change: verbOf(file) })),
  }
  const inspected = await inspectHandIn({ ...job, request: { ...request, extra: undefined } }, handIn).catch(
    haltOnError,
  )
  const stopped = { ...cutShort, patchFile: inspected.patchFile }
  // Only the model could say which findings a repair answers.
  if (isHalted(inspected) || request.destination.kind === 'existing-pull') return stopped
  const proven = await proveHandIn(job, inspected)
  const result = isHalted(proven) ? proven : await secondLook(job, proven, false)
  if (isHalted(result) || result.proof !== 'red-green') return stopped
  const title = `Make "${clip(result.evidence?.tests[0]?.name ?? '', 60)}" pass`
  const caveat = publishable(
    job,
    `The build was cut short, so check that nothing is missing or left over. ${cutShort.reason}`,
  )
  return { ...result, writeUp: { ...result.writeUp, title }, caveats: [caveat, ...result.caveats] }
}
