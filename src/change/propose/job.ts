import { setTimeout } from 'node:timers/promises'
import type { Model } from '../../agent/model.js'
import type { Log } from '../../core/log.js'
import { Passages } from '../../core/text/passages.js'
import { clip } from '../../core/text/text.js'
import type { GitHub } from '../../github/client/client.js'
import { isBlind, outputBesideTests } from '../../proof/check-run.js'
import type { Seen } from '../../proof/prove.js'
import type { FailedSetup } from '../../proof/setup/set-up.js'
import { checkLine } from '../../proof/toolchains/project.js'
import { explainBlindBase } from '../../proof/wording.js'
import type { Workbench } from '../../proof/workbench.js'
import type { Checkout } from '../../workspace/checkout.js'
import type { Checkouts } from '../../workspace/checkouts.js'
import type { Admission } from '../admit/admit.js'
import { haltIfNoCommand, haltOnSetup, searched } from '../commands/wording.js'
import type { Workbenches } from '../commands/workbenches.js'
import type { Halted } from '../outcome.js'
import { halt } from '../outcome.js'
import type { PathPolicy } from '../policy/path-policy.js'
import { pathPolicyFor } from '../policy/path-policy.js'
import type { BuildSettings, ChangeRequest } from '../request.js'

const HEAD_START_MS = 1000
const TEMPLATE_PATH = /^(?:\.github\/|docs\/)?pull_request_template(?:\.(?:md|txt))?$/i
const MAX_TEMPLATE_CHARS = 8000

export interface ProposeServices {
  github: GitHub
  model: Model
  checkouts: Checkouts
  workbenches: Workbenches
  settings: BuildSettings
  log: Log
  /** Where patches go. It outlives the step. */
  outputFolder: string
  /** When `max-minutes` is up, in epoch milliseconds. */
  deadline: number
}

/** One build: the request, and a clone that is ready for it. */
export interface BuildJob extends ProposeServices {
  request: ChangeRequest
  bench: Workbench
  policy: PathPolicy
  confidential: Passages
  /** The repo's pull request template. */
  template: string | undefined
  /** By the tree of each diff that was handed in, so that the same diff again costs no second run of the checks. */
  proofs: Map<string, { bench: Promise<Workbench | FailedSetup>; seen: Seen }>
  /** Likewise, what the second look answered. */
  looks: Map<string, Look>
}

/** The second look's answers. */
export type Look = { reason: string } & Record<'on_topic' | 'runs_code', 'yes' | 'no' | 'unsure'>

/** Clones, sets up and runs the first checks. It halts where paying the model could lead to nothing. */
export async function prepareJob(
  request: ChangeRequest,
  { repo, startSha, baseSha }: Admission,
  services: ProposeServices,
): Promise<BuildJob | Halted> {
  const { checkouts, workbenches, settings } = services
  const isNewPull = request.destination.kind === 'new-pull'
  const checkout = await checkouts.open(repo.name, startSha)
  const prepared = await workbenches.prepare(await workbenches.plan(checkout, baseSha))
  const { trial: bench } = prepared
  if ('failedSetup' in bench) return haltOnSetup(bench, prepared)
  const unknownTests = haltIfNoCommand(bench, prepared, settings)
  if (unknownTests) return unknownTests
  if (!checkLine(bench.plan.commands) && !isNewPull) {
    return halt(
      'blocked',
      'There are no checks to run, and an untested commit is never pushed to a pull request. Set check-command.',
    )
  }
  const policy = await pathPolicyFor(bench.plan, settings)
  // Wait briefly for the base's checks. If they cannot run they mostly fail at once, before the model has been paid.
  await Promise.race([bench.base, ...(bench.trees.sideBySide ? [setTimeout(HEAD_START_MS)] : [])])
  const blind = haltIfBlind(request, bench)
  if (blind) return { ...blind, reason: blind.reason + searched(prepared) }
  const template = isNewPull ? await readTemplate(checkout, baseSha) : undefined
  const confidential = new Passages(request.confidential ?? [])
  return { ...services, request, bench, policy, confidential, template, proofs: new Map(), looks: new Map() }
}

/** Halts work that the action picked itself if the base's checks fail and name no test, as nothing could be proven. */
export function haltIfBlind(
  { selfPicked }: ChangeRequest,
  { baseSoFar: base, installed }: Workbench,
): Halted | undefined {
  if (!selfPicked || !base || !isBlind(base)) return undefined
  return halt('base-red', [explainBlindBase(base), ...installed.notes].join(' '), { output: outputBesideTests(base) })
}

async function readTemplate(checkout: Checkout, baseSha: string): Promise<string | undefined> {
  const path = (await checkout.files(baseSha)).find((file) => TEMPLATE_PATH.test(file))
  return path && clip(await checkout.show(baseSha, path), MAX_TEMPLATE_CHARS)
}
