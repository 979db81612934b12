import { make } from './make.js'
import { node } from './node.js'
import type { Commands, Detector, GivenCommands, Project } from './project.js'
import { checkLine } from './project.js'
import { python } from './python.js'

// Every run starts from the end of setup, so setup also compiles. An error there is for the checks to report.

const go: Detector = async ({ files }) => {
  if (!files.includes('go.mod')) return undefined
  const setup = 'go mod download && { go test -exec=true ./... || true; }'
  return { setup, tests: ['go test ./...'], linters: [], programs: ['go'] }
}

const cargo: Detector = async ({ files }) => {
  if (!files.includes('Cargo.toml')) return undefined
  const test = 'cargo test --workspace --offline'
  const setup = `cargo fetch${files.includes('Cargo.lock') ? ' --locked' : ''} && { ${test} --no-run || true; }`
  return { setup, tests: [test], linters: [], programs: ['cargo'] }
}

/** Every toolchain at the repo's root takes part. Make stands in when none of them runs tests. */
export async function detectCommands(project: Project): Promise<Commands> {
  const detected = await Promise.all([node, python, go, cargo].map((detect) => detect(project)))
  const toolchains = detected.filter((commands) => commands !== undefined)
  const hasTests = toolchains.some(({ tests }) => tests.length > 0)
  const fallback = hasTests ? undefined : await make(project)
  const chosen = hasTests ? toolchains.filter(checkLine) : [...toolchains, ...(fallback ? [fallback] : [])]
  return {
    setup: chosen.flatMap(({ setup }) => setup ?? []).join(' && ') || undefined,
    tests: chosen.flatMap(({ tests }) => tests),
    linters: chosen.flatMap(({ linters }) => linters),
    programs: chosen.flatMap(({ programs }) => programs),
  }
}

export function withOverrides(detected: Commands, { setupCommand, checkCommand }: GivenCommands): Commands {
  // Like a workflow's `run:`, a script of several lines stops at the first that fails.
  const script = (given: string): string[] =>
    given.toLowerCase() === 'none' ? [] : [given.replace(/\r/g, '').replace(/^(?=.*\n)/, 'set -eo pipefail\n')]
  return {
    ...detected,
    ...(setupCommand && { setup: script(setupCommand)[0] }),
    ...(checkCommand && { tests: script(checkCommand), linters: [] }),
    ...(setupCommand && checkCommand && { programs: [] }),
  }
}
