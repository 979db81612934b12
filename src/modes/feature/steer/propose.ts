import { type Halted, halt, isHalted } from '../../../change/outcome.js'
import type { Proposal } from '../../../change/proposal.js'
import { addTo, type ChangeRequest } from '../../../change/request.js'
import { mergeRequest, titledAsMerge, tryMerge } from '../../../change/upkeep/merge.js'
import { redChecksOf } from '../../../change/upkeep/red-checks.js'
import { imageUrlsIn } from '../../../core/text/image-urls.js'
import { blocks } from '../../../core/text/markdown.js'
import type { PullDetails } from '../../../github/pulls/read.js'
import { FOLLOW_UPS } from '../../../record/stamp.js'
import type { Context } from '../../mode.js'
import { proposeWithImages } from '../build/images.js'
import { MODE } from '../names.js'
import { FIX_CHECKS, ON_BRANCH, type taskFrom } from './task.js'

const ABOUT_MERGING = /\b(?:conflicts?|rebase|merge)\b/i

type Task = ReturnType<typeof taskFrom>

/**
 * One commit for what writers asked. It is a merge of the base if the pull request conflicts and they speak of that, or
 * gave the command alone. `keys` are the ids of their requests.
 */
export async function proposeFor(
  pull: PullDetails,
  task: Task,
  keys: string[],
  context: Context,
): Promise<Proposal | Halted> {
  const pictures = { repo: pull.repo, number: pull.number, urls: imageUrlsIn(task.instruction) }
  const mayMerge = pull.mergeable !== 'MERGEABLE' && (!task.instruction || ABOUT_MERGING.test(task.instruction))
  const merge = mayMerge ? await tryMerge(pull, context) : undefined
  if (merge && (merge.conflicts.length > 0 || pull.mergeable === 'CONFLICTING')) {
    const request = await mergeRequest(pull, merge, { mode: MODE, keys }, context)
    if (isHalted(request)) return request
    const instruction = task.instruction && `A maintainer also asks for this, so do it too:\n\n${task.instruction}`
    return titledAsMerge(await proposeWithImages(addTo(request, { ...task, instruction }), pictures, context), pull)
  }
  const request = await commitRequest(pull, task, keys, context)
  return isHalted(request) ? request : proposeWithImages(request, pictures, context)
}

async function commitRequest(
  pull: PullDetails,
  task: Task,
  keys: string[],
  context: Context,
): Promise<ChangeRequest | Halted> {
  const red = (await redChecksOf(pull, context)) ?? []
  if (!task.instruction && red.length === 0) {
    return halt('needs-info', 'What should change? The action sees no open request, conflict or failed check here.')
  }
  return {
    work: { mode: MODE, name: 'request', kind: FOLLOW_UPS.request, keys },
    destination: { kind: 'existing-pull', repo: pull.repo, number: pull.number, sha: pull.sha },
    instruction: blocks([ON_BRANCH, task.instruction || FIX_CHECKS]),
    evidence: blocks([task.evidence, ...red.map(({ text, log }) => `${text}\n${log}`)]),
    report: task.report,
    cited: task.cited,
    selfPicked: false,
    // A failed check already shows the fault, so the fix needs no new test.
    ...(red.length > 0 && { reproduce: false }),
  }
}
