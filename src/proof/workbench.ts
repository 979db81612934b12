import { mkdtemp } from 'node:fs/promises'
import { join } from 'node:path'
import { remember } from '../core/collections.js'
import { timed } from '../core/stopwatch.js'
import { duration, MINUTE_MS } from '../core/time.js'
import type { Checkout } from '../workspace/checkout.js'
import type { FileChange } from '../workspace/diff.js'
import { ABSENT } from '../workspace/diff.js'
import type { Sandbox, Shell } from '../workspace/sandbox/sandbox.js'
import type { ShellResult } from '../workspace/sandbox/shell.js'
import { addScratchGit, freeze } from '../workspace/trees/freeze.js'
import type { Trees } from '../workspace/trees/trees.js'
import type { CheckRun } from './check-run.js'
import { RUN_TITLES, toCheckRun } from './check-run.js'
import type { Plan } from './plan.js'
import { makePlan } from './plan.js'
import { record } from './results/recorder.js'
import type { GivenCommands } from './toolchains/project.js'

const COMMAND_TIMEOUT_MS = 20 * MINUTE_MS

export interface FailedSetup {
  failedSetup: ShellResult
}

interface CheckOptions {
  /** Run only the tests in these files, where the runner can be narrowed. It leaves out the linters. */
  only?: string[]
  testsOnly?: boolean
  timeoutMs?: number
  signal?: AbortSignal
}

/** Plans and sets up each clone once, however many changes are proven on it. */
export class Workbenches {
  private readonly plans = new Map<Checkout, Promise<Plan>>()
  private readonly benches = new Map<Plan, Promise<Workbench | FailedSetup>>()

  constructor(
    private readonly sandbox: Sandbox,
    private readonly given: GivenCommands,
  ) {}

  plan(checkout: Checkout, baseSha: string): Promise<Plan> {
    return remember(this.plans, checkout, () => makePlan(checkout, baseSha, this.sandbox, this.given))
  }

  prepare(plan: Plan): Promise<Workbench | FailedSetup> {
    return remember(this.benches, plan, async () => {
      const { checkout, shell, commands } = plan
      await addScratchGit(checkout)
      const { setup } = commands
      const options = { timeoutMs: COMMAND_TIMEOUT_MS, network: true }
      const result = setup && (await logged(checkout, 'setup', 'Setup', setup, () => shell.run(setup, options)))
      if (result && !result.passed) return { failedSetup: result }
      return new Workbench(plan, await freeze(checkout, shell, this.sandbox.mode), this.given.testReports)
    })
  }
}

/** A clone that is set up. The checks on its base start at once, and go on while the model works. */
export class Workbench {
  readonly checkout: Checkout
  readonly base: Promise<CheckRun>
  /** Undefined until that run has ended. */
  baseSoFar: CheckRun | undefined
  private readonly startedAt = Date.now()
  private endedAt: number | undefined

  constructor(
    readonly plan: Plan,
    readonly trees: Trees,
    private readonly reportGlobs: string[],
  ) {
    this.checkout = plan.checkout
    const removed = new AbortController()
    this.base = this.runChecks(RUN_TITLES.base, [], { signal: removed.signal })
    // Whoever needs the run hears of its error.
    const ended = this.base.then(
      (run) => Object.assign(this, { baseSoFar: run, endedAt: Date.now() }),
      () => {},
    )
    this.checkout.beforeRemoval.push(() => {
      removed.abort()
      return ended
    })
  }

  /** How long a run of the checks takes, or at least takes. */
  get suiteMs(): number {
    return (this.endedAt ?? Date.now()) - this.startedAt
  }

  /** Runs the checks on the end of setup, with only these files changed. */
  async runChecks(title: string, files: FileChange[], options: CheckOptions): Promise<CheckRun> {
    const { tests, linters } = this.plan.commands
    const commands = options.only || options.testsOnly ? tests : [...tests, ...linters]
    if (commands.length === 0) return toCheckRun([])
    const deleted = files.filter(({ mode }) => mode === ABSENT).map(({ path }) => path)
    const all = new Set([...(await this.checkout.files()), ...files.map(({ path }) => path)])
    const paths = [...all].filter((path) => !deleted.includes(path))
    return this.trees.inFreshTree(files, async (shell) => {
      const runs = []
      for (const command of commands) runs.push(await this.runCheck(shell, title, command, paths, options))
      return toCheckRun(runs)
    })
  }

  private async runCheck(
    shell: Shell,
    title: string,
    command: string,
    files: string[],
    { only, timeoutMs = COMMAND_TIMEOUT_MS, signal }: CheckOptions,
  ): Promise<Parameters<typeof toCheckRun>[0][number]> {
    const { checkout, reportGlobs } = this
    const isLinter = this.plan.commands.linters.includes(command)
    const folder = await mkdtemp(join(checkout.folder, 'results-'))
    const recording = isLinter
      ? undefined
      : await record(command, { folder, tree: checkout.tree, files, only, reportGlobs })
    const result = await logged(checkout, 'checks', `Checks on ${title}`, command, () =>
      shell.run(recording?.command ?? command, { timeoutMs, signal, outbox: folder }),
    )
    return { ...result, command, isLinter, ...((await recording?.read()) ?? { tests: [], loadFailures: [] }) }
  }
}

async function logged(
  { host: { log } }: Checkout,
  activity: 'setup' | 'checks',
  title: string,
  command: string,
  run: () => Promise<ShellResult>,
): Promise<ShellResult> {
  log.info(`${title} (${command}): started.`)
  const start = performance.now()
  const result = await timed(activity, run)
  log.info(
    `${title}: ${result.passed ? 'passed' : `failed with ${result.ending}`} in ${duration(performance.now() - start)}.`,
  )
  return result
}
