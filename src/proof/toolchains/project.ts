import { quote } from '../../workspace/quote.js'

/** How to install a repo's packages and run its checks. */
export interface Commands {
  setup: string | undefined
  /** Installs what changed manifests ask for, and runs no code of theirs or of any package. */
  reinstall: string | undefined
  /** What the tests need built. Like tests and linters, each runs even if another failed. */
  builds: string[]
  tests: string[]
  linters: string[]
  /** For a check that belongs to a part of the repo: the folders that it depends on. */
  scopes: Record<string, string[]>
  /** Globs of JUnit files that the tests write. */
  reports: string[]
}

/** A commit's files, or those in one folder of it. Commands come from the base commit, never from a pull request's head. */
export interface Project {
  files: string[]
  read(path: string): Promise<string>
}

/** Looks for one ecosystem at the top of `project`. */
export type Detector = (project: Project) => Promise<Partial<Commands> | undefined>

/** The user's `setup-command`, `check-command` and `test-report`. */
export interface GivenCommands {
  setupCommand: string | undefined
  checkCommand: string | undefined
  testReports: string[]
}

export const NO_COMMANDS: Commands = {
  setup: undefined,
  reinstall: undefined,
  builds: [],
  tests: [],
  linters: [],
  scopes: {},
  reports: [],
}

/** In the order in which they run. */
export function allChecks({ builds, tests, linters }: Commands): string[] {
  return [...builds, ...tests, ...linters]
}

/** All the checks as one line, for people and the model. Undefined if there are none. */
export function checkLine(commands: Commands): string | undefined {
  return allChecks(commands).join(' && ') || undefined
}

/** One folder as a project of its own. The root is ''. */
export function projectIn({ files, read }: Project, folder: string): Project {
  const prefix = folder && `${folder}/`
  return {
    files: files.flatMap((file) => (file.startsWith(prefix) ? [file.slice(prefix.length)] : [])),
    read: (path) => read(prefix + path),
  }
}

export function runIn(folder: string, command: string): string {
  return folder ? `(cd ${quote(folder)} && ${command})` : command
}

/** The first of these files that the project has, or ''. */
export async function readFirst({ files, read }: Project, ...names: string[]): Promise<string> {
  const name = names.find((name) => files.includes(name))
  return name ? read(name) : ''
}

/** For a step of setup whose error is for the checks to report, such as compiling ahead of time. */
export function ifItCan(command: string): string {
  return `{ ${command} || true; }`
}
