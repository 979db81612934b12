import { MINUTE_MS } from '../../core/time.js'
import { splitAtNul } from '../../workspace/checkout.js'
import type { FileChange } from '../../workspace/diff.js'
import { changesBetween, SUBMODULE, treeWith } from '../../workspace/diff.js'
import type { ShellResult } from '../../workspace/sandbox/shell.js'
import { fetchSubmodules } from '../../workspace/submodules.js'
import { addScratchGit, freeze } from '../../workspace/trees/freeze.js'
import type { Trees } from '../../workspace/trees/trees.js'
import { logged } from '../logged.js'
import type { Plan } from '../plan.js'
import { checkLine } from '../toolchains/project.js'
import { removeAccess, runWithAccess } from './access.js'
import { obtainManagers } from './managers.js'
import { addsWayToLeak, manifestsAmong } from './manifests.js'
import { withoutLogins } from './registries.js'

const TIMEOUT_MS = 20 * MINUTE_MS

export interface Installed {
  trees: Trees
  /** What setup could not get, which may be why tests fail. */
  notes: string[]
  /** Lockfiles that no longer agree with their manifests. */
  staleLockfiles: string[]
}

export interface FailedSetup {
  failedSetup: ShellResult & { command: string }
  notes: string[]
  /** Registry settings that it was not given. */
  withheld: string[]
}

/**
 * Installs the repo's packages, and freezes the result. Setup has the network, so it runs on the base's code only. Of a
 * pull request's head or a `change`, only the manifests are then installed, with install scripts turned off.
 */
export async function setUp(plan: Plan, change: FileChange[] = []): Promise<Installed | FailedSetup> {
  const { checkout, baseSha, shell, commands, project } = plan
  const show = (tree: string): Promise<string> => checkout.git(['read-tree', '-u', '--reset', tree])
  const isBase = checkout.sha === baseSha
  await addScratchGit(checkout)
  if (!isBase) await show(baseSha)
  const notes = [...plan.notes, ...(await fetchSubmodules(checkout, baseSha))]
  const changed = isBase ? change : await changesBetween(checkout, baseSha, await treeWith(checkout, change))
  // Only a trusted setup gets the registries' credentials. A moved submodule is code that the base never had.
  const isTrusted = !plan.setupIsModels && changed.every(({ mode }) => mode !== SUBMODULE)
  let access = isTrusted ? plan.access : withoutLogins(plan.access)
  const install = async (title: string, command: string): Promise<FailedSetup | undefined> => {
    const obtain = await obtainManagers(`${command} ${checkLine(commands)}`, project)
    const script = [obtain && `${obtain} || exit`, command].filter(Boolean).join('\n')
    const options = { timeoutMs: TIMEOUT_MS, network: true }
    const run = (): Promise<ShellResult> => runWithAccess(checkout, shell, script, options, access)
    const result = await logged(checkout, 'setup', title, command, run)
    return result.passed ? undefined : { failedSetup: { ...result, command }, notes, withheld: access.withheld }
  }
  let failed = commands.setup && (await install('Setup', commands.setup))

  const manifests = manifestsAmong(changed)
  const reinstall = manifests.length > 0 && commands.reinstall
  let staleLockfiles: string[] = []
  if (reinstall && !failed) {
    // A trusted second install keeps the credentials, as it fetches from addresses that the first one saved.
    if (await addsWayToLeak(checkout, manifests)) {
      await removeAccess(checkout, shell, access)
      access = withoutLogins(plan.access)
    }
    await show(await treeWith(checkout, manifests, baseSha))
    failed = await install('Installing the changed manifests', reinstall)
    const rewritten = splitAtNul(await checkout.git(['ls-files', '-z', '--modified']))
    staleLockfiles = rewritten.filter((path) => /(?:lock|shrinkwrap|\.sum)[^/]*$/.test(path))
  }
  if (commands.setup || reinstall) await removeAccess(checkout, shell, access)
  return failed || { trees: await freeze(checkout, shell, plan.sandboxMode), notes, staleLockfiles }
}
