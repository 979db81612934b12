/** How to install a repo's packages and run its checks. */
export interface Commands {
  setup: string | undefined
  check: string | undefined
  /** The checks lint or build, and run no tests, so they cannot show whether a bug is there. */
  lintOnly?: boolean
  /** The programs that they start, so that a missing one can be named early. */
  programs: string[]
}

/** A commit's files. Commands come from the base commit, never from the model or from a pull request's head. */
export interface Project {
  files: string[]
  read(path: string): Promise<string>
}

export type Detector = (project: Project) => Promise<Commands | undefined>

/** The user's `setup-command` and `check-command`. */
export interface GivenCommands {
  setupCommand: string | undefined
  checkCommand: string | undefined
}
