import { existsSync } from 'node:fs'
import { mkdir, readFile, writeFile } from 'node:fs/promises'
import { join } from 'node:path'
import { readReports } from './reports.js'
import { RUNNERS } from './runners.js'
import { type Layout, recordingScript, shimScript } from './script.js'
import type { TestReport } from './test-result.js'

export interface Recording {
  /** A bash script that runs the command, passes its output through and exits with its status. */
  command: string
  read(): Promise<TestReport>
  /** Whether a test has run yet. It can be asked while the command runs. */
  sawTest(): Promise<boolean>
}

export interface RecordOptions {
  /** An empty folder, writable at this same path on the host and in the sandbox. */
  folder: string
  /** The repo's root as the command sees it, and its working directory. */
  tree: string
  /** The repo's files in this run, from its root. */
  files: string[]
  /** Test files, from the root. A runner that can be narrowed runs just these. */
  only?: string[]
  /** JUnit files that the command writes, from the root. */
  reportGlobs: string[]
}

/** Wraps a command, so that the test runners which it starts leave their results in `folder`. */
export async function record(command: string, options: RecordOptions): Promise<Recording> {
  const { folder, tree, files, reportGlobs } = options
  const layout = {
    tree,
    hooks: join(folder, 'hooks'),
    shims: join(folder, 'hooks/bin'),
    reports: join(folder, 'reports'),
    only: options.only?.map((file) => join(tree, file)) ?? [],
  }
  await install(command, layout)
  const read = (): Promise<TestReport> => readReports(layout.reports, tree, files)
  return {
    command: recordingScript(command, layout, files, reportGlobs),
    read,
    sawTest: async () => existsSync(join(layout.hooks, 'tests-run')) || (await read()).tests.length > 0,
  }
}

async function install(command: string, layout: Layout): Promise<void> {
  const { hooks, shims, reports, only } = layout
  const runners = Object.values(RUNNERS)
  const nodeHooks = runners.flatMap(({ node }) =>
    node ? { ...node, script: node.script?.source, module: node.module?.source } : [],
  )
  const settings = { command, reports, shims, nodeHooks, only: only.length > 0 ? only : undefined }
  const shim = shimScript(layout)
  await Promise.all([join(hooks, 'shims'), shims, reports].map((folder) => mkdir(folder, { recursive: true })))
  await Promise.all([
    writeFile(join(hooks, 'settings.json'), JSON.stringify(settings)),
    // For hooks that cannot load a JSON parser.
    writeFile(join(hooks, 'only'), only.join('\0')),
    ...runners
      .flatMap((runner) => Object.entries(runner.hooks ?? {}))
      .map(async ([name, source]) => writeFile(join(hooks, name), await readFile(source))),
    ...runners
      .flatMap((runner) => Object.keys(runner.shims ?? {}))
      .map((program) => writeFile(join(hooks, 'shims', program), shim, { mode: 0o755 })),
  ])
}
