import { remember } from '../../core/collections.js'
import { mapStrings } from '../../core/json.js'
import { stripInvisible } from '../../core/text/hidden.js'
import { count } from '../../core/text/text.js'
import { outputBesideTests } from '../../proof/check-run.js'
import type { Evidence } from '../../proof/evidence.js'
import { evidenceOf } from '../../proof/evidence.js'
import { prove } from '../../proof/prove.js'
import { explainFailedSetup } from '../../proof/setup/causes.js'
import { checkLine } from '../../proof/toolchains/project.js'
import { adviceOnBlindBase, explainBlindBase, explainShortfall, whyNoRed } from '../../proof/wording.js'
import type { Proof } from '../../record/stamp.js'
import { PROOF_MEANINGS } from '../../record/stamp.js'
import type { Halted } from '../outcome.js'
import { halt, haltOnError } from '../outcome.js'
import { privateNamesIn } from '../policy/private-text.js'
import { expectationsCaveat } from '../proposal.js'
import type { InspectedHandIn } from './hand-in.js'
import type { BuildJob } from './job.js'
import { haltIfBlind } from './job.js'

export interface ProvenHandIn extends InspectedHandIn {
  proof: Proof
  evidence?: Evidence
  /** For `base-red`. */
  failingOutput?: string
  /** The checks that ran. */
  check?: string
}

/** Has code prove a change, and words the result. All that the tests printed is made fit to publish. */
export function proveHandIn(job: BuildJob, inspected: InspectedHandIn): Promise<ProvenHandIn | Halted> {
  return proveOrThrow(job, inspected).catch((error) => ({ ...haltOnError(error), patchFile: inspected.patchFile }))
}

async function proveOrThrow(job: BuildJob, inspected: InspectedHandIn): Promise<ProvenHandIn | Halted> {
  const { request, deadline } = job
  const { diff, claim, excuses, patchFile } = inspected
  if (!checkLine(job.bench.plan.commands)) return { ...inspected, proof: 'none' }
  const kept = remember(job.proofs, diff.tree, () => ({
    bench: job.bench.forChange(diff.files),
    seen: { runs: new Map() },
  }))
  const bench = await kept.bench
  if ('failedSetup' in bench) {
    const advice = 'Name only packages and versions that exist, and that need no install script.'
    return halt('checks-failed', explainFailedSetup(bench), { output: bench.failedSetup.output, advice, patchFile })
  }
  const result = await prove(bench, diff, claim, deadline, kept.seen)
  const base = await bench.base
  const blind = haltIfBlind(request, bench)
  if (blind) return { ...blind, patchFile }
  if (!('proof' in result)) {
    const { reason, ...more } = explainShortfall(result)
    const kind = 'noRed' in result && result.noRed.why === 'passes' ? 'not-reproduced' : 'checks-failed'
    return halt(kind, reason, { ...more, patchFile })
  }
  const { proof, red, lost, whole } = result
  const failingOutput = proof === 'base-red' ? publishable(job, outputBesideTests(whole)) : undefined
  // A new pull request can be a draft. An existing one would just have an untested commit.
  if (proof === 'base-red' && request.destination.kind === 'existing-pull') {
    const reason = `Nothing was pushed: ${PROOF_MEANINGS[proof]} ${adviceOnBlindBase(base)}`
    return halt('checks-failed', reason, { output: failingOutput, patchFile })
  }
  const found = evidenceOf(result, bench)
  // Called for its effect: names that the repo already has, such as those in a test's path, stop counting as private.
  await privateNamesIn(JSON.stringify(found), job.confidential, bench.checkout)
  const evidence = mapStrings(found, (text) => publishable(job, text))
  const noRed = 'why' in red && proof === 'checks' ? red : undefined
  const lintOnly = bench.plan.commands.tests.length === 0
  const caveats = [
    expectationsCaveat(evidence),
    ...inspected.caveats,
    ...bench.installed.notes,
    ...(bench.reinstalled?.staleLockfiles ?? []).map(
      (path) => `\`${path}\` no longer agrees with its manifest. Update it before merging.`,
    ),
    lost.length > 0 &&
      `It removes or skips ${count(lost.length, 'test')}, such as \`${lost[0]?.name}\`: ${excuses.loss}`,
    lintOnly
      ? 'The checks run no tests. If the repo has some, set check-command.'
      : noRed && noRed.why !== 'no-test' && whyNoRed(noRed),
    noRed && excuses.test && `No test shows the fault: ${excuses.test}`,
    proof === 'base-red' && explainBlindBase(base),
  ].flatMap((caveat) => (caveat ? publishable(job, caveat) : []))
  return { ...inspected, proof, evidence, caveats, failingOutput, check: checkLine(bench.plan.commands) }
}

/**
 * Takes out secrets and private text. A test written from a private report may repeat it, in its name or its failure.
 */
export function publishable({ confidential, model }: BuildJob, text: string): string {
  const redacted = model.secrets.redact(stripInvisible(text))
  return confidential.repeatedIn(redacted).length > 0 ? confidential.removeFrom(redacted) : redacted
}
