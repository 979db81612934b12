import { posix } from 'node:path'
import { citedCode, repoBriefing } from '../../agent/briefing.js'
import { converse } from '../../agent/conversation.js'
import { editTools, fileWriter } from '../../agent/edit-tools.js'
import type { Model } from '../../agent/model.js'
import { tagged } from '../../agent/prompt-parts.js'
import { readTools } from '../../agent/read-tools.js'
import { Reader } from '../../agent/reader.js'
import type { Citation } from '../../core/citation.js'
import { Problem } from '../../core/errors.js'
import { stringsIn } from '../../core/json.js'
import { blocks } from '../../core/text/markdown.js'
import { Passages } from '../../core/text/passages.js'
import { clip, headAndTail } from '../../core/text/text.js'
import { type Verification, verify } from '../../proof/prove.js'
import { isTestFile, subjectOf } from '../../proof/test-files.js'
import { explainRedBase, type Workbench } from '../../proof/workbench.js'
import type { Checkout } from '../../workspace/checkout.js'
import type { Diff } from '../../workspace/diff.js'
import { type Halted, halt, isHalted, type WriteUp } from '../outcome.js'
import { inspect } from '../policy/inspect.js'
import type { ChangeRequest } from '../request.js'
import { BUILDER_SYSTEM, builderTask, type Finish, finishTool } from './prompt.js'

const MAX_TURNS = 100
const MAX_REPLY_TOKENS = 32_000
const MAX_TRIES = 3
const GUIDANCE_CHARS = 8000
const CITED_CODE_CHARS = 12_000

/** A change that has passed inspection and verification. */
interface Built extends Verification {
  diff: Diff
  writeUp: WriteUp
  /** Sentences that a reviewer must not miss. They go in the commit too, so that a recovered branch keeps them. */
  caveats: string[]
}

interface Brief {
  request: ChangeRequest
  instructions: string | undefined
  template: string | undefined
}

/** The model works until it hands in a change that code accepts, gives up, or has used its tries. */
export async function implement(model: Model, bench: Workbench, brief: Brief): Promise<Built | Halted> {
  const { checkout, shell, policy } = bench
  const { request, template } = brief
  await bench.restorePoint.restore(checkout.sha)
  const reader = new Reader(checkout, model.secrets)
  const confidential = new Passages(request.confidential ?? [])
  const guard = (path: string): void => {
    const fault = policy(path)
    if (fault) throw new Problem(`${fault} Make the change without it, or finish with nothing-to-do.`)
  }
  let result!: Built | Halted
  await converse(model, {
    system: BUILDER_SYSTEM,
    shared: blocks([
      await repoBriefing(checkout, bench.baseSha, GUIDANCE_CHARS),
      tagged('maintainer', brief.instructions),
    ]),
    task: builderTask(
      bench,
      request,
      await citedCode(reader, await withTests(checkout, request.cited ?? []), CITED_CODE_CHARS),
      template,
    ),
    tools: [
      ...readTools(reader),
      ...editTools(checkout.tree, shell, guard),
      ...(request.tools?.(fileWriter(checkout.tree, guard)) ?? []),
    ],
    answer: finishTool(request, template !== undefined),
    maxTurns: MAX_TURNS,
    maxTokens: MAX_REPLY_TOKENS,
    async review(finish, round) {
      result = await assess(model, bench, request, confidential, finish)
      if (!isHalted(result) || !['refused', 'checks-failed'].includes(result.kind) || round >= MAX_TRIES)
        return undefined
      checkout.host.log.info(`Back to the model: ${result.reason}`)
      const output = tagged('output', headAndTail(result.output ?? '', 12_000))
      return blocks([result.reason, output, 'Your edits are still in place. Put this right and call finish again.'])
    },
  })
  // What a failure says may reach a public summary, and has not been through inspection.
  if (!isHalted(result)) return result
  const output = request.confidential?.length ? undefined : result.output
  return { ...result, reason: confidential.removeFrom(model.secrets.redact(result.reason)), output }
}

/** The model will want the tests of the cited code too, so sending them saves it a turn. */
async function withTests(checkout: Checkout, cited: Citation[]): Promise<Citation[]> {
  const stems = cited.map(({ path }) => posix.parse(path).name)
  const tests = (await checkout.files()).filter((path) => isTestFile(path) && stems.includes(subjectOf(path)))
  return [...cited, ...tests.slice(0, 2).map((path) => ({ path, line: 1 }))]
}

async function assess(
  { secrets }: Model,
  bench: Workbench,
  request: ChangeRequest,
  confidential: Passages,
  finish: Finish,
): Promise<Built | Halted> {
  if (finish.outcome !== 'done') return halt(finish.outcome, clip(finish.summary, 1000))
  const inspected = await inspect(bench, { secrets, confidential, wording: stringsIn(finish).join('\n') })
  if (isHalted(inspected)) return inspected
  const { diff, flags, hasTests } = inspected
  const { title = '', summary, changes = [], template = [], extra, no_test_reason: noTestReason } = finish
  const type = request.type ?? finish.type ?? 'feat'
  const reproduce = request.reproduce ?? type === 'fix'
  const paths = diff.files.map(({ path }) => path)
  const unlisted = paths.filter((path) => !changes.some((change) => change.path.replace(/^\.\//, '') === path))
  const untested = reproduce && bench.baseline !== undefined && !hasTests
  const gaps = [
    !title.trim() && 'It has no title.',
    request.extra && extra === undefined && 'It has no extra.',
    // Running tests in the shell can leave files behind, and only the model knows which ones it meant.
    unlisted.length > 0 &&
      `These files differ but are not in changes: ${unlisted.join(', ')}. List them, or undo them.`,
    untested && !noTestReason && 'A fix needs a test that fails without it, or a no_test_reason.',
  ].filter(Boolean)
  if (gaps.length > 0) return halt('refused', `The hand-in is incomplete. ${gaps.join(' ')}`)

  const verified = await verify(bench, diff, reproduce)
  if (isHalted(verified)) {
    if (verified.kind === 'checks-failed') await bench.restorePoint.restore(diff.tree)
    return verified
  }
  const caveats = [
    ...flags,
    ...(untested ? [`No test shows the fault: ${clip(noTestReason ?? '', 500)}`] : []),
    ...(bench.baseline && bench.commands.lintOnly
      ? ['The checks run no tests. If the repo has some, set check-command.']
      : []),
    ...(verified.proof === 'base-red' ? [secrets.redact(explainRedBase(bench))] : []),
  ]
  const published = changes.filter(({ path }) => paths.includes(path.replace(/^\.\//, '')))
  const writeUp = { type, title, summary: clip(summary, 2000), changes: published, template, extra }
  // The output of tests that were written from a private report may spell that report out.
  const failingRun =
    confidential.repeatedIn(verified.failingRun?.output ?? '').length > 0 ? undefined : verified.failingRun
  return { proof: verified.proof, failingRun, diff, writeUp, caveats }
}
