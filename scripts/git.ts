import { execFileSync } from 'node:child_process'

/** What git prints in a local repo, as bytes. */
export const gitBytes = (repo: string, args: string[], input?: string) =>
  execFileSync('git', ['-C', repo, '--literal-pathspecs', ...args], { input, maxBuffer: 2 ** 30, stdio: 'pipe' })

export const git = (repo: string, ...args: string[]) => gitBytes(repo, args).toString()
