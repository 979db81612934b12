import { resolve } from 'node:path'
import type { Project } from './project.js'

/** Where install.sh puts the runners. */
export const tool = (path: string) => resolve('.toolchains', path)

/** A tiny project for one runner. One of its tests finds 41 where it expects 42. */
export interface Sample extends Project {
  runner: string
  results: string[]
  /** What a person should still see in the output. */
  prints?: RegExp
  /** A file that needs something called "missing". */
  unloadable?: Project['files']
  /** A file with a test that prints "leaving", and ends the process with status 0. */
  exiting?: Project['files']
  /** A file whose tests all pass. */
  narrowTo?: string
}
