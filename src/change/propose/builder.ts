import { repoBriefing } from '../../agent/briefing.js'
import { offerLog } from '../../agent/command-output.js'
import { startConversation } from '../../agent/conversation.js'
import { editTools, fileWriter } from '../../agent/edit-tools.js'
import { tagged } from '../../agent/prompt-parts.js'
import { readTools } from '../../agent/read-tools.js'
import { Reader } from '../../agent/reader.js'
import type { Tool } from '../../agent/tool.js'
import { Problem } from '../../core/errors.js'
import { blocks } from '../../core/text/markdown.js'
import { clip, headAndTail } from '../../core/text/text.js'
import { MINUTE_MS } from '../../core/time.js'
import { aim } from '../aim/aim.js'
import type { Halted } from '../outcome.js'
import { halt } from '../outcome.js'
import { documentTool } from './document-tool.js'
import type { BuildJob } from './job.js'
import { haltIfBlind } from './job.js'
import type { HandIn } from './prompt.js'
import { BUILDER_SYSTEM, builderTask, describeRedBase, finishTool } from './prompt.js'

const MAX_TURNS = 100
const MAX_REPLY_TOKENS = 32_000
const KEPT_FOR_SECOND_LOOK_USD = 0.05
const GUIDANCE_CHARS = 4000
/** How much of the code, and of its tests, is sent before the model asks. */
export const FIRST_REQUEST = { codeChars: 4500, testChars: 2000 }

/** Starts the model on a clean tree. Each call of the result lets it work until it hands in a change, or gives up. */
export async function startBuilder(
  job: BuildJob,
): Promise<(objection: Halted | undefined) => Promise<HandIn | Halted>> {
  const { model, request, bench, template } = job
  const { checkout } = bench
  await bench.trees.startWork()
  if (request.startTree) await checkout.git(['read-tree', '-u', '--reset', request.startTree])
  const reader = new Reader(checkout, model.secrets)
  const [briefing, code] = await Promise.all([
    repoBriefing(checkout, bench.plan.baseSha, GUIDANCE_CHARS),
    aim(reader, { report: request.report ?? '', cited: request.cited, ...FIRST_REQUEST }),
  ])
  const nextAnswer = startConversation(model, {
    purpose: 'build',
    files: await checkout.files(),
    system: BUILDER_SYSTEM,
    shared: blocks([briefing, tagged('maintainer', job.settings.instructions)]),
    task: builderTask(bench, request, code, template),
    images: request.images,
    tools: toolsFor(job, reader),
    answer: finishTool(request, template !== undefined),
    maxTurns: MAX_TURNS,
    maxTokens: MAX_REPLY_TOKENS,
    keepUsd: KEPT_FOR_SECOND_LOOK_USD,
    stopBy: stopInTimeToProve(job),
    news: newsOfBase(job),
  })
  return async (objection) => {
    const handIn = await nextAnswer(objection && sendBack(reader, objection))
    if (handIn.outcome === 'done') return handIn
    const lines = handIn.already_done?.filter((line) => reader.saw(line)) ?? []
    const evidence = lines.length > 0 ? { sha: checkout.sha, lines } : undefined
    return halt(handIn.outcome, clip(handIn.summary, 1000), { evidence })
  }
}

function toolsFor({ request, bench, policy, github }: BuildJob, reader: Reader): Tool[] {
  const { tree } = bench.checkout
  const guard = (path: string): void => {
    const objection = policy(path)
    if (objection) throw new Problem(`${objection} Make the change without it, or finish with nothing-to-do.`)
  }
  return [
    ...readTools(reader),
    ...editTools(reader, bench.trees.shell, guard),
    ...(request.standardDocuments ? [documentTool(github, fileWriter(tree, guard))] : []),
  ]
}

function stopInTimeToProve({ bench, deadline }: BuildJob): () => number {
  const leftMs = deadline - Date.now()
  return () => deadline - timeKeptToProve(bench.suiteMs, leftMs)
}

/**
 * How much time is kept back from the model for proof, which takes a run of the suite and some short runs. The model
 * always gets at least a quarter of what is left.
 */
export function timeKeptToProve(suiteMs: number, leftMs: number): number {
  return Math.min(1.3 * suiteMs + Math.min(2 * MINUTE_MS, leftMs / 2), 0.75 * leftMs)
}

/**
 * The checks on the base may end after the model has started. The result is called on each turn: it tells the model
 * once what failed there, or stops it if no check could prove its work.
 */
function newsOfBase({ request, bench }: BuildJob): () => string | undefined {
  let told = bench.baseSoFar !== undefined
  return () => {
    const blind = haltIfBlind(request, bench)
    if (blind) throw new Problem(blind.reason)
    if (told || !bench.baseSoFar) return undefined
    told = true
    return describeRedBase(bench.baseSoFar)
  }
}

function sendBack(reader: Reader, { reason, output = '', log, advice }: Halted): string {
  const next = 'Your edits are still in place. Put this right and call finish again.'
  return blocks([reason, tagged('output', headAndTail(output, 12_000)), log && offerLog(reader, log), advice, next])
}
