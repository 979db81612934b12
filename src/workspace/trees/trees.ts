import type { Diff, FileChange } from '../diff.js'
import type { Shell } from '../sandbox/sandbox.js'

/**
 * The model's shell can alter what setup installed, such as the test runner, and no diff would show that. Tests leave
 * files behind too. So the end of setup is frozen, and every run that counts starts from there.
 */
export interface Trees {
  /** Whether runs can go on beside each other, and beside the model's work. */
  readonly sideBySide: boolean
  /** The model's shell, in the checkout's work tree. */
  readonly shell: Shell
  /** Puts the work tree back to the end of setup, for a new build. */
  startWork(): Promise<void>
  /** Puts the model's change back in the work tree, in case runs of the checks have replaced it. */
  resumeWork(diff: Diff): Promise<void>
  /** Calls `use` with a shell whose tree is as setup left it, with only `files` changed. */
  inFreshTree<T>(files: FileChange[], use: (shell: Shell) => Promise<T>): Promise<T>
}
