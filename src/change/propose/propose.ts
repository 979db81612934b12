import type { StrandedBranch } from '../../github/git/branches.js'
import type { Change, FileMode } from '../../github/git/commits.js'
import { conventionalTitle, parseCommitMessage } from '../../record/commit-message.js'
import { stamp } from '../../record/stamp.js'
import type { Checkout } from '../../workspace/checkout.js'
import type { Diff } from '../../workspace/diff.js'
import { ABSENT } from '../../workspace/diff.js'
import type { Admission } from '../admit/admit.js'
import type { Halted } from '../outcome.js'
import { haltOnError, isHalted } from '../outcome.js'
import type { Proposal } from '../proposal.js'
import type { ChangeRequest } from '../request.js'
import { startBuilder } from './builder.js'
import { inspectHandIn } from './hand-in.js'
import type { BuildJob, ProposeServices } from './job.js'
import { prepareJob } from './job.js'
import type { ProvenHandIn } from './proving.js'
import { proveHandIn, publishable } from './proving.js'
import { salvage } from './salvage.js'
import { secondLook } from './second-look.js'

const MAX_ROUNDS = 3

/** The steps of a build, in order. A change that falls short at any of them goes back to the model. */
export async function propose(
  request: ChangeRequest,
  admission: Admission,
  services: ProposeServices,
): Promise<Proposal | Halted> {
  const job = await prepareJob(request, admission, services)
  if (isHalted(job)) return job
  const nextHandIn = await startBuilder(job)
  for (let round = 1, objection: Halted | undefined; ; round++) {
    const handIn = await nextHandIn(objection).catch(haltOnError)
    if (isHalted(handIn)) {
      const saved = handIn.kind === 'failed' ? await salvage(job, handIn) : handIn
      return isHalted(saved) ? fitToShow(job, saved) : toProposal(job, saved)
    }
    const inspected = await inspectHandIn(job, handIn)
    const proven = isHalted(inspected) ? inspected : await proveHandIn(job, inspected)
    const isLast = round === MAX_ROUNDS
    const result = isHalted(proven) ? proven : await secondLook(job, proven, !isLast)
    if (!isHalted(result)) return toProposal(job, result)
    if (isLast || !goesBack(result) || isRepeat(result, objection)) return fitToShow(job, result)
    if (!isHalted(inspected)) await job.bench.trees.resumeWork(inspected.diff)
    services.log.info(`Back to the model: ${fitToShow(job, result).reason}`)
    objection = result
  }
}

/**
 * The proposal for a branch that an earlier run pushed without a pull request. All of it comes from the commit's
 * message.
 */
export function proposalFromBranch(request: ChangeRequest, { message, stamp }: StrandedBranch): Proposal {
  const { title, ...body } = parseCommitMessage(message)
  return { destination: request.destination, selfPicked: request.selfPicked, title, body, stamp }
}

function goesBack({ kind, advice }: Halted): boolean {
  return kind === 'refused' || advice !== undefined
}

/** Whether the same diff fell short of proof for the same reason as last time. Telling the model again would not help. */
function isRepeat({ kind, patchFile, reason }: Halted, last: Halted | undefined): boolean {
  return kind !== 'refused' && last?.patchFile === patchFile && last?.reason === reason
}

async function toProposal(job: BuildJob, proven: ProvenHandIn): Promise<Proposal> {
  const { request, bench, template, model } = job
  const { diff, writeUp, caveats, caution, proof, evidence, failingOutput, patchFile, check } = proven
  const { destination, selfPicked, openEnded } = request
  return {
    ...{ destination, selfPicked, openEnded },
    title: conventionalTitle(writeUp),
    body: {
      summary: writeUp.summary,
      caveats,
      caution: caution && publishable(job, caution),
      template,
      check: check && model.secrets.redact(check),
      evidence,
      failingOutput,
    },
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

/** Takes secrets and private text out of a halt, which has not been inspected and may reach a public summary. */
function fitToShow({ request, confidential, model }: BuildJob, halted: Halted): Halted {
  const output = request.confidential?.length ? undefined : halted.output
  return { ...halted, reason: confidential.removeFrom(model.secrets.redact(halted.reason)), output, log: undefined }
}
