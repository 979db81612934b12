import { writeFile } from 'node:fs/promises'
import { join } from 'node:path'
import type { Model } from '../../agent/model.js'
import { remember } from '../../core/collections.js'
import type { NewCommit } from '../../github/git/commits.js'
import { adviceOnRedBase, explainRedBase, type Plan, plan, prepare, type Workbench } from '../../proof/workbench.js'
import { commitMessage, conventionalTitle } from '../../record/commit-message.js'
import { stamp } from '../../record/stamp.js'
import type { Checkout } from '../../workspace/checkout.js'
import type { Checkouts } from '../../workspace/checkouts.js'
import { patchOf } from '../../workspace/diff.js'
import type { Sandbox } from '../../workspace/sandbox/sandbox.js'
import type { Admission } from '../admit/admit.js'
import { type Halted, halt, isHalted, type Outcome, type WriteUp } from '../outcome.js'
import { commitOf } from '../publish/publish.js'
import { PROOF_MEANINGS, type PullContent } from '../publish/pull-body.js'
import { readTemplate } from '../publish/template.js'
import type { BuildSettings, ChangeRequest } from '../request.js'
import { implement } from './builder.js'

export interface BuilderServices {
  model: Model
  checkouts: Checkouts
  sandbox: Sandbox
  /** Where patches go. It outlives the step. */
  outputFolder: string
}

/** Ready to publish. */
export interface VerifiedChange {
  commit: NewCommit
  content: PullContent
  writeUp: WriteUp
  patchFile: string
}

/** The middle of the pipeline, which never touches GitHub's API. Setup and the baseline run once for each clone. */
export class Builder {
  private readonly plans = new Map<Checkout, Promise<Plan>>()
  private readonly benches = new Map<Plan, Promise<Workbench | Halted>>()
  private patches = 0

  constructor(
    private readonly services: BuilderServices,
    private readonly settings: BuildSettings,
  ) {}

  /** `mayDraft` says whether a change that no check vouches for can still be offered, as a draft. */
  async build(
    request: ChangeRequest,
    admission: Admission,
    mayDraft: boolean,
  ): Promise<VerifiedChange | (Halted & Outcome)> {
    const { model, checkouts, outputFolder } = this.services
    const checkout = await checkouts.open(admission.repo.name, admission.startSha)
    const planned = await this.plan(checkout, admission.baseSha)
    if (!planned.commands.check && !mayDraft) {
      return halt(
        'blocked',
        'This repo has no checks, and an untested commit is never pushed to a pull request. Set check-command.',
      )
    }
    const bench = await remember(this.benches, planned, () => prepare(planned))
    if (isHalted(bench)) return bench
    if (request.selfPicked && bench.baseline?.passed === false) {
      return halt('base-red', explainRedBase(bench), { output: bench.baseline.output })
    }
    const template = mayDraft ? await readTemplate(checkout, admission.baseSha) : undefined
    const built = await implement(model, bench, { request, template, instructions: this.settings.instructions })
    if (isHalted(built)) return built
    const { diff, writeUp, caveats, proof, failingRun } = built
    const patchFile = join(outputFolder, `change-${++this.patches}.patch`)
    await writeFile(patchFile, await patchOf(checkout, diff))
    const commitText = { title: conventionalTitle(writeUp), summary: writeUp.summary, caveats }
    const failingOutput = failingRun && model.secrets.redact(failingRun.output)
    if (proof === 'base-red' && !mayDraft) {
      const reason = `Nothing was pushed: ${PROOF_MEANINGS[proof]} ${adviceOnRedBase(bench)}`
      return { ...halt('checks-failed', reason, { output: failingOutput }), patchFile }
    }
    const check = bench.commands.check && model.secrets.redact(bench.commands.check)
    const content = {
      ...commitText,
      stamp: stamp({ ...request.work, keys: request.keysDone?.(writeUp.extra) ?? request.work.keys }, proof),
      build: { writeUp, template, check, failingOutput },
    }
    return {
      commit: await commitOf(checkout, diff, commitMessage(commitText, content.stamp)),
      content,
      writeUp,
      patchFile,
    }
  }

  plan(checkout: Checkout, baseSha: string): Promise<Plan> {
    return remember(this.plans, checkout, () => plan(checkout, baseSha, this.services.sandbox, this.settings))
  }
}
