import { cp, mkdir, mkdtemp, realpath } from 'node:fs/promises'
import { delimiter, join, posix } from 'node:path'
import pLimit from 'p-limit'
import { remember } from '../core/collections.js'
import type { Repo } from '../core/repo.js'
import { retry } from '../core/retry.js'
import { gitCredentials } from '../core/secrets/git-auth.js'
import { BASIC_VARIABLES, CERTIFICATE_VARIABLES, type Host, PROXY_VARIABLES, pick, type Variables } from './host.js'
import { type ProgramOptions, runProgram } from './programs.js'

export const SYMLINK = '120000'
const HISTORY_DEPTH = 200
const FETCH_RETRY_DELAY_MS = 500

/** Given per call, so that no setting of the user's, the system's or the repo's can make our git run a program. */
const GIT_SETTINGS = {
  'core.hooksPath': '/dev/null',
  'core.fsmonitor': 'false',
  'core.quotePath': 'false',
  'core.longpaths': 'true',
  'gc.auto': '0',
  'maintenance.auto': 'false',
  'fetch.unpackLimit': '1',
  'checkout.workers': '0',
}

export interface Remote {
  serverUrl: string
  token: string
}

export interface TreeEntry {
  path: string
  mode: string
  /** The blob, or a submodule's commit. */
  object: string
}

type GitOptions = Partial<Omit<ProgramOptions, 'signal' | 'cwd'>>

/** A shallow clone of one commit. Its git folder lies beside the work tree, where sandboxed code cannot reach it. */
export class Checkout {
  readonly tree: string
  readonly gitDir: string
  /** With overlay mounts, what setup installed (such as `node_modules`) is moved here from the work tree. */
  readonly installed: string
  /** What must end before the clone is removed. */
  readonly beforeRemoval: (() => Promise<unknown>)[] = []
  private readonly fetched = new Map<string, Promise<void>>()
  private readonly listings = new Map<string, Promise<TreeEntry[]>>()
  private otherObjects: string[] = []
  private lastFetch: Promise<unknown> = Promise.resolve()

  private constructor(
    readonly repo: Repo,
    readonly sha: string,
    /** Holds the work tree, the git folder and whatever else belongs to this clone. */
    readonly folder: string,
    readonly host: Host,
    private readonly remote: Remote,
  ) {
    this.tree = join(folder, 'tree')
    this.gitDir = join(folder, 'git')
    this.installed = join(folder, 'installed')
  }

  static async clone(repo: Repo, sha: string, host: Host, remote: Remote): Promise<Checkout> {
    const folder = await realpath(await mkdtemp(join(host.scratch, 'repo-')))
    const checkout = new Checkout(repo, sha, folder, host, remote)
    host.log.info(`Cloning ${repo} at ${sha.slice(0, 7)}.`)
    await mkdir(checkout.tree)
    await checkout.git(['init', '--quiet', '--template='])
    await checkout.fetch(sha)
    await checkout.git(['checkout', '--quiet', '--detach', sha])
    return checkout
  }

  get serverUrl(): string {
    return this.remote.serverUrl
  }

  get url(): string {
    return `${this.serverUrl}/${this.repo}.git`
  }

  /** A clean second clone of the commit. It can read git objects that this one stores later, and is removed with it. */
  async copy(): Promise<Checkout> {
    const copy = new Checkout(this.repo, this.sha, await mkdtemp(join(this.folder, 'copy-')), this.host, this.remote)
    await mkdir(copy.tree)
    await copy.git(['init', '--quiet', '--template='])
    await this.lastFetch
    for (const name of ['objects', 'shallow'])
      await cp(join(this.gitDir, name), join(copy.gitDir, name), { recursive: true })
    copy.otherObjects = [...this.otherObjects, join(this.gitDir, 'objects')]
    for (const [sha, done] of this.fetched) copy.fetched.set(sha, done)
    await copy.git(['checkout', '--quiet', '--detach', this.sha])
    this.beforeRemoval.push(() => Promise.all(copy.beforeRemoval.map((end) => end())))
    return copy
  }

  async git(args: string[], options: GitOptions = {}): Promise<string> {
    return (await this.gitBytes(args, options)).toString()
  }

