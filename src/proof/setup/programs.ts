import { MINUTE_MS } from '../../core/time.js'
import type { Shell } from '../../workspace/sandbox/sandbox.js'

/** What the runner has to bring: the program, the words in a command that need it, and how a workflow gets it. */
const TOOLCHAINS: [program: string, neededBy: string, source: string][] = [
  ['node', 'node npm pnpm yarn', 'actions/setup-node'],
  ['npm', 'npm', 'actions/setup-node'],
  ['python3', 'python3', 'actions/setup-python'],
  ['go', 'go', 'actions/setup-go'],
  ['cargo', 'cargo', 'actions-rust-lang/setup-rust-toolchain'],
  ['java', 'mvn mvnw gradle gradlew', 'actions/setup-java'],
  ['mvn', 'mvn', 'a step that installs Maven'],
  ['gradle', 'gradle', 'gradle/actions/setup-gradle, with gradle-version,'],
  ['ruby', 'ruby bundle rake rspec', 'ruby/setup-ruby'],
  ['php', 'composer', 'shivammathur/setup-php'],
  ['composer', 'composer', 'shivammathur/setup-php'],
  ['dotnet', 'dotnet', 'actions/setup-dotnet'],
  ['cmake', 'cmake', 'a step that installs CMake'],
  ['make', 'make', 'a step that installs Make'],
]

/** The words of a script that may name a program. */
export function wordsOf(script: string): Set<string> {
  return new Set(script.replace(/\bcd (?:'[^']*'|\S+)/g, '').split(/[\s;&|(){}"']+/))
}

/** The toolchains that the sandbox does not have. */
export async function missingToolchains(shell: Shell): Promise<string[]> {
  const names = TOOLCHAINS.map(([program]) => program).join(' ')
  const probe = `for name in ${names}; do command -v "$name" >/dev/null || echo "$name"; done`
  return (await shell.run(probe, { timeoutMs: MINUTE_MS })).output.split('\n')
}

/** Says what `script` needs of those that are `missing`, and how to get it. Undefined if it needs none. */
export function explainMissing(script: string, missing: string[]): string | undefined {
  const words = wordsOf(script)
  const needed = TOOLCHAINS.filter(
    ([program, neededBy]) => missing.includes(program) && neededBy.split(' ').some((word) => words.has(word)),
  )
  if (needed.length === 0) return undefined
  const sources = [...new Set(needed.map(([, , source]) => source))]
  return `This repo needs ${needed.map(([program]) => program).join(' and ')}, which the sandbox does not have. Add ${sources.join(' and ')} before this step, or name its folder in sandbox-paths.`
}
