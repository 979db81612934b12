import { remember } from '../core/collections.js'
import { Problem } from '../core/errors.js'
import type { Secrets } from '../core/secrets/secrets.js'
import type { Checkout } from '../workspace/checkout.js'
import type { Sandbox, SandboxSettings, Shell } from '../workspace/sandbox/sandbox.js'
import { withManagers } from './setup/managers.js'
import { explainMissing, missingToolchains } from './setup/programs.js'
import type { RegistryAccess } from './setup/registries.js'
import { Registries, withBlankCredentials } from './setup/registries.js'
import type { Part } from './toolchains/detect.js'
import { combine, findParts, runsTests } from './toolchains/detect.js'
import { withGiven } from './toolchains/given.js'
import type { Commands, GivenCommands, Project } from './toolchains/project.js'
import { allChecks } from './toolchains/project.js'

/** A clone whose commands are known and whose sandbox has passed its self-test. None of the repo's code has run yet. */
export interface Plan {
  checkout: Checkout
  baseSha: string
  project: Project
  shell: Shell
  sandboxMode: SandboxSettings['mode']
  commands: Commands
  /** The model wrote the setup command, so it gets no registry's credentials. */
  setupIsModels: boolean
  access: RegistryAccess
  /** What the commands leave out, and why. */
  notes: string[]
  /** The same plan in a clone of its own, as setup can run only once in each. */
  inNewClone(): Promise<Plan>
}

/** Plans each clone once. */
export class Planner {
  private readonly plans = new Map<Checkout, Promise<Plan>>()
  private readonly registries: Registries

  constructor(
    private readonly sandbox: Sandbox,
    private readonly given: GivenCommands,
    secrets: Secrets,
  ) {
    this.registries = new Registries(secrets)
  }

  /** Throws, with the fix, if this runner cannot build the repo. The commands are those of `baseSha`. */
  plan(checkout: Checkout, baseSha: string): Promise<Plan> {
    return remember(this.plans, checkout, () => this.make(checkout, baseSha))
  }

  private async make(checkout: Checkout, baseSha: string): Promise<Plan> {
    const { sandbox, given } = this
    const texts = new Map<string, Promise<string>>()
    const read = (path: string): Promise<string> => remember(texts, path, () => checkout.show(baseSha, path))
    const project = { files: await checkout.files(baseSha), read }
    const [plain, found] = await Promise.all([sandbox.shellFor(checkout), findParts(project)])
    const { parts, notes } = await this.runnable(found, plain)
    const access = await this.registries.accessFor(checkout, baseSha, project)
    const withRepoSettings = (shell: Shell): Shell => withBlankCredentials(withManagers(shell), access)
    return {
      ...{ checkout, baseSha, project, access, notes },
      shell: withRepoSettings(plain),
      sandboxMode: sandbox.mode,
      commands: withGiven(await combine(parts, project), given),
      setupIsModels: false,
      async inNewClone() {
        const copy = await checkout.copy()
        return { ...this, checkout: copy, shell: withRepoSettings(await sandbox.shellFor(copy)) }
      },
    }
  }

  /** A subfolder whose toolchain is missing is left out, as long as some tests remain. */
  private async runnable(found: Part[], shell: Shell): Promise<{ parts: Part[]; notes: string[] }> {
    const { setupCommand, checkCommand } = this.given
    if ((setupCommand && checkCommand) || found.length === 0) return { parts: found, notes: [] }
    const missing = await missingToolchains(shell)
    const lacking = found.flatMap((part) => {
      const used = [setupCommand ? '' : part.commands.setup, ...(checkCommand ? [] : allChecks(part.commands))]
      const why = explainMissing(used.join('\n'), missing)
      return why ? [{ part, why }] : []
    })
    const parts = found.filter((part) => !lacking.some((other) => other.part === part))
    const fatal = lacking.find(({ part }) => !part.folder || !parts.some(runsTests))
    if (fatal) throw new Problem(fatal.why)
    return { parts, notes: lacking.map(({ part, why }) => `The tests in ${part.folder} are not run. ${why}`) }
  }
}