  gitBytes(args: string[], options: GitOptions = {}): Promise<Buffer> {
    const settings = Object.entries(GIT_SETTINGS).flatMap(([key, value]) => ['-c', `${key}=${value}`])
    const env: Variables = {
      ...pick(this.host.env, BASIC_VARIABLES),
      GIT_DIR: this.gitDir,
      GIT_WORK_TREE: this.tree,
      GIT_ALTERNATE_OBJECT_DIRECTORIES: this.otherObjects.join(delimiter),
      GIT_CONFIG_GLOBAL: '/dev/null',
      GIT_CONFIG_NOSYSTEM: '1',
      GIT_TERMINAL_PROMPT: '0',
      ...options.env,
    }
    // Windows looks for a program in the working folder first, so git must not be started from the repo's files.
    const command = ['-C', this.tree, ...settings, ...args]
    return runProgram('git', command, { ...options, env, cwd: this.folder, signal: this.host.signal })
  }

  /** Makes another commit of the repo readable, such as a pull request's base. */
  fetch(sha: string): Promise<void> {
    return remember(this.fetched, sha, () => this.download(sha, 1))
  }

  /** Fetches recent history, for log and blame. */
  deepen(): Promise<void> {
    return remember(this.fetched, 'history', () => this.download(this.sha, HISTORY_DEPTH))
  }

  /** Every file and submodule in a commit. */
  entries(sha = this.sha): Promise<TreeEntry[]> {
    return remember(this.listings, sha, async () => {
      await this.fetch(sha)
      return parseEntries(await this.git(['ls-tree', '-r', '-z', sha]))
    })
  }

  /** The paths of a commit's ordinary files. */
  async files(sha = this.sha): Promise<string[]> {
    return (await this.entries(sha)).filter(({ mode }) => mode.startsWith('100')).map(({ path }) => path)
  }

  /** The checked-out commit's symlinks, with their targets as paths from the root. */
  async symlinks(): Promise<{ path: string; target: string }[]> {
    const links = (await this.entries()).filter(({ mode }) => mode === SYMLINK)
    const read = async ({ path, object }: TreeEntry): Promise<{ path: string; target: string }> => {
      const target = await this.git(['cat-file', 'blob', object])
      return { path, target: posix.join(path, '..', target).replace(/\/$/, '') }
    }
    return pLimit(8).map(links, read)
  }

  /** A file as committed, cut at a megabyte. */
  async show(sha: string, path: string): Promise<string> {
    await this.fetch(sha)
    return this.git(['cat-file', 'blob', `${sha}:${path}`], { cutAtBytes: 1024 * 1024 })
  }

  /** Fetches one commit of any repo. `env` may point git at another git folder. */
  async fetchFrom(
    url: string,
    sha: string,
    options: { depth: number; withToken: boolean; env?: Variables },
  ): Promise<void> {
    const { serverUrl, token } = this.remote
    // The token travels in this one call's environment: never in an argument, never on disk.
    const login = {
      GIT_CONFIG_COUNT: '1',
      GIT_CONFIG_KEY_0: `http.${serverUrl}/.extraheader`,
      GIT_CONFIG_VALUE_0: `Authorization: Basic ${gitCredentials(token)}`,
    }
    const network = pick(this.host.env, [...PROXY_VARIABLES, ...CERTIFICATE_VARIABLES])
    const env = { ...network, ...(options.withToken && login), ...options.env }
    const args = ['fetch', '--quiet', '--no-tags', '--no-recurse-submodules', `--depth=${options.depth}`, url, sha]
    await retry(() => this.git(args, { env }), { delaysMs: [FETCH_RETRY_DELAY_MS], signal: this.host.signal })
  }

  private download(sha: string, depth: number): Promise<void> {
    // git locks the list of shallow commits, so fetches take turns.
    const done = this.lastFetch.then(() => this.fetchFrom(this.url, sha, { depth, withToken: true }))
    this.lastFetch = done.catch(() => {})
    return done
  }
}

/** Reads what `git ls-tree -z` prints. */
export function parseEntries(output: string): TreeEntry[] {
  return splitAtNul(output).map((row) => {
    const [mode = '', , object = ''] = row.split(/[ \t]/, 3)
    return { mode, object, path: row.slice(row.indexOf('\t') + 1) }
  })
}

export function splitAtNul(output: string): string[] {
  return output.split('\0').slice(0, -1)
}
