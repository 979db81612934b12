import { rm } from 'node:fs/promises'
import { remember } from '../core/collections.js'
import { type Repo, sameName } from '../core/repo.js'
import { timed } from '../core/stopwatch.js'
import { Checkout, type Remote } from './checkout.js'
import { BASIC_VARIABLES, type Host, pick } from './host.js'
import { runProgram } from './programs.js'

/** Clones each commit once a run, and only when somebody asks for it. */
export class Checkouts {
  private readonly clones = new Map<string, Promise<Checkout>>()

  constructor(
    private readonly host: Host,
    private readonly remote: Remote,
  ) {}

  open(repo: Repo, sha: string): Promise<Checkout> {
    return remember(this.clones, `${repo.toLowerCase()}@${sha}`, () =>
      timed('cloning', () => Checkout.clone(repo, sha, this.host, this.remote)),
    )
  }

  /**
   * Removes a repo's clones with their installed packages, to free the disk. Without `repo`, it removes every clone.
   */
  async release(repo?: Repo): Promise<void> {
    for (const [key, clone] of this.clones) {
      if (repo && !sameName(key.split('@')[0], repo)) continue
      this.clones.delete(key)
      const checkout = await clone.catch(() => undefined)
      await Promise.all(checkout?.beforeRemoval.map((end) => end()) ?? [])
      if (checkout) await removeFolder(checkout.folder, this.host.env)
    }
  }
}

/** Go's module cache, for one, is full of read-only folders, which have to be unlocked first. */
export async function removeFolder(folder: string, env: Host['env']): Promise<void> {
  // On a folder of installed packages, Node's own `rm` is several times slower.
  const remove = (): Promise<unknown> =>
    process.platform === 'win32'
      ? rm(folder, { recursive: true, force: true })
      : runProgram('rm', ['-rf', '--', folder], { env: pick(env, BASIC_VARIABLES) })
  await remove().catch(() => unlock(folder, env).then(remove))
}

export async function unlock(folder: string, env: Host['env']): Promise<void> {
  // An overlay that root mounted marks deletions with files that root owns. chmod fails on those, but rm does not.
  await runProgram('chmod', ['-R', 'u+rwX', folder], { env: pick(env, BASIC_VARIABLES), allow: [1] })
}
