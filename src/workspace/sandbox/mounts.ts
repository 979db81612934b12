import { existsSync, readdirSync, realpathSync } from 'node:fs'
import { basename, delimiter, dirname, isAbsolute, join } from 'node:path'
import { isWithin } from '../files.js'
import { CERTIFICATE_VARIABLES, type Host, pick } from '../host.js'

const SYSTEM_FOLDERS = ['/usr', '/bin', '/sbin', '/lib', '/lib32', '/lib64', '/nix/store']

/** /etc also holds passwords and git credentials, so only what programs need to start is let in. */
const ETC_ENTRIES =
  /^(?:alternatives|ca-certificates|crypto-policies|dotnet|fonts|group|hosts|java.*|ld\.so\..*|localtime|mime\.types|nsswitch\.conf|os-release|passwd|php|protocols|python3.*|resolv\.conf|services)$/
/** Debian's Maven does not start without these. Its settings.xml may hold passwords. */
const MAVEN_FILES = ['/etc/maven/m2.conf', '/etc/maven/logging']
const CERTIFICATE_STORES = [
  '/etc/ssl/certs',
  '/etc/ssl/cert.pem',
  '/etc/ssl/openssl.cnf',
  '/etc/pki/ca-trust',
  '/etc/pki/tls/certs',
]

/** Where npm and git keep system-wide settings, tokens included, inside the system folders. */
const SYSTEM_SETTINGS = ['/usr/etc', '/usr/local/etc']

/** What is mounted from a toolchain's folder. Only these are, which keeps out files like ~/.cargo/credentials.toml. */
const INSTALL_PARTS =
  /^(?:bin|shims|lib|lib64|libexec|include|versions?|installs|plugins|pyenv\.d|pkg|src|misc|api|VERSION|go|go\.env|pyvenv\.cfg|release|jmods|boot|conf|ssl|share)$/

export interface Mounts {
  readOnly: string[]
  /** Folders inside `readOnly` that are hidden by mounting an empty folder over them. */
  hidden: string[]
}

/** What sandboxed code may read: the system and the toolchains on PATH, and nothing of the user's or the runner's. */
export function planMounts(host: Host): Mounts {
  const home = host.env.HOME ?? '/root'
  const privateFolders = host.privateFolders.filter(existsSync).map((folder) => realpathSync(folder))
  const exposesPrivate = (path: string): boolean => {
    const real = realpathSync(path)
    return isWithin(real, home) || privateFolders.some((folder) => isWithin(folder, real) || isWithin(real, folder))
  }
  const toolchains = [
    ...[...searchPath(host), ...linkedFolders(host)].flatMap((folder) => installation(folder, home)),
    join(rustupHome(host), 'toolchains'),
    ...Object.values(pick(host.env, CERTIFICATE_VARIABLES)),
  ].filter((path) => isAbsolute(path) && existsSync(path) && !inSystem(path) && !exposesPrivate(path))
  const etc = readdirSync('/etc').flatMap((name) => (ETC_ENTRIES.test(name) ? [join('/etc', name)] : []))
  const all = [...new Set([...SYSTEM_FOLDERS, ...etc, ...MAVEN_FILES, ...CERTIFICATE_STORES, ...toolchains])].filter(
    existsSync,
  )
  return {
    readOnly: all.filter((path) => !all.some((other) => other !== path && isWithin(other, path))),
    hidden: [...SYSTEM_SETTINGS, home, ...privateFolders].filter((path) => inSystem(path) && existsSync(path)),
  }
}

export function rustupHome(host: Host): string {
  return host.env.RUSTUP_HOME ?? join(host.env.HOME ?? '/root', '.rustup')
}

/** The first program of that name on the host's PATH. */
export function findProgram(host: Host, name: string): string | undefined {
  return searchPath(host)
    .map((folder) => join(folder, name))
    .find(existsSync)
}

function searchPath(host: Host): string[] {
  return (host.env.PATH ?? '').split(delimiter).filter((folder) => isAbsolute(folder) && existsSync(folder))
}

/** The `bin` folders in /opt and the tool cache that links on PATH lead to, as /usr/bin/go does on a hosted runner. */
function linkedFolders(host: Host): string[] {
  const places = ['/opt', ...Object.values(pick(host.env, ['RUNNER_TOOL_CACHE']))]
  const targets = searchPath(host).flatMap(linkTargets).map(dirname)
  return [...new Set(targets)].filter(
    (folder) => basename(folder) === 'bin' && places.some((place) => isWithin(place, folder)),
  )
}

function linkTargets(folder: string): string[] {
  try {
    return readdirSync(folder, { withFileTypes: true })
      .filter((entry) => entry.isSymbolicLink() && existsSync(join(folder, entry.name)))
      .map(({ name }) => realpathSync.native(join(folder, name)))
  } catch {
    // PATH may name a file, or a folder that we may not list.
    return []
  }
}

function installation(folder: string, home: string): string[] {
  if (inSystem(folder)) return []
  const prefix = dirname(folder)
  if (basename(prefix) === 'node_modules') return [prefix]
  if (!['bin', 'shims'].includes(basename(folder)) || prefix === home) return [folder]
  // ~/.local/share holds keyrings beside the tools that uv and pipx install.
  if (prefix === join(home, '.local')) {
    return ['bin', 'lib', 'share/uv/python', 'share/uv/tools', 'share/pipx/venvs'].map((part) => join(prefix, part))
  }
  return readdirSync(prefix).flatMap((name) => (INSTALL_PARTS.test(name) ? [join(prefix, name)] : []))
}

function inSystem(path: string): boolean {
  return SYSTEM_FOLDERS.some((folder) => isWithin(folder, path))
}
