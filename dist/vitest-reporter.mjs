// A reporter for Vitest, whose own JSON report leaves out the expected and actual values.
import { createRequire } from 'node:module'

const { emit, explain, only, sayTestsRun } = createRequire(import.meta.url)('./shared.cjs')

function report(task, names, file) {
  const { state, errors = [] } = task.result ?? {}
  const failure = errors.map(explain).join('\n')
  if (task.tasks) {
    if (errors.length > 0) emit({ file, status: 'unloaded', failure })
    for (const child of task.tasks) report(child, [...names, child.name], file)
  } else if (state === 'fail') emit({ names, file, status: 'failed', failure })
  else if (state === 'run') emit({ names, file, status: 'started' })
  else emit({ names, file, status: state === 'pass' && !task.fails ? 'passed' : 'skipped' })
}

export default class {
  onInit(vitest) {
    this.vitest = vitest
    for (const { config } of [vitest, ...(vitest.projects ?? [])]) config.bail = 0
    if (only) vitest.config.coverage.thresholds = undefined
  }

  onTaskUpdate(updates) {
    if (updates.some(([, result]) => result && result.state === 'pass')) sayTestsRun()
  }

  // Vitest 3 calls both of these.
  onTestRunEnd() {
    this.onFinished()
  }

  onFinished() {
    if (this.done) return
    this.done = true
    for (const file of this.vitest.state.getFiles()) report(file, [], file.filepath)
  }
}
