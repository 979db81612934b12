import type { Commands } from './project.js'

const PROSE = /\.(?:md|mdx|rst|adoc)$/i

/** The checks of the projects that a change touches, and of those that depend on them. */
export function checksFor(commands: Commands, changed: string[]): Commands {
  const { scopes } = commands
  const isIn = (path: string, folders: string[]): boolean => folders.some((folder) => path.startsWith(`${folder}/`))
  const allFolders = Object.values(scopes).flat()
  // Any project may use a file that belongs to none.
  if (changed.some((path) => !isIn(path, allFolders) && !PROSE.test(path))) return commands
  const isAffected = (command: string): boolean => {
    const folders = Object.hasOwn(scopes, command) && scopes[command]
    return !folders || changed.some((path) => isIn(path, folders))
  }
  const tests = commands.tests.filter(isAffected)
  if (tests.length === 0 || tests.length === commands.tests.length) return commands
  return {
    ...commands,
    builds: commands.builds.filter(isAffected),
    tests,
    linters: commands.linters.filter(isAffected),
  }
}

/** A project and all that it uses, each after those that it uses itself. */
export function withDependencies<T>(project: T, uses: (project: T) => T[], seen = new Set<T>()): T[] {
  if (seen.has(project)) return []
  seen.add(project)
  return [...uses(project).flatMap((other) => withDependencies(other, uses, seen)), project]
}
