import { mkdtemp } from 'node:fs/promises'
import { join } from 'node:path'
import { setTimeout } from 'node:timers/promises'
import { remember } from '../core/collections.js'
import { MINUTE_MS } from '../core/time.js'
import type { Checkout } from '../workspace/checkout.js'
import type { FileChange } from '../workspace/diff.js'
import { ABSENT } from '../workspace/diff.js'
import type { Shell } from '../workspace/sandbox/sandbox.js'
import type { Trees } from '../workspace/trees/trees.js'
import type { CheckRun } from './check-run.js'
import { RUN_TITLES, toCheckRun } from './check-run.js'
import { logged } from './logged.js'
import type { Plan } from './plan.js'
import type { Recording } from './results/recorder.js'
import { record } from './results/recorder.js'
import { watchRewrites } from './rewrites.js'
import { manifestsAmong } from './setup/manifests.js'
import type { FailedSetup, Installed } from './setup/set-up.js'
import { setUp } from './setup/set-up.js'
import { checksFor } from './toolchains/affected.js'
import { allChecks } from './toolchains/project.js'

const COMMAND_TIMEOUT_MS = 20 * MINUTE_MS
const PEEK_MS = 500

interface CheckOptions {
  /** Run only the tests in these files, where the runner can be narrowed. It leaves out the linters. */
  only?: string[]
  testsOnly?: boolean
  timeoutMs?: number
  signal?: AbortSignal
}

type CommandResult = Parameters<typeof toCheckRun>[0][number]

/** Sets a clone up, and starts the checks on its base. */
export async function openWorkbench(plan: Plan): Promise<Workbench | FailedSetup> {
  const installed = await setUp(plan)
  return 'failedSetup' in installed ? installed : new Workbench(plan, installed)
}

/** A clone that is set up. The checks on its base start at once, and go on while the model works. */
export class Workbench {
  readonly checkout: Checkout
  readonly trees: Trees
  readonly base: Promise<CheckRun>
  /** Undefined until that run has ended. */
  baseSoFar: CheckRun | undefined
  private readonly startedAt = Date.now()
  private endedAt: number | undefined
  /** By command, as each ends. */
  private readonly baseResults = new Map<string, CommandResult>()
  private latestRecording: Recording | undefined
  private readonly reinstalls = new Map<string, Promise<Reinstalled | FailedSetup>>()

  constructor(
    readonly plan: Plan,
    readonly installed: Installed,
    base?: Promise<CheckRun>,
    /** For the runs that include a changed manifest. */
    readonly reinstalled?: Reinstalled,
  ) {
    this.checkout = plan.checkout
    this.trees = installed.trees
    const removed = new AbortController()
    this.base = base ?? this.runChecks(RUN_TITLES.base, [], { signal: removed.signal })
    // An error is ignored here, as whoever awaits `base` gets it.
    const ended = this.base.then(
      (run) => Object.assign(this, { baseSoFar: run, endedAt: Date.now() }),
      () => {},
    )
    this.checkout.beforeRemoval.push(() => {
      removed.abort()
      return ended
    })
  }

  /** How long the checks took on the base. While they are still running, the time so far. */
  get suiteMs(): number {
    return (this.endedAt ?? Date.now()) - this.startedAt
  }

  /**
   * Whether the checks on the base name a test. True as soon as one is seen, and undefined if `waitMs` passes first.
   */
  async namesTests(waitMs = Number.POSITIVE_INFINITY): Promise<boolean | undefined> {
    if (!this.trees.sideBySide) await this.base
    for (const until = Date.now() + waitMs; Date.now() < until;) {
      const ended = await Promise.race([this.base, setTimeout(PEEK_MS)])
      if (ended) return ended.tests.size > 0
      const named = [...this.baseResults.values()].some(({ tests }) => tests.length > 0)
      if (named || (await this.latestRecording?.sawTest())) return true
    }
    return undefined
  }

  /** The bench for proving one change: with only the checks that it can affect, and with its manifests installed. */
  async forChange(files: FileChange[]): Promise<Workbench | FailedSetup> {
    const paths = files.map(({ path }) => path)
    const commands = checksFor(this.plan.commands, paths)
    const reinstalled = await this.reinstall(manifestsAmong(files))
    if (reinstalled && 'failedSetup' in reinstalled) return reinstalled
    if (commands === this.plan.commands) return new Workbench(this.plan, this.installed, this.base, reinstalled)
    // The base's results are reused once that run has ended, as only then is it known which files it rewrites.
    // Until then these few commands are run again, to save waiting for the checks of every other project.
    const results = allChecks(commands).flatMap((command) => this.baseResults.get(command) ?? [])
    const { baseSoFar } = this
    const base = baseSoFar && Promise.resolve({ ...toCheckRun(results), rewritten: baseSoFar.rewritten })
    return new Workbench({ ...this.plan, commands }, this.installed, base, reinstalled)
  }

  /** Runs the checks on a fresh tree: as setup left it, with only these files changed. */
  async runChecks(title: string, files: FileChange[], options: CheckOptions): Promise<CheckRun> {
    const isWhole = !options.only && !options.testsOnly
    const commands = allChecks({ ...this.plan.commands, ...(!isWhole && { linters: [] }) })
    if (commands.length === 0) return toCheckRun([])
    const deleted = files.filter(({ mode }) => mode === ABSENT).map(({ path }) => path)
    const written = files.filter(({ mode }) => mode !== ABSENT).map(({ path }) => path)
    const paths = [...new Set([...(await this.checkout.files()), ...written])].filter((path) => !deleted.includes(path))
    const { checkout, trees } = (manifestsAmong(files).length > 0 && this.reinstalled) || this
    return trees.inFreshTree(files, async (shell) => {
      const rewritten = isWhole ? await watchRewrites(shell, written, paths) : undefined
      const results = []
      for (const command of commands) {
        const result = await this.runCheck(checkout, shell, title, command, paths, options)
        if (title === RUN_TITLES.base) this.baseResults.set(command, result)
        results.push(result)
      }
      return { ...toCheckRun(results), rewritten: await rewritten?.() }
    })
  }

  private async runCheck(
    checkout: Checkout,
    shell: Shell,
    title: string,
    command: string,
    files: string[],
    { only, timeoutMs = COMMAND_TIMEOUT_MS, signal }: CheckOptions,
  ): Promise<CommandResult> {
    const { tests, reports: reportGlobs } = this.plan.commands
    const isLinter = !tests.includes(command)
    const folder = await mkdtemp(join(checkout.folder, 'results-'))
    const recording = isLinter
      ? undefined
      : await record(command, { folder, tree: checkout.tree, files, only, reportGlobs })
    this.latestRecording = recording
    const result = await logged(checkout, 'checks', `Checks on ${title}`, command, () =>
      shell.run(recording?.command ?? command, { timeoutMs, signal, outbox: folder }),
    )
    return { ...result, command, isLinter, ...((await recording?.read()) ?? { tests: [], loadFailures: [] }) }
  }

  private async reinstall(manifests: FileChange[]): Promise<Reinstalled | FailedSetup | undefined> {
    if (manifests.length === 0 || !this.plan.commands.reinstall) return undefined
    return remember(this.reinstalls, JSON.stringify(manifests), async () => {
      const plan = await this.plan.inNewClone()
      const installed = await setUp(plan, manifests)
      return 'failedSetup' in installed ? installed : { ...installed, checkout: plan.checkout }
    })
  }
}

interface Reinstalled extends Installed {
  checkout: Checkout
}
