import type { Log } from '../core/log.js'
import { PROXY_ADDRESS_VARIABLES } from '../core/secrets/proxy.js'

export type Variables = Record<string, string>

/** The machine that the job runs on. */
export interface Host {
  /** The step's whole environment, secrets included. Children get only what `pick` copies from it. */
  env: Readonly<Record<string, string | undefined>>
  /** A folder of our own, deleted when the run ends. */
  scratch: string
  /** The runner's temp folder and the user's checkout. No sandboxed code may see into them. */
  privateFolders: string[]
  signal: AbortSignal
  log: Log
}

export const PROXY_VARIABLES = [...PROXY_ADDRESS_VARIABLES, 'NO_PROXY', 'no_proxy']

export const CERTIFICATE_VARIABLES = [
  'NODE_EXTRA_CA_CERTS',
  'SSL_CERT_FILE',
  'SSL_CERT_DIR',
  'GIT_SSL_CAINFO',
  'CURL_CA_BUNDLE',
  'REQUESTS_CA_BUNDLE',
  'PIP_CERT',
]

/** What any program needs to start, on Linux, macOS or Windows. */
export const BASIC_VARIABLES = ['PATH', 'Path', 'SystemRoot', 'SYSTEMROOT']

export function pick(env: Host['env'], names: string[]): Variables {
  return Object.fromEntries(names.flatMap((name) => (env[name] ? [[name, env[name]]] : [])))
}
