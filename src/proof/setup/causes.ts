import { NOT_OBTAINED } from './managers.js'
import type { FailedSetup } from './set-up.js'

/** A pattern in a failed command's output, and the cause and fix that it points to. The first match counts. */
const CAUSES: [RegExp, string][] = [
  [/ENOSPC|No space left on device/i, 'The disk is full. Use a larger runner, or free some space in an earlier step.'],
  [
    new RegExp(NOT_OBTAINED),
    'Its package manager could not be installed. Add the setup action for that before this step.',
  ],
  [
    /\bE40[13]\b|_FETCH_40[13]|\b40[13]\b.{0,20}(?:Unauthorized|Forbidden)|status code:? 40[13]|Invalid authentication/i,
    "A registry refused the login. Give its setup action the registry's address, and this step its token under env.",
  ],
  [
    /ENOTFOUND|EAI_AGAIN|ETIMEDOUT|could not (?:resolve host|reach)|name resolution|Name or service not known|Unknown ?host|no such host|network is unreachable|Could not fetch specs|\bE50[234]\b|(?:error|status code:?) 50[234]\b|ProxyError|tunnel (?:error|failed)|Cannot connect to|All attempts to connect/i,
    'A download could not reach its host. If that is no passing outage, let the runner reach it or set HTTPS_PROXY.',
  ],
  [
    /ERESOLVE/,
    'Peer dependencies conflict. Set setup-command to the install that your CI runs, such as "npm install --legacy-peer-deps".',
  ],
  [
    /are in sync|OUTDATED_LOCKFILE|lockfile (?:needs to be updated|would have been modified)|lock file .*needs to be updated|changed significantly/i,
    'The lockfile is out of date. Commit a new one, or set setup-command to an install that may update it.',
  ],
  [
    /error code EBADENGINE|UNSUPPORTED_ENGINE|engine "node" is incompatible|requires (?:at least Node|a different Python|go >=|rustc|ruby version|php)|requirements for the Ruby version|current Ruby version is|invalid (?:target|source) release|release version \d+ not supported|Unsupported class file|compatible \.NET SDK|NETSDK1045/i,
    'The repo needs another version of its toolchain. Add its setup action, with that version, before this step.',
  ],
  [
    /\bsudo\b.{0,40}(?:not found|privileges|setuid)|Read-only file system/i,
    'Setup cannot change the system. Install system packages in an earlier step.',
  ],
  [
    /\bE404\b|_FETCH_404|No matching distribution|Could not find (?:artifact|gem)/,
    'A package was not found. If it is in a private registry, set that up before this step.',
  ],
]

/** The cause and the fix, where the output shows them. */
export function causeIn(output: string): string | undefined {
  const absent = /([\w.+-]{1,40}): (?:command )?not found$/m.exec(output)?.[1]
  const cause = CAUSES.find(([sign]) => sign.test(output))?.[1]
  return (
    cause ?? (absent && `The sandbox has no ${absent}. Install it in an earlier step, on PATH or in sandbox-paths.`)
  )
}

export function explainFailedSetup({ failedSetup: { command, ending, output }, notes, withheld }: FailedSetup): string {
  const advice = causeIn(output) ?? 'Set setup-command, or let in what it needs with sandbox-env and sandbox-paths.'
  const kept = withheld.map(
    (name) =>
      `It was not given ${name}, which holds one of this step's own credentials. Use a token that can only read packages.`,
  )
  return [`Setup (\`${command}\`) failed with ${ending}.`, advice, ...kept, ...notes].join(' ')
}
