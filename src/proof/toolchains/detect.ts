import { make } from './make.js'
import { node } from './node.js'
import type { Commands, Detector, GivenCommands, Project } from './project.js'
import { python } from './python.js'

const go: Detector = async ({ files }) =>
  files.includes('go.mod') ? { setup: 'go mod download', check: 'go test ./...', programs: ['go'] } : undefined

const cargo: Detector = async ({ files }) => {
  if (!files.includes('Cargo.toml')) return undefined
  const setup = files.includes('Cargo.lock') ? 'cargo fetch --locked' : 'cargo fetch'
  return { setup, check: 'cargo test --workspace --offline', programs: ['cargo'] }
}

/** Every toolchain at the repo's root takes part. Make stands in when none of them runs tests. */
export async function detectCommands(project: Project): Promise<Commands> {
  const detected = await Promise.all([node, python, go, cargo].map((detect) => detect(project)))
  const toolchains = detected.filter((commands) => commands !== undefined)
  const runsTests = ({ check, lintOnly }: Commands): boolean => check !== undefined && !lintOnly
  const fallback = toolchains.some(runsTests) ? undefined : await make(project)
  const chosen = toolchains.some(runsTests)
    ? toolchains.filter(({ check }) => check)
    : [...toolchains, ...(fallback ? [fallback] : [])]
  const chain = (key: 'setup' | 'check'): string | undefined =>
    chosen.flatMap((commands) => commands[key] ?? []).join(' && ') || undefined
  const programs = chosen.flatMap((commands) => commands.programs)
  return { setup: chain('setup'), check: chain('check'), lintOnly: !chosen.some(runsTests), programs }
}

export function withOverrides(detected: Commands, { setupCommand, checkCommand }: GivenCommands): Commands {
  const choose = (given: string | undefined, found: string | undefined): string | undefined =>
    // Like a workflow's `run:`, a script of several lines stops at the first that fails.
    given?.toLowerCase() === 'none'
      ? undefined
      : (given?.replace(/\r/g, '').replace(/^(?=.*\n)/, 'set -eo pipefail\n') ?? found)
  const programs = setupCommand && checkCommand ? [] : detected.programs
  return {
    setup: choose(setupCommand, detected.setup),
    check: choose(checkCommand, detected.check),
    lintOnly: !checkCommand && detected.lintOnly,
    programs,
  }
}
