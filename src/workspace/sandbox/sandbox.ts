import { existsSync } from 'node:fs'
import { mkdir } from 'node:fs/promises'
import { delimiter, join } from 'node:path'
import { Problem } from '../../core/errors.js'
import type { Secrets } from '../../core/secrets/secrets.js'
import type { Checkout } from '../checkout.js'
import { CERTIFICATE_VARIABLES, type Host, pick, type Variables } from '../host.js'
import { addRustupHome, writePasswd } from './home.js'
import { type Jail, noJail, provenJail } from './jail.js'
import type { Overlay } from './overlay.js'
import { sandboxProxies } from './proxy-relay.js'
import type { ShellResult } from './shell.js'

/** The scratch home's name, beside the work tree. */
export const HOME = 'home'

/** They say where a toolchain is, and hold no secret. */
export const TOOLCHAIN_VARIABLES = [
  'JAVA_HOME',
  'GOROOT',
  'DOTNET_ROOT',
  'LD_LIBRARY_PATH',
  'PYENV_ROOT',
  'PYENV_VERSION',
  'RUSTUP_TOOLCHAIN',
]

export interface SandboxSettings {
  mode: 'offline' | 'online' | 'off'
  variables: string[]
  paths: string[]
}

export interface CommandOptions {
  timeoutMs: number
  /** Only setup asks for the network. With `sandbox: online`, everything has it. */
  network?: boolean
  /** A further folder that the command may write to. */
  outbox?: string
  overlays?: Overlay[]
  /** Stops the command early. */
  signal?: AbortSignal
}

/** Runs commands in one work tree. Setup, the checks and the model's shell all go through it. */
export interface Shell {
  run(command: string, options: CommandOptions): Promise<ShellResult>
}

export class Sandbox {
  private jail: Promise<Jail> | undefined
  private proxies: Promise<Variables> | undefined

  constructor(
    private readonly settings: SandboxSettings,
    private readonly host: Host,
    private readonly secrets: Secrets,
  ) {}

  /** Throws, with the fix, if this runner cannot build. */
  ready(): Promise<Jail> {
    this.jail ??= this.start()
    return this.jail
  }

  /** With `offline` each command has its own network, so several can run at once. With `off` there are no overlays. */
  get mode(): SandboxSettings['mode'] {
    return this.settings.mode
  }

  async shellFor(checkout: Checkout): Promise<Shell> {
    const { tree, folder } = checkout
    const usesPnpm = (await checkout.files()).some((path) => /(?:^|\/)pnpm-(?:lock|workspace)\.yaml$/.test(path))
    const jail = await this.ready()
    this.proxies ??= sandboxProxies(this.host.env)
    const proxies = await this.proxies
    const home = join(folder, HOME)
    await mkdir(home, { recursive: true })
    await addRustupHome(this.host, home)
    const passwd = this.mode === 'off' ? undefined : join(folder, 'passwd')
    if (passwd) await writePasswd(passwd, home)
    return {
      run: async (command, { timeoutMs, network: needed = false, outbox, overlays, signal: own }) => {
        const network = needed || this.settings.mode !== 'offline'
        const env = this.environment(tree, home, usesPnpm, network ? proxies : {})
        const readOnly = this.settings.paths
        const writable = [tree, home, ...(outbox ? [outbox] : [])]
        const signal = AbortSignal.any([this.host.signal, ...(own ? [own] : [])])
        const mounts = { writable, readOnly, passwd, overlays }
        const result = await jail({ command, env, cwd: tree, ...mounts, network, timeoutMs, signal })
        return { ...result, output: this.secrets.scrub(result.output).replaceAll(`${tree}/`, '') }
      },
    }
  }

  private async start(): Promise<Jail> {
    const { host, settings, secrets } = this
    const absent = settings.paths.find((path) => !existsSync(path))
    if (absent) throw new Problem(`sandbox-paths names ${absent}, which does not exist on this runner.`)
    const leaking = settings.variables.find((name) => secrets.appearIn(host.env[name] ?? ''))
    if (leaking) throw new Problem(`sandbox-env names ${leaking}, which holds one of this step's credentials.`)
    if (settings.mode !== 'off') return provenJail(host)
    host.log.warning("The sandbox is off, so code that the model wrote can reach this job's secrets.")
    return noJail
  }

  private environment(tree: string, home: string, usesPnpm: boolean, proxies: Variables): Variables {
    const { env } = this.host
    const store = join(home, 'pnpm-store')
    return {
      ...pick(env, [...TOOLCHAIN_VARIABLES, ...CERTIFICATE_VARIABLES]),
      ...proxies,
      PATH: [join(tree, '.venv', 'bin'), env.PATH, join(tree, 'node_modules', '.bin')].join(delimiter),
      HOME: home,
      RUSTUP_HOME: join(home, '.rustup'),
      CI: 'true',
      LANG: 'C.UTF-8',
      NO_COLOR: '1',
      // Python would use stale bytecode for a file that was rewritten within a second and kept its size.
      PYTHONDONTWRITEBYTECODE: '1',
      npm_config_audit: 'false',
      npm_config_fund: 'false',
      npm_config_update_notifier: 'false',
      // The tree and the home are separate mounts, so by default pnpm would put its store among the repo's files.
      ...(usesPnpm && { npm_config_store_dir: store, pnpm_config_store_dir: store }),
      ...pick(env, this.settings.variables),
    }
  }
}
