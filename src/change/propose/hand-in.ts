import { stringsIn } from '../../core/json.js'
import { clip } from '../../core/text/text.js'
import { prove } from '../../proof/prove.js'
import { explainRedBase } from '../../proof/workbench.js'
import type { Proof } from '../../record/stamp.js'
import type { Diff } from '../../workspace/diff.js'
import type { Halted } from '../outcome.js'
import { halt, isHalted } from '../outcome.js'
import { inspect } from '../policy/inspect.js'
import type { WriteUp } from '../proposal.js'
import type { BuildJob } from './job.js'
import type { HandIn } from './prompt.js'

/** A change that the diff rules allow, with a complete account of it. */
interface InspectedHandIn {
  diff: Diff
  writeUp: WriteUp
  caveats: string[]
  mustReproduce: boolean
}

export interface ProvenHandIn extends InspectedHandIn {
  proof: Proof
  failingOutput: string | undefined
}

export async function inspectHandIn(job: BuildJob, handIn: HandIn): Promise<InspectedHandIn | Halted> {
  const { request, bench, policy, confidential, model } = job
  const wording = stringsIn(handIn).join('\n')
  const inspected = await inspect(bench.checkout, { policy, secrets: model.secrets, confidential, wording })
  if (isHalted(inspected)) return inspected
  const { diff, flags, hasTests } = inspected
  const { title = '', summary, changes = [], template = [], extra, no_test_reason: noTestReason } = handIn
  const type = request.type ?? handIn.type ?? 'feat'
  const mustReproduce = request.reproduce ?? type === 'fix'
  const paths = diff.files.map(({ path }) => path)
  const unlisted = paths.filter((path) => !changes.some((change) => change.path.replace(/^\.\//, '') === path))
  const untested = mustReproduce && bench.commands.check !== undefined && !hasTests
  const gaps = [
    !title.trim() && 'It has no title.',
    request.extra && extra === undefined && 'It has no extra.',
    // Running tests in the shell can leave files behind, and only the model knows which ones it meant.
    unlisted.length > 0 &&
      `These files differ but are not in changes: ${unlisted.join(', ')}. List them, or undo them.`,
    untested && !noTestReason && 'A fix needs a test that fails without it, or a no_test_reason.',
  ].filter(Boolean)
  if (gaps.length > 0) return halt('refused', `The hand-in is incomplete. ${gaps.join(' ')}`)
  const made = changes.filter(({ path }) => paths.includes(path.replace(/^\.\//, '')))
  return {
    diff,
    writeUp: { type, title, summary: clip(summary, 2000), changes: made, template, extra },
    caveats: [...flags, ...(untested ? [`No test shows the fault: ${clip(noTestReason ?? '', 500)}`] : [])],
    mustReproduce,
  }
}

export async function proveHandIn(job: BuildJob, inspected: InspectedHandIn): Promise<ProvenHandIn | Halted> {
  const { bench, confidential, model } = job
  const { failingRun, ...decision } = await prove(bench, inspected.diff, inspected.mustReproduce)
  if ('shortfall' in decision) {
    if (decision.shortfall === 'not-reproduced') {
      return halt('not-reproduced', 'Not reproduced: the new test passes without any fix.')
    }
    await bench.restorePoint.restore(inspected.diff.tree)
    const reason = `The checks (\`${bench.commands.check}\`) pass on the base, but fail on the change with ${failingRun?.ending}.`
    return halt('checks-failed', reason, { output: failingRun?.output })
  }
  const { proof } = decision
  const caveats = [
    ...inspected.caveats,
    ...(bench.baseline && bench.commands.lintOnly
      ? ['The checks run no tests. If the repo has some, set check-command.']
      : []),
    ...(proof === 'base-red' ? [model.secrets.redact(explainRedBase(bench))] : []),
  ]
  // The output of tests that were written from a private report may spell that report out.
  const showable = failingRun && confidential.repeatedIn(failingRun.output).length === 0
  return { ...inspected, proof, caveats, failingOutput: showable ? model.secrets.redact(failingRun.output) : undefined }
}
