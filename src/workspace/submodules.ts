import { mkdir } from 'node:fs/promises'
import { join, posix } from 'node:path'
import { messageOf } from '../core/errors.js'
import { parseRepo, repoParts, sameName } from '../core/repo.js'
import { timed } from '../core/stopwatch.js'
import { clip, oneLine } from '../core/text/text.js'
import type { Checkout } from './checkout.js'
import { parseEntries, splitAtNul } from './checkout.js'
import { SUBMODULE } from './diff.js'
import type { Variables } from './host.js'

const MAX_DEPTH = 3

/** The repo itself, or a submodule at any depth. */
interface Level {
  path: string
  url: string
  /** `GIT_DIR` and `GIT_WORK_TREE` for a submodule. Empty for the repo itself. */
  env: Variables
  /** The commit whose `.gitmodules` says where its submodules are. */
  sha: string
}

/** Fills the submodules' folders, before any of the repo's code has run. Returns a note for each that stays empty. */
export async function fetchSubmodules(checkout: Checkout, baseSha: string): Promise<string[]> {
  if (!(await checkout.entries(baseSha)).some(({ mode }) => mode === SUBMODULE)) return []
  // A pull request may move a submodule to another commit, but not to another address.
  const moved = new Map((await checkout.entries()).map(({ path, object }) => [path, object]))
  const fill = async (parent: Level, depth: number): Promise<string[]> => {
    const entries = parseEntries(await checkout.git(['ls-tree', '-r', '-z', parent.sha], { env: parent.env }))
    const links = depth < MAX_DEPTH ? entries.filter(({ mode }) => mode === SUBMODULE) : []
    const urls = links.length > 0 ? await readAddresses(checkout, parent) : new Map<string, string>()
    const notes = links.map(async (link) => {
      const path = posix.join(parent.path, link.path)
      const url = urls.get(link.path)
      if (!url) return []
      try {
        return await fill(await fetchOne(checkout, path, url, moved.get(path) ?? link.object), depth + 1)
      } catch (error) {
        checkout.host.signal.throwIfAborted()
        const note = `The submodule ${path} could not be fetched (${clip(oneLine(messageOf(error)), 200)}). If it is private, github-token must be able to read it.`
        checkout.host.log.warning(note)
        return [note]
      }
    })
    return (await Promise.all(notes)).flat()
  }
  return timed('cloning', () => fill({ path: '', url: checkout.url, env: {}, sha: baseSha }, 0))
}

/** It gets a `.git` of its own, so that a setup which runs `git submodule update` finds it done. */
async function fetchOne(checkout: Checkout, path: string, address: string, sha: string): Promise<Level> {
  const { serverUrl } = checkout
  const repo =
    URL.canParse(address) && new URL(address).host === new URL(serverUrl).host
      ? parseRepo(address, serverUrl)
      : undefined
  const url = repo ? `${serverUrl}/${repo}.git` : address
  if (!repo && !url.startsWith('https://')) throw new Error('only https addresses are followed')
  // The token is sent only for a repo of the same owner. Otherwise a stranger's repo could name a private one of ours
  // as a submodule, and its setup, which has the network, could send that code away.
  const withToken = repo !== undefined && sameName(repoParts(repo).owner, repoParts(checkout.repo).owner)
  const folder = join(checkout.tree, path)
  const env = { GIT_DIR: join(folder, '.git'), GIT_WORK_TREE: folder }
  await mkdir(folder, { recursive: true })
  await checkout.git(['init', '--quiet', '--template='], { env })
  await checkout.git(['config', '--unset', 'core.worktree'], { env, allow: [5] })
  await checkout.fetchFrom(url, sha, { depth: 1, withToken, env })
  await checkout.git(['-C', folder, 'checkout', '--quiet', '--detach', sha], { env })
  return { path, url, env, sha }
}

/** Maps each submodule's path to its address. Relative, SSH and git:// addresses are turned into web addresses. */
async function readAddresses(checkout: Checkout, { sha, url, env }: Level): Promise<Map<string, string>> {
  const listed = await checkout.git(['config', '-z', '--list', '--blob', `${sha}:.gitmodules`], { env }).catch(() => '')
  const settings = new Map(splitAtNul(listed).map((row) => row.split('\n', 2) as [string, string]))
  const addresses = [...settings].flatMap(([key, path]) => {
    const setting = (name: string): string | undefined => settings.get(key.replace(/path$/, name))
    const given = key.endsWith('.path') && setting('update') !== 'none' && setting('url')
    if (!given) return []
    const address = /^\.\.?\//.test(given)
      ? new URL(given, `${url}/`).href
      : given.replace(/^(?:(?:ssh|git):\/\/(?:git@)?|git@)([\w.-]+)[:/]/, 'https://$1/')
    return [[path, address] as const]
  })
  return new Map(addresses)
}
