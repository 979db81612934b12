import type { Model } from '../../agent/model.js'
import { remember } from '../../core/collections.js'
import type { Repo } from '../../core/repo.js'
import { MINUTE_MS } from '../../core/time.js'
import type { Plan } from '../../proof/plan.js'
import { Planner } from '../../proof/plan.js'
import { seemsToHaveTests } from '../../proof/toolchains/detect.js'
import type { GivenCommands } from '../../proof/toolchains/project.js'
import { openWorkbench } from '../../proof/workbench.js'
import type { Checkout } from '../../workspace/checkout.js'
import type { Checkouts } from '../../workspace/checkouts.js'
import type { Sandbox } from '../../workspace/sandbox/sandbox.js'
import { discoverCommands } from './discover.js'
import type { Remembered, Store } from './remembered.js'
import { recall } from './remembered.js'
import type { Trial, WorkedOut } from './trial.js'
import { ranTests, tryCommands } from './trial.js'

/** How long a build waits to see a first test. Checks that cannot run any mostly end sooner. */
const FIRST_TEST_MS = 5 * MINUTE_MS

export interface Prepared {
  trial: Trial
  /** Set if the commands are the model's. */
  workedOut?: WorkedOut
  /** Set if the model looked for commands and found none. It may be blank. */
  whyNone?: string
}

interface Services {
  sandbox: Sandbox
  checkouts: Checkouts
  model: Model
  state: Store
}

/** Sets up each clone once, with the user's commands, the detected ones, or else those that the model works out. */
export class Workbenches {
  /** For the summary. */
  readonly workedOut = new Map<Repo, WorkedOut>()
  private readonly planner: Planner
  private readonly prepared = new Map<Plan, Promise<Prepared>>()

  constructor(
    private readonly services: Services,
    private readonly given: GivenCommands,
  ) {
    this.planner = new Planner(services.sandbox, given, services.model.secrets)
  }

  plan(checkout: Checkout, baseSha: string): Promise<Plan> {
    return this.planner.plan(checkout, baseSha)
  }

  /** With `afresh`, the model is asked even if it found nothing last time. */
  prepare(plan: Plan, afresh = false): Promise<Prepared> {
    return remember(this.prepared, plan, async () => {
      const prepared = await this.findWhatWorks(plan, afresh)
      if (prepared.workedOut) this.workedOut.set(plan.checkout.repo, prepared.workedOut)
      return prepared
    })
  }

  private async findWhatWorks(plan: Plan, afresh: boolean): Promise<Prepared> {
    const { given, services } = this
    const { setupCommand, checkCommand } = given
    if (setupCommand && checkCommand) return { trial: await openWorkbench(plan) }
    const memory = await recall(services.state, plan, given)
    const { found, why } = memory.last ?? {}
    if (found) {
      plan.checkout.host.log.info('Using the commands that the model worked out in an earlier run.')
      const trial = await tryCommands(plan, found, given)
      if (await this.isUsable(trial, plan)) return { trial, workedOut: found }
    }
    const trial = await openWorkbench(plan)
    const isUsersFault = 'failedSetup' in trial && setupCommand
    if (isUsersFault || !services.model.available) return { trial }
    if (why !== undefined && !afresh) return { trial, whyNone: why }
    if (await this.isUsable(trial, plan)) return { trial }
    return plan.checkout.sha === plan.baseSha ? this.discover(plan, trial, memory) : this.borrowFromBase(plan, trial)
  }

  private async isUsable(trial: Trial, { project }: Plan): Promise<boolean> {
    if ('failedSetup' in trial) return false
    return Boolean(this.given.checkCommand) || !seemsToHaveTests(project) || ranTests(trial, FIRST_TEST_MS)
  }

  private async discover(plan: Plan, detected: Trial, memory: Remembered): Promise<Prepared> {
    plan.checkout.host.log.info('No test ran, so the model will work out the commands.')
    const discovery = await discoverCommands(this.services.model, plan, detected, this.given)
    await memory.keep(discovery)
    return 'found' in discovery
      ? { trial: discovery.bench, workedOut: discovery.found }
      : { trial: detected, whyNone: discovery.why }
  }

  /** The model must not see a pull request's head, nor what it printed. So it works on the base, in another clone. */
  private async borrowFromBase(plan: Plan, detected: Trial): Promise<Prepared> {
    const base = await this.services.checkouts.open(plan.checkout.repo, plan.baseSha)
    const { workedOut, whyNone } = await this.prepare(await this.plan(base, plan.baseSha))
    return workedOut
      ? { trial: await tryCommands(plan, workedOut, this.given), workedOut }
      : { trial: detected, whyNone }
  }
}
