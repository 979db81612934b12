import { writeFile } from 'node:fs/promises'
import { join } from 'node:path'
import type { StrandedBranch } from '../../github/git/branches.js'
import type { Change, FileMode } from '../../github/git/commits.js'
import { adviceOnRedBase } from '../../proof/workbench.js'
import { conventionalTitle, parseCommitMessage } from '../../record/commit-message.js'
import { PROOF_MEANINGS, stamp } from '../../record/stamp.js'
import type { Checkout } from '../../workspace/checkout.js'
import type { Diff } from '../../workspace/diff.js'
import { ABSENT, patchOf } from '../../workspace/diff.js'
import type { Admission } from '../admit/admit.js'
import type { Halted } from '../outcome.js'
import { halt, isHalted, meaningOf } from '../outcome.js'
import type { Proposal } from '../proposal.js'
import type { ChangeRequest } from '../request.js'
import { startBuilder } from './builder.js'
import type { ProvenHandIn } from './hand-in.js'
import { inspectHandIn, proveHandIn } from './hand-in.js'
import type { BuildJob, ProposeServices } from './job.js'
import { prepareJob } from './job.js'

const MAX_ROUNDS = 3

/** The steps of a build, in order. A change that is refused or fails its checks goes back to the model. */
export async function propose(
  request: ChangeRequest,
  admission: Admission,
  services: ProposeServices,
): Promise<Proposal | Halted> {
  const job = await prepareJob(request, admission, services)
  if (isHalted(job)) return job
  const nextHandIn = await startBuilder(job)
  for (let round = 1, objection: Halted | undefined; ; round++) {
    const handIn = await nextHandIn(objection)
    if (isHalted(handIn)) return fitToShow(job, handIn)
    const inspected = await inspectHandIn(job, handIn)
    const proven = isHalted(inspected) ? inspected : await proveHandIn(job, inspected)
    if (!isHalted(proven)) return toProposal(job, proven)
    if (meaningOf(proven).is !== 'problem' || round === MAX_ROUNDS) return fitToShow(job, proven)
    services.log.info(`Back to the model: ${fitToShow(job, proven).reason}`)
    objection = proven
  }
}

/** For work that an earlier run pushed, whose commit says all that its pull request needs. */
export function proposalFromBranch(request: ChangeRequest, { message, stamp }: StrandedBranch): Proposal {
  const { title, ...body } = parseCommitMessage(message)
  return { destination: request.destination, selfPicked: request.selfPicked, title, body, stamp }
}

async function toProposal(job: BuildJob, proven: ProvenHandIn): Promise<Proposal | Halted> {
  const { request, bench, template, model } = job
  const { diff, writeUp, caveats, proof, failingOutput } = proven
  const patchFile = join(job.outputFolder, `change-${diff.tree.slice(0, 12)}.patch`)
  await writeFile(patchFile, await patchOf(bench.checkout, diff))
  const { destination, selfPicked, openEnded } = request
  // A new pull request can be a draft. An existing one would just have an untested commit.
  if (proof === 'base-red' && destination.kind === 'existing-pull') {
    const reason = `Nothing was pushed: ${PROOF_MEANINGS[proof]} ${adviceOnRedBase(bench)}`
    return halt('checks-failed', reason, { output: failingOutput, patchFile })
  }
  const check = bench.commands.check && model.secrets.redact(bench.commands.check)
  return {
    ...{ destination, selfPicked, openEnded },
    title: conventionalTitle(writeUp),
    body: { summary: writeUp.summary, caveats, template, check, failingOutput },
    stamp: stamp(request.work, proof),
    change: { ...(await changeOf(bench.checkout, diff)), writeUp, patchFile },
  }
}

/** The files come from git's copy of what was inspected, never from the work tree. */
async function changeOf(checkout: Checkout, diff: Diff): Promise<Change> {
  const files = await Promise.all(
    diff.files.map(async ({ path, mode, oldMode, blob }) =>
      mode === ABSENT
        ? { path, mode: oldMode as FileMode, content: undefined }
        : { path, mode: mode as FileMode, content: await checkout.gitBytes(['cat-file', 'blob', blob]) },
    ),
  )
  const baseTree = (await checkout.git(['rev-parse', `${checkout.sha}^{tree}`])).trim()
  return { base: { sha: checkout.sha, tree: baseTree }, tree: diff.tree, files }
}

/** What a halt says may reach a public summary, and has not been through inspection. */
function fitToShow({ request, confidential, model }: BuildJob, halted: Halted): Halted {
  const output = request.confidential?.length ? undefined : halted.output
  return { ...halted, reason: confidential.removeFrom(model.secrets.redact(halted.reason)), output }
}
