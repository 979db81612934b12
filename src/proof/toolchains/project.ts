/** How to install a repo's packages and run its checks. */
export interface Commands {
  setup: string | undefined
  /** Each of these runs even if another failed, so that a red one hides nothing. */
  tests: string[]
  linters: string[]
  /** The programs that they start, so that a missing one can be named early. */
  programs: string[]
}

/** A commit's files. Commands come from the base commit, never from the model or from a pull request's head. */
export interface Project {
  files: string[]
  read(path: string): Promise<string>
}

export type Detector = (project: Project) => Promise<Commands | undefined>

/** The user's `setup-command`, `check-command` and `test-report`. */
export interface GivenCommands {
  setupCommand: string | undefined
  checkCommand: string | undefined
  testReports: string[]
}

/** All the checks as one line, for people and the model. Undefined if there are none. */
export function checkLine({ tests, linters }: Commands): string | undefined {
  return [...tests, ...linters].join(' && ') || undefined
}
